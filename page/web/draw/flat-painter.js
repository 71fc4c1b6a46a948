// Draws boids and trails on a 2D canvas, for where WebGL is off or lost, and for thumbnails.

import { cssColor, HALO, HOLLOW, SHAPE_BITS } from "./looks.js";
import { NOSE, SHAPES, TRAIL } from "./palette.js";
import { COLOR, POSE, SIZE, TRAIL_TICKS, VX, VY, WORDS, X, Y } from "./snapshot.js";

/** @import { Camera } from "./camera.js" */
/** @import { Snapshot } from "./snapshot.js" */
/** @import { Scene } from "./types.js" */

/** A 2D canvas manages about this many pieces of trail in a frame. The oldest are left out. */
const MOST_PIECES = 8000;
/** A boid shorter than this many pixels is a square dot, which is several times quicker to draw. */
const DOT_LENGTH = 5;

/** @param {number} style */
export function outlineOf(style) {
  const [wingX, wingY, tailX] = SHAPES[style & SHAPE_BITS];
  return `M${NOSE} 0L${wingX} ${wingY}L${tailX} 0L${wingX} ${-wingY}Z`;
}

const OUTLINES = SHAPES.map((_, shape) => new Path2D(outlineOf(shape)));

/** @param {HTMLCanvasElement} canvas */
export const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * Makes the pen draw in world units, and only inside the world. Call it between `save` and `restore`.
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {number} ratio device pixels to a CSS pixel
 */
export function enterWorld(pen, camera, ratio) {
  const origin = camera.toScreen({ x: 0, y: 0 });
  pen.setTransform(camera.scale * ratio, 0, 0, camera.scale * ratio, origin.x * ratio, origin.y * ratio);
  pen.beginPath();
  pen.rect(0, 0, camera.world.width, camera.world.height);
  pen.clip();
}

/**
 * Strokes the way that a boid came, from `from` ticks before its snapshot to `to` ticks before.
 * @param {CanvasRenderingContext2D} pen
 * @param {Float32Array} floats
 * @param {number} at where its record starts
 * @param {number} from
 * @param {number} to
 */
export function strokePiece(pen, floats, at, from, to) {
  pen.beginPath();
  pen.moveTo(floats[at + X] - floats[at + VX] * from, floats[at + Y] - floats[at + VY] * from);
  pen.lineTo(floats[at + X] - floats[at + VX] * to, floats[at + Y] - floats[at + VY] * to);
  pen.stroke();
}

export class FlatPainter {
  kind = "canvas";
  canvas = document.createElement("canvas");
  #pen = penOf(this.canvas);

  /** @param {Scene} scene */
  paint(scene) {
    const pen = this.#pen;
    pen.clearRect(0, 0, this.canvas.width, this.canvas.height);
    pen.save();
    enterWorld(pen, scene.camera, scene.ratio);
    const affordable = Math.floor(MOST_PIECES / scene.current.count);
    for (const snapshot of affordable > 0 ? scene.trails.slice(-affordable) : []) this.#trail(scene, snapshot);
    pen.globalAlpha = 1;
    this.#bodies(scene);
    pen.restore();
  }

  /**
   * @param {Scene} scene
   * @param {Snapshot} snapshot
   */
  #trail({ playback, camera, leastLength, rimShade }, { floats, words, count, tick, span }) {
    const pen = this.#pen;
    const ahead = tick - playback.shown;
    for (let at = 0; at < count * WORDS; at += WORDS) {
      const life = 1 - Math.max(span / 2 - ahead, 0) / floats[at + TRAIL_TICKS];
      if (!(life > 0)) continue;
      pen.globalAlpha = TRAIL.opacity * life;
      pen.strokeStyle = cssColor(words[at + COLOR], (1 + rimShade) / 2);
      pen.lineWidth = Math.max(floats[at + SIZE], leastLength / camera.scale) * TRAIL.width * life;
      strokePiece(pen, floats, at, span, Math.max(ahead, 0));
    }
  }

  /** @param {Scene} scene */
  #bodies({ playback, current, camera, ratio, leastLength, rimShade }) {
    const pen = this.#pen;
    const { floats, words } = current;
    pen.resetTransform();
    pen.lineJoin = "round";
    for (let index = 0, at = 0; index < current.count; index++, at += WORDS) {
      const color = words[at + COLOR];
      const pose = words[at + POSE];
      const style = pose >> 16;
      const length = Math.max(floats[at + SIZE] * camera.scale, leastLength * (style & HALO ? 1.8 : 1));
      const { x, y } = camera.toScreen(playback.place(current, index));
      const isOffScreen = Math.min(x, y, camera.screen.width - x, camera.screen.height - y) < -length;
      if (isOffScreen || floats[at + SIZE] === 0) continue;
      if (length < DOT_LENGTH) {
        const side = (length / 2) * ratio;
        pen.fillStyle = cssColor(color, rimShade);
        pen.fillRect(x * ratio - side / 2, y * ratio - side / 2, side, side);
        continue;
      }
      const angle = ((pose & 255) * Math.PI) / 128;
      const cos = Math.cos(angle) * length * ratio;
      const sin = Math.sin(angle) * length * ratio;
      pen.setTransform(cos, sin, -sin, cos, x * ratio, y * ratio);
      if (!(style & HOLLOW)) {
        pen.fillStyle = cssColor(color);
        pen.fill(OUTLINES[style & SHAPE_BITS]);
      }
      if (style & HOLLOW || rimShade < 1) {
        pen.strokeStyle = cssColor(color, rimShade);
        pen.lineWidth = Math.max(0.085, 0.9 / length);
        pen.stroke(OUTLINES[style & SHAPE_BITS]);
      }
      pen.resetTransform();
    }
  }
}
