// The grass, as pixels. Its twin is render/src/picture/grass.rs.

import { parseColor, THEMES } from "./palette.js";

/** @import { Grass } from "../stream/grass.js" */
/** @import { Patch } from "./cell-layer.js" */
/** @import { Theme } from "./palette.js" */

/** The opacity of a bare cell in each quarter of its regrowth, and then the three of a green one. */
const SHADES = [0, 0.08, 0.16, 0.26, 0.84, 0.92, 1].map((opacity) => Math.round(255 * opacity));
const GREEN = 4;
/**
 * Which of the shades a cell has. A green one's depends on its place alone, and gives the grass some texture.
 * @type {(column: number, row: number, left: number, regrow: number) => number}
 */
function shadeOf(column, row, left, regrow) {
  if (left > 0) return Math.floor((GREEN * Math.max(regrow - left, 0)) / regrow);
  const hash = Math.imul(Math.imul(column, 0x9e3779b9) ^ Math.imul(row, 0x85ebca6b), 0xc2b2ae35);
  return GREEN + ((hash >>> 16) % 3);
}

/**
 * @param {Grass} grass
 * @param {number} regrow the ticks for which a cell stays bare
 * @param {Theme} theme
 * @returns {Patch}
 */
export function grassPatch(grass, regrow, theme) {
  const { x, y, cell, columns, rows, bare } = grass;
  const pixels = new ImageData(columns, rows);
  const { data } = pixels;
  const [red, green, blue] = parseColor(THEMES[theme].grass);
  const left = Math.round(x / cell);
  const top = Math.round(y / cell);
  for (let index = 0, at = 0; index < bare.length; index++, at += 4) {
    data[at] = red;
    data[at + 1] = green;
    data[at + 2] = blue;
    data[at + 3] = SHADES[shadeOf(left + (index % columns), top + Math.floor(index / columns), bare[index], regrow)];
  }
  return { cells: grass, pixels };
}
