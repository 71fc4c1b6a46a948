// The look of a world: its colors, and the shapes of its boids. Colors are [red, green, blue], each 0 to 255.

/** @import { Scenario, Species } from "../net/types.js" */

/**
 * @typedef {[number, number, number]} Rgb
 * @typedef {"dark" | "light"} Theme
 * @typedef {"energy" | "heading" | "rainbow" | "rule"} ColorMode
 */

export const THEMES = {
  dark: {
    ground: "#0c1222",
    ink: "#e8edf7",
    faint: "#9aa7c0",
    grid: "#232d47",
    food: "#b6f05a",
    obstacle: "#1b2540",
    obstacleRim: "#394870",
    wall: "#8496c4",
    grass: "#1a5034",
    /** From the low end of a trait's range to the high end. It grows lighter all the way, for the color-blind. */
    ramp: ["#6f83ff", "#4fdcd0", "#ffe45e"],
    spotlight: "#ffd166",
    /** A boid's rim is its color times this. On a light ground a dark rim keeps white boids visible. */
    rimShade: 1,
    /** For species, rules, forces and chart lines. Neighbors in the list differ also for the color-blind. */
    series: ["#ffb347", "#56c2ff", "#ff7ab8", "#5fe3b1", "#f5ec6b", "#b49bff", "#ff8266", "#c9d3e6"],
    wheelLightness: 0.66,
  },
  light: {
    ground: "#f7f4ec",
    ink: "#1b2233",
    faint: "#555f75",
    grid: "#dcd7c9",
    food: "#3d8a0c",
    obstacle: "#ddd7c7",
    obstacleRim: "#a9a18b",
    wall: "#5d5748",
    grass: "#bfdd9f",
    ramp: ["#3a2fa8", "#0f9b9b", "#f0b400"],
    spotlight: "#9a5b00",
    rimShade: 0.42,
    series: ["#c26a00", "#0b6fc2", "#c22f7c", "#0a8560", "#857a00", "#6d4bd1", "#c93c1c", "#55607a"],
    wheelLightness: 0.48,
  },
};

/** @type {Rgb} */
const FED = [255, 66, 77];
/** @type {Rgb} */
const WHITE = [255, 255, 255];
/** On a dark ground, a darker color is mixed with white until its luma, 0 to 255, reaches this. */
const LEAST_LUMA = 105;
/** On a light ground, a line is darkened to this luma. */
const MOST_LUMA = 120;
/** 2^32 times the golden angle's share of a turn. An id times this, modulo 2^32, is its place on the hue wheel. */
export const GOLDEN_STEP = 0x61c88647;

/**
 * A boid is a kite of length 1 that points along x, from its nose at (`NOSE`, 0) by way of a wing to its tail.
 * Species and rules differ in shape as well as in color. Each is [wing x, wing y, tail x].
 */
export const SHAPES = [
  [-0.45, 0.33, -0.22],
  [0.12, 0.27, -0.5],
  [-0.4, 0.42, -0.41],
  [-0.5, 0.56, 0.04],
];
export const NOSE = 0.55;
export const PREDATOR_SHAPE = 3;
/** A boid is never drawn shorter than this many CSS pixels: in a flock, and in a crowd that would blot the screen. */
export const LEAST_LENGTH = { flock: 7, crowd: 3 };
/** Where a trail starts: its width as a share of its boid's length, and its opacity. Both fall evenly to 0. */
export const TRAIL = { width: 0.42, opacity: 0.3 };

/**
 * The shape for the nth species or rule: each kite filled, and then each one hollow.
 * @param {number} index
 */
export const markOf = (index) => ({ shape: index % PREDATOR_SHAPE, hollow: index % 6 >= PREDATOR_SHAPE });

/**
 * @param {Theme} theme
 * @param {number} index
 */
export const seriesColor = (theme, index) => THEMES[theme].series[index % THEMES[theme].series.length];

/**
 * A rule's place among the colors and shapes goes by its name, so that reordering the rules repaints nothing.
 * @param {string[]} rules
 * @param {string} rule
 */
export const ruleRank = (rules, rule) => rules.filter((other) => other < rule).length;

/** As the server gives them to participants. Each shows against both grounds. */
export const OWNER_COLORS = [
  "#e5484d",
  "#e8730c",
  "#b58a00",
  "#5c9e1f",
  "#1fa06b",
  "#0f9fa8",
  "#2b8fe6",
  "#6478f0",
  "#9066ee",
  "#c050d8",
  "#e0479e",
  "#a6805a",
];

/** @param {number} id a participant's */
export const ownerColor = (id) => OWNER_COLORS[(id * 5) % OWNER_COLORS.length];

/**
 * The shape of an owner's lineage. Owners who share a color differ in this.
 * @param {number} id a participant's
 */
export const ownerShape = (id) => markOf(Math.floor(id / OWNER_COLORS.length)).shape;

/** @param {string} hex `#rrggbb` */
export const parseColor = (hex) =>
  /** @type {Rgb} */ ([1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16)));

/** @type {(from: Rgb, to: Rgb, share: number) => Rgb} */
export const mix = (from, to, share) =>
  /** @type {Rgb} */ (from.map((part, i) => Math.round(part + (to[i] - part) * share)));

/** @param {Rgb} color */
export const lumaOf = (color) => 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2];

/** @type {(theme: Theme, color: Rgb) => Rgb} */
function legible(theme, color) {
  const luma = lumaOf(color);
  return theme === "dark" && luma < LEAST_LUMA ? mix(color, WHITE, (LEAST_LUMA - luma) / (255 - luma)) : color;
}

/**
 * The color of a species' line on a chart: that of its boids, if they have just one.
 * @param {Theme} theme
 * @param {Record<string, Species>} all
 * @param {string} name
 */
export function lineColor(theme, all, name) {
  const { color } = all[name];
  const onRamp = Object.values(all).filter(({ color, traits = {} }) => Object.keys(traits).includes(color ?? ""));
  if (onRamp.length === 1 && onRamp[0] === all[name]) return THEMES[theme].ramp[1];
  if (!color?.startsWith("#")) return seriesColor(theme, Object.keys(all).sort().indexOf(name));
  return asLine(theme, parseColor(color));
}

/**
 * A boid's color as that of a line on a chart, which must show against either ground.
 * @type {(theme: Theme, color: Rgb) => string}
 */
export function asLine(theme, color) {
  const own = legible(theme, color);
  return hex(theme === "light" ? mix(own, [0, 0, 0], Math.max(1 - MOST_LUMA / lumaOf(own), 0)) : own);
}

/** @param {Rgb} color */
export const hex = (color) => `#${color.map((part) => part.toString(16).padStart(2, "0")).join("")}`;

/**
 * HSL at 85% saturation.
 * @type {(theme: Theme, turns: number) => Rgb}
 */
function hue(theme, turns) {
  const lightness = THEMES[theme].wheelLightness;
  const reach = 0.85 * Math.min(lightness, 1 - lightness);
  const part = (/** @type {number} */ offset) => {
    const sector = (offset + turns * 12) % 12;
    return Math.round(255 * (lightness - reach * Math.max(-1, Math.min(sector - 3, 9 - sector, 1))));
  };
  return [part(0), part(8), part(4)];
}

/**
 * The color of a boid.
 * @param {Theme} theme
 * @param {string} color a `ColorMode` or `#rrggbb`
 * @param {number} level 0 to 255: its energy, its place on the hue wheel, or 1 plus its rule's rank (0 for none)
 * @returns {Rgb}
 */
export function shade(theme, color, level) {
  switch (color) {
    case "energy":
      return mix(WHITE, FED, level / 255);
    case "heading":
    case "rainbow":
      return hue(theme, level / 256);
    case "rule":
      return parseColor(level === 0 ? THEMES[theme].faint : seriesColor(theme, level - 1));
    default:
      return legible(theme, parseColor(color));
  }
}

/**
 * The color for a state, by its number, of the variable that a species' `color` names.
 * @type {(theme: Theme, species: Partial<Species>, state: number) => Rgb}
 */
export const colorOfState = (theme, { colors = [] }, state) => parseColor(colors[state] ?? seriesColor(theme, state));

/**
 * The color for a value of the trait or variable that a species' `color` names.
 * @param {Theme} theme
 * @param {Partial<Species>} species
 * @param {number} share where the value is in its range, from 0 to 1
 * @returns {Rgb}
 */
export function colorOfValue(theme, { color = "", colors = [], variables = {} }, share) {
  const { states = [], wraps } = variables[color ?? ""] ?? {};
  if (states.length > 0) return colorOfState(theme, { colors }, Math.round(share * (states.length - 1)));
  if (wraps && colors.length === 0) return hue(theme, share);
  return gradient(
    (wraps ? [...colors, colors[0]] : colors.length > 0 ? colors : THEMES[theme].ramp).map(parseColor),
    share,
  );
}

/** @type {(stops: Rgb[], share: number) => Rgb} */
export function gradient(stops, share) {
  const place = share * (stops.length - 1);
  return mix(stops[Math.floor(place)], stops[Math.ceil(place)], place % 1);
}

/**
 * The color that a scenario gives to one of a species' rules, if any.
 * @type {(species: Partial<Species>, rule: string) => string | undefined}
 */
export function colorOfRule({ color, colors = [], rules }, rule) {
  const index = rules?.findIndex(({ name }) => name === rule) ?? 0;
  return rules?.[index]?.color ?? (color === "rule" ? colors[index] : undefined);
}

/**
 * The `#rrggbb` of a field. Those with none of their own come after the species in the series, or in a `palette`.
 * @type {(theme: Theme, scenario: Scenario, name: string, palette?: Rgb[]) => string}
 */
export function colorOfField(theme, { fields = {}, species }, name, palette = []) {
  const nth = Object.keys(species).length + Math.max(Object.keys(fields).sort().indexOf(name), 0);
  if (palette.length > 0) return hex(palette[nth % palette.length]);
  return fields[name]?.color?.startsWith("#") ? (fields[name].color ?? "") : seriesColor(theme, nth);
}
