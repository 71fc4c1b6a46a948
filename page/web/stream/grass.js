// The grass of a frame. Bare cells count down by themselves, so a section only corrects those that were grazed.

import { FrameError, Scratch } from "./bits.js";

/** @import { Reader } from "./bits.js" */

/**
 * @typedef {object} Cells All those of the grass or of a field, or where there are many a part or a sample.
 * @property {number} x its left edge
 * @property {number} y its top edge
 * @property {number} cell the side of a cell
 * @property {number} columns
 * @property {number} rows
 *
 * @typedef {Cells & { bare: Uint32Array }} Grass `bare` has the ticks until each cell is green, row by row
 */

const MOST_CELLS = 1 << 20;
const U32_MAX = 2 ** 32 - 1;

const indexScratch = new Scratch();
const valueScratch = new Scratch();

/**
 * @param {Reader} input
 * @param {Grass | null} known that of the frame before, which a delta changes in place
 */
export function readGrass(input, known) {
  const fresh = input.bits(8) & 1 ? readCells(input) : null;
  const grass = fresh
    ? { ...fresh, bare: new Uint32Array(fresh.columns * fresh.rows) }
    : countDown(known, input.varint(U32_MAX));
  const { bare } = grass;
  const longest = input.varint(U32_MAX);
  const indexes = input.rising(indexScratch, bare.length, bare.length);
  const values = input.column(valueScratch.take(indexes.length));
  for (let i = 0; i < indexes.length; i++) {
    if (values[i] > longest) throw new FrameError("the grass is out of range");
    bare[indexes[i]] = longest - values[i];
  }
  return grass;
}

/** @type {(input: Reader) => Cells} */
export function readCells(input) {
  const place = { x: input.float(), y: input.float(), cell: input.float() };
  const columns = input.varint(MOST_CELLS);
  const rows = input.varint(MOST_CELLS);
  const cells = columns * rows;
  if (place.cell <= 0 || cells < 1 || cells > MOST_CELLS) throw new FrameError("cells are out of range");
  return { ...place, columns, rows };
}

/** @type {(grass: Grass | null, ticks: number) => Grass} */
function countDown(grass, ticks) {
  if (!grass) throw new FrameError("a delta has no keyframe before it");
  const { bare } = grass;
  for (let i = 0; i < bare.length; i++) bare[i] = Math.max(bare[i] - ticks, 0);
  return grass;
}
