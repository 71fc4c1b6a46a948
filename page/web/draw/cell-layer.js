// A canvas under the boids, for the grass or for the fields.

import { enterWorld, penOf } from "./flat-painter.js";

/** @import { Cells } from "../stream/grass.js" */
/** @import { Camera } from "./camera.js" */

/** @typedef {{ cells: Cells, pixels: ImageData }} Patch A pixel for each of some cells. */

/** The boids on screen are a frame or two behind the stream, and so must the cells be that they change. */
const MOST_WAITING = 5;

/** @param {Patch[]} patches */
const placeOf = (patches) => patches.map(({ cells: it }) => [it.x, it.y, it.cell, it.columns, it.rows]).join();

export class CellLayer {
  canvas = document.createElement("canvas");
  /** A canvas for each patch, with a pixel for each cell. @type {HTMLCanvasElement[]} */
  #sources = [];
  /** The latest frames, oldest first. @type {{ tick: number, patches: Patch[] }[]} */
  #waiting = [];
  /** What the canvas was last drawn from. @type {unknown[]} */
  #drawnFrom = [];
  #isSmooth;

  /** @param {boolean} isSmooth whether a cell blends into the next */
  constructor(isSmooth) {
    this.#isSmooth = isSmooth;
  }

  /** @type {(tick: number, patches: Patch[]) => void} */
  take(tick, patches) {
    const earlier = this.#waiting.filter((other) => other.tick < tick && placeOf(other.patches) === placeOf(patches));
    this.#waiting = patches.length > 0 ? [...earlier, { tick, patches }].slice(-MOST_WAITING) : [];
  }

  get isEmpty() {
    return this.#waiting.length === 0;
  }

  /**
   * @param {Camera} camera
   * @param {number} shown the moment on screen, in ticks
   * @param {number} ratio the canvas's pixels to a CSS pixel
   */
  draw(camera, shown, ratio) {
    const waiting = this.#waiting;
    const current = waiting.find(({ tick }) => tick >= shown) ?? waiting[waiting.length - 1];
    if (!current || (this.#drawnFrom[0] === current && this.#drawnFrom[1] === camera.version)) return;
    this.#drawnFrom = [current, camera.version];
    setSize(this.canvas, Math.round(camera.screen.width * ratio), Math.round(camera.screen.height * ratio));
    const pen = penOf(this.canvas);
    pen.clearRect(0, 0, this.canvas.width, this.canvas.height);
    pen.save();
    enterWorld(pen, camera, ratio);
    Object.assign(pen, { imageSmoothingEnabled: this.#isSmooth, imageSmoothingQuality: "high" });
    current.patches.forEach(({ cells: { x, y, cell, columns, rows }, pixels }, nth) => {
      const source = this.#sources[nth] ?? document.createElement("canvas");
      this.#sources[nth] = source;
      setSize(source, columns, rows);
      penOf(source).putImageData(pixels, 0, 0);
      pen.drawImage(source, x, y, columns * cell, rows * cell);
    });
    pen.restore();
  }
}

/** @type {(canvas: HTMLCanvasElement, width: number, height: number) => void} */
function setSize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}
