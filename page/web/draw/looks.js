// How each species is drawn, worked out once into tables that a frame's boids are looked up in.

import { variableValue } from "../stream/decoder.js";
import {
  colorOfRule,
  colorOfValue,
  gradient,
  lumaOf,
  markOf,
  OWNER_COLORS,
  ownerColor,
  ownerShape,
  PREDATOR_SHAPE,
  parseColor,
  ruleRank,
  seriesColor,
  shade,
} from "./palette.js";

/** @import { Scenario } from "../net/types.js" */
/** @import { Legend, TraitName, VariableName } from "../stream/decoder.js" */
/** @import { Rgb, Theme } from "./palette.js" */

/** @typedef {(x: number, y: number, world: Legend) => number} Picture */

/** A style is a shape's index with these flags. */
export const SHAPE_BITS = 3;
export const HOLLOW = 4;
export const HALO = 8;

/**
 * @typedef {object} Look
 * @property {string} name the species'
 * @property {string[]} rules
 * @property {string} color a color mode, `trait`, `variable`, `field` or `#rrggbb`
 * @property {TraitName[]} traits
 * @property {number} colorTrait the index of the trait that its color names, or -1
 * @property {number} sizeTrait the index of the trait `size`, or -1
 * @property {VariableName & { states: string[], wraps: boolean } | undefined} variable the one that its color names
 * @property {Float32Array | undefined} sizes by a boid's byte of variables, if `size` is one
 * @property {((x: number, y: number) => number) | undefined} colorAt a boid's by its place, if its color names a field
 * @property {boolean} predator
 * @property {number} size
 * @property {number} trail
 * @property {Uint32Array} colors by level: red in the low byte, then green and blue
 * @property {Uint8Array} styles by level
 * @property {((owner: number) => number) | null} ownedStyle that of a boid in its owner's color, unless colors show rules
 */

/** @param {Rgb} color */
export const packed = ([red, green, blue]) => red | (green << 8) | (blue << 16);

const OWNED = OWNER_COLORS.map((_, id) => packed(parseColor(ownerColor(id))));

/** @param {number} owner */
export const ownedColor = (owner) => OWNED[owner % OWNED.length];

/**
 * Whether an owner flies their boids, as against having designed their lineage.
 * @param {Scenario} scenario
 */
export const isFlown = ({ play }) => play?.steer !== false && !play?.rules;

/**
 * All that looks take from a scenario, whose other values a formula may change in every frame.
 * @param {Scenario} scenario
 */
export const stylesIn = (scenario) =>
  JSON.stringify([
    isFlown(scenario),
    Object.entries(scenario.fields ?? {}).map(([name, it]) => [name, it.color, it.cell, it.range]),
    Object.entries(scenario.species).map(([name, it]) => [
      name,
      it.predator,
      it.size,
      it.trail,
      it.color,
      it.colors,
      it.variables?.[it.color ?? ""],
      it.rules?.map(({ color }) => color),
      !it.breeding,
    ]),
  ]);

/**
 * @param {string} written a species' `color`, other than a trait or a variable
 * @param {boolean} feeds
 */
function modeOf(written, feeds) {
  if (written === "energy" || written === "hunger") return feeds ? "energy" : undefined;
  return /^(#|heading$|rainbow$|rule$)/.test(written) ? written : undefined;
}

/**
 * @param {Legend} legend
 * @param {Scenario} scenario
 * @param {{ theme: Theme, colorByRule: boolean, trails: boolean, palette?: Rgb[] }} wishes the viewer's
 * @param {Map<string, Picture>} [pictures] by their `png`
 * @returns {Look[]} in the legend's order
 */
export function looksOf(legend, scenario, { theme, colorByRule, trails, palette = [] }, pictures) {
  let flocks = 0;
  return legend.species.map(({ name, rules, feeds, traits, variables }, index) => {
    // The scenario arrives just ahead of the frame that it applies to, so a species may be missing for a moment.
    const species = scenario.species[name] ?? {};
    const { predator = false, size = 10, trail = 0, color: written, breeding } = species;
    const [colorTrait, sizeTrait] = [written, "size"].map((wanted) => traits.findIndex(({ name }) => name === wanted));
    const [ofColor, ofSize] = [written, "size"].map((wanted) => variables.find(({ name }) => name === wanted));
    const variable = ofColor && { states: [], wraps: false, ...species.variables?.[ofColor.name], ...ofColor };
    const field = scenario.fields?.[written ?? ""];
    const named = variable ? "variable" : colorTrait >= 0 ? "trait" : field?.pixels && "field";
    const chosen = colorByRule ? "rule" : (named ?? modeOf(written ?? "", feeds) ?? seriesColor(theme, index));
    // As in `flockd render`, a palette spreads over a species that has one color.
    const color = palette.length > 0 && /^(#|energy$)/.test(chosen) ? "rainbow" : chosen;
    // Predators that breed are many, and would outshine their prey.
    const halo = predator && !breeding ? HALO : 0;
    const own = markOf(predator ? 0 : flocks++);
    const ranks = [0, ...rules.map((rule) => 1 + ruleRank(rules, rule))];
    /** Where a byte's value is in the range of the variable. @param {number} byte */
    const shareOf = (byte) => (variable ? variableValue({ ...variable, low: 0, high: 1 }, byte) : byte / 255);
    const stateOf = (/** @type {number} */ level) =>
      color === "rule"
        ? (ranks[level] ?? 0) - 1
        : color === "variable" && variable?.states.length
          ? variableValue(variable, level)
          : -1;
    /** A palette has two ends, so around a wheel it runs there and back. @param {number} level */
    const fromPalette = (level) =>
      stateOf(level) >= 0
        ? palette[stateOf(level) % palette.length]
        : gradient(
            palette,
            color === "heading"
              ? Math.abs(level / 128 - 1)
              : variable?.wraps
                ? Math.abs(2 * shareOf(level) - 1)
                : shareOf(level),
          );
    const colors = new Uint32Array(256).map((_, level) => {
      if (palette.length > 0) return packed(fromPalette(level));
      if (color === named) return packed(colorOfValue(theme, species, shareOf(level)));
      if (color !== "rule") return packed(shade(theme, color, level));
      const given = rules[level - 1] && colorOfRule(species, rules[level - 1]);
      return packed(given ? parseColor(given) : shade(theme, color, ranks[level] ?? 0));
    });
    const styles = new Uint8Array(256).map((_, level) => {
      const mark = stateOf(level);
      const { shape, hollow } = mark >= 0 ? markOf(mark) : own;
      const isHollow = color === "energy" ? level === 0 : hollow;
      return (predator ? PREDATOR_SHAPE : shape) | halo | (isHollow ? HOLLOW : 0);
    });
    const picture = color === "field" ? pictures?.get(field?.pixels?.png ?? "") : undefined;
    const byBrightness = (/** @type {number} */ rgb) =>
      colors[Math.round(lumaOf([rgb & 255, (rgb >> 8) & 255, rgb >> 16]))];
    const hasOwnColors = field?.picture && palette.length === 0;
    const flown = isFlown(scenario);
    const ownedStyle = (/** @type {number} */ owner) =>
      (predator ? PREDATOR_SHAPE : flown ? own.shape : ownerShape(owner)) | (flown ? HALO : halo);
    return {
      name,
      rules,
      color,
      traits,
      colorTrait,
      sizeTrait,
      variable,
      sizes: ofSize && new Float32Array(256).map((_, byte) => variableValue(ofSize, byte)),
      colorAt: picture && ((x, y) => (hasOwnColors ? picture(x, y, legend) : byBrightness(picture(x, y, legend)))),
      predator,
      size,
      trail: trails ? trail : 0,
      colors,
      styles,
      ownedStyle: colorByRule || palette.length > 0 ? null : ownedStyle,
    };
  });
}

/** @type {Map<number, string>} */
const cssColors = new Map();

/**
 * @param {number} color as in `Look.colors`
 * @param {number} brightness 0 to 1
 */
export function cssColor(color, brightness = 1) {
  const key = color + 2 ** 24 * Math.round(brightness * 63);
  let css = cssColors.get(key);
  if (!css) {
    css = `rgb(${[0, 8, 16].map((shift) => Math.round(((color >> shift) & 255) * brightness)).join(" ")})`;
    // A photograph has more colors than are worth keeping.
    if (cssColors.size < 50_000) cssColors.set(key, css);
  }
  return css;
}
