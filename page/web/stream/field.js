// A field of a frame: a shade for each cell. A section has only the cells whose shade has changed.

import { FrameError, Scratch, unzigzag } from "./bits.js";
import { readCells } from "./grass.js";

/** @import { Reader } from "./bits.js" */
/** @import { Cells } from "./grass.js" */

/** @typedef {Cells & { low: number, high: number, root: boolean, shades: Uint8Array }} SeenField */

/** The highest shade. */
export const FULL = 63;

const cellScratch = new Scratch();
const changeScratch = new Scratch();

/**
 * @param {Reader} input
 * @param {Map<string, SeenField>} known those of the frame before, whose shades a delta changes in place
 * @returns {[string, SeenField]}
 */
export function readField(input, known) {
  const [flags, name] = [input.bits(8), input.text()];
  const scale = { low: input.float(), high: input.float(), root: (flags & 2) !== 0 };
  const fresh = flags & 1 ? readCells(input) : null;
  const field = fresh ? { ...fresh, shades: new Uint8Array(fresh.columns * fresh.rows) } : known.get(name);
  if (!field) throw new FrameError("a delta has no keyframe before it");
  const { shades } = field;
  const cells = input.rising(cellScratch, shades.length, shades.length);
  const changes = input.column(changeScratch.take(cells.length));
  for (let i = 0; i < cells.length; i++) shades[cells[i]] += unzigzag(changes[i] + 1);
  for (let i = 0; i < shades.length; i++) {
    if (fresh && i > 0) shades[i] += shades[i - 1];
    if (shades[i] > FULL) throw new FrameError("a field is out of range");
  }
  return [name, { ...field, ...scale }];
}
