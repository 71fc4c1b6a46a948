// Which part of a huge world to ask the server for. An answer takes a few frames, so a moving camera asks for where it
// is going too. Each new area costs keyframes, so it asks for twice as far as it must, and then seldom.

import { clamp } from "./camera.js";

/** @import { Camera } from "./camera.js" */

/** Milliseconds of the camera's way that should be covered already. */
const LEAD_MS = 500;
/** Milliseconds over which the camera's speed is averaged. */
const SMOOTHING_MS = 120;
/** After this many milliseconds at rest it asks for the screen alone, since a wider area may come as a sample. */
const REST_MS = 400;
/** The farthest look ahead: screens to a side, and times the screen's size. */
const FARTHEST = { screens: 3, widening: 16 };
/** An area this many times as large as is needed is given up for a smaller one, which comes denser. */
const MOST_WASTE = 4;

export class AreaPredictor {
  /** [left, top, right, bottom] @type {number[] | null} */
  #asked = null;
  /** Where the camera last was, as x, y and the logarithm of its width. */
  #pose = [0, 0, 0];
  /** How each of those changes in a millisecond. */
  #pace = [0, 0, 0];
  #seenAt = 0;
  #movedAt = -Infinity;

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
  }

  /**
   * The area to ask for. Call it for each picture.
   * @param {number} now in milliseconds
   */
  area(now) {
    this.#track(now);
    if (!this.#asked || now - this.#movedAt > REST_MS) this.#asked = this.camera.area;
    else {
      const ample = this.#ahead(2 * LEAD_MS);
      const suits = contains(this.#asked, this.#ahead(LEAD_MS)) && sizeOf(this.#asked) < MOST_WASTE * sizeOf(ample);
      if (!suits) this.#asked = ample;
    }
    return this.#asked;
  }

  /** @param {number} now */
  #track(now) {
    const { x, y, scale } = this.camera;
    const pose = [x, y, -Math.log(scale)];
    const elapsed = Math.max(now - this.#seenAt, 1);
    const steps = pose.map((part, index) => (this.#asked ? part - this.#pose[index] : 0));
    const weight = 1 - Math.exp(-elapsed / SMOOTHING_MS);
    this.#pace = this.#pace.map((pace, index) => pace + (steps[index] / elapsed - pace) * weight);
    if (steps.some(Boolean)) this.#movedAt = now;
    this.#pose = pose;
    this.#seenAt = now;
  }

  /**
   * All that the camera will see in this time, if it goes on as it does.
   * @param {number} milliseconds
   */
  #ahead(milliseconds) {
    const { x, y, scale, screen, world } = this.camera;
    const [dx, dy, growth] = this.#pace.map((pace) => pace * milliseconds);
    const widening = clamp(Math.exp(growth), 1, FARTHEST.widening);
    /** @type {(middle: number, shift: number, pixels: number, side: number) => number[]} */
    const span = (middle, shift, pixels, side) => {
      const length = (widening * pixels) / scale;
      const lead = clamp(shift, -FARTHEST.screens * length, FARTHEST.screens * length);
      return [Math.min(lead, 0) - length / 2, Math.max(lead, 0) + length / 2].map((at) => clamp(middle + at, 0, side));
    };
    const [left, right] = span(x, dx, screen.width, world.width);
    const [top, bottom] = span(y, dy, screen.height, world.height);
    return [left, top, right, bottom];
  }
}

/** @type {(outer: number[], inner: number[]) => boolean} */
const contains = (outer, inner) =>
  outer.every((edge, index) => (index < 2 ? edge <= inner[index] : edge >= inner[index]));

/** @param {number[]} area */
const sizeOf = ([left, top, right, bottom]) => (right - left) * (bottom - top);
