// How each species is drawn, worked out once into tables that a frame's boids are looked up in.

import { markOf, PREDATOR_SHAPE, ruleRank, seriesColor, shade } from "./palette.js";

/** @import { Scenario } from "../net/types.js" */
/** @import { Legend } from "../stream/decoder.js" */
/** @import { Theme } from "./palette.js" */

/** A style is a shape's index with these flags. */
export const [SHAPE_BITS, HOLLOW, HALO] = [3, 4, 8];

/**
 * @typedef {object} Look
 * @property {string} name the species'
 * @property {string[]} rules
 * @property {string} color a color mode or `#rrggbb`
 * @property {boolean} predator
 * @property {number} size
 * @property {number} trail
 * @property {Uint32Array} colors by level: red in the low byte, then green and blue
 * @property {Uint8Array} styles by level
 */

/**
 * @param {Legend} legend
 * @param {Scenario} scenario
 * @param {{ theme: Theme, colorByRule: boolean, trails: boolean }} wishes the viewer's
 * @returns {Look[]} in the legend's order
 */
export function looksOf(legend, scenario, { theme, colorByRule, trails }) {
  let flocks = 0;
  return legend.species.map(({ name, rules, feeds }, index) => {
    // The scenario arrives just ahead of the frame that it applies to, so a species may be missing for a moment.
    const { predator = false, size = 10, trail = 0, color: written } = scenario.species[name] ?? {};
    const chosen = written === "hunger" && !feeds ? undefined : written;
    const color = colorByRule ? "rule" : (chosen ?? seriesColor(theme, index));
    const own = markOf(predator ? 0 : flocks++);
    const ranks = [0, ...rules.map((rule) => 1 + ruleRank(rules, rule))];
    const colors = new Uint32Array(256).map((_, level) => {
      const [red, green, blue] = shade(theme, color, color === "rule" ? (ranks[level] ?? 0) : level);
      return red | (green << 8) | (blue << 16);
    });
    const styles = new Uint8Array(256).map((_, level) => {
      const { shape, hollow } = color === "rule" && ranks[level] ? markOf(ranks[level] - 1) : own;
      const isHollow = color === "hunger" ? level === 0 : hollow;
      return (predator ? PREDATOR_SHAPE | HALO : shape) | (isHollow ? HOLLOW : 0);
    });
    return { name, rules, color, predator, size, trail: trails ? trail : 0, colors, styles };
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
    cssColors.set(key, css);
  }
  return css;
}
