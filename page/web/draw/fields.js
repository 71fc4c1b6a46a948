// Fields as pixels, and the pictures that color boids. Its twins are in render/src/picture.

import { FULL } from "../stream/field.js";
import { penOf } from "./flat-painter.js";
import { colorOfField, gradient, mix, parseColor } from "./palette.js";

/** @import { Scenario } from "../net/types.js" */
/** @import { SeenField } from "../stream/field.js" */
/** @import { Patch } from "./cell-layer.js" */
/** @import { Rgb, Theme } from "./palette.js" */

/** The opacity of a field where it is strongest, and how far it has turned white there on a dark ground. */
const OPACITY = 0.8;
const GLOW = 0.35;

/**
 * @param {Map<string, SeenField>} fields
 * @param {Scenario} scenario
 * @param {Theme} theme
 * @param {Rgb[]} palette empty for the page's own colors. A lone field takes all of it
 * @returns {Patch[]}
 */
export const fieldPatches = (fields, scenario, theme, palette) =>
  [...fields].map(([name, field]) => {
    const own = parseColor(colorOfField(theme, scenario, name, palette));
    const inks = Array.from({ length: FULL + 1 }, (_, shade) => {
      const strength = shade / FULL;
      const glowing = mix(own, [255, 255, 255], theme === "dark" ? GLOW * strength ** 3 : 0);
      return [
        ...(palette.length > 0 && fields.size === 1 ? gradient(palette, strength) : glowing),
        255 * OPACITY * strength,
      ];
    });
    const table = new Uint32Array(new Uint8ClampedArray(inks.flat()).buffer);
    const pixels = new ImageData(field.columns, field.rows);
    const [words, { shades }] = [new Uint32Array(pixels.data.buffer), field];
    for (let cell = 0; cell < shades.length; cell++) words[cell] = table[shades[cell]];
    return { cells: field, pixels };
  });

/**
 * The picture of a field as it lies in a world: a function from a point to its color, with red in the low byte.
 * @param {string} png in Base64
 * @returns {Promise<(x: number, y: number, world: { width: number, height: number }) => number>}
 */
export async function loadPicture(png) {
  const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
  await image.decode();
  const { naturalWidth: columns, naturalHeight: rows } = image;
  const pen = penOf(Object.assign(document.createElement("canvas"), { width: columns, height: rows }));
  pen.drawImage(image, 0, 0);
  const colors = new Uint32Array(pen.getImageData(0, 0, columns, rows).data.buffer);
  return (x, y, { width, height }) => {
    const scale = Math.max(columns / width, rows / height);
    const column = Math.floor(columns / 2 + (x - width / 2) * scale);
    const row = Math.floor(rows / 2 + (y - height / 2) * scale);
    return column >= 0 && column < columns ? colors[row * columns + column] & 0xffffff : 0;
  };
}
