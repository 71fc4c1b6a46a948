// Which part of the world is on screen. Screen lengths are CSS pixels from the stage's top left corner.

/** @typedef {{ x: number, y: number }} Point */

/** The closest zoom, in pixels a unit, unless the whole world is closer than that. */
const CLOSEST = 8;
/** A world that would take less than this share of the screen, as a wide one does on a phone, starts zoomed in. */
const LEAST_FILL = 0.4;

export class Camera {
  /** The world point at the middle of the screen. */
  x = 0;
  y = 0;
  /** Pixels a unit. */
  scale = 1;
  screen = { width: 1, height: 1 };
  world = { width: 1, height: 1 };
  /** How the view follows a change of size, until the viewer moves it. @type {"whole" | "roomy" | null} */
  framing;
  /** Counts changes, so that a layer knows when to draw again. */
  version = 0;
  /** The version at which the viewer last panned. */
  pannedAt = 0;

  /** @param {"whole" | "roomy"} framing */
  constructor(framing) {
    this.framing = framing;
  }

  /** The scale at which the whole world just fits. */
  get wholeScale() {
    return Math.min(this.screen.width / this.world.width, this.screen.height / this.world.height);
  }

  /** The part of the world on screen, as [left, top, right, bottom]. */
  get area() {
    const from = this.toWorld({ x: 0, y: 0 });
    const to = this.toWorld({ x: this.screen.width, y: this.screen.height });
    return [
      Math.max(from.x, 0),
      Math.max(from.y, 0),
      Math.min(to.x, this.world.width),
      Math.min(to.y, this.world.height),
    ];
  }

  /** @param {Point} point */
  toScreen({ x, y }) {
    return {
      x: (x - this.x) * this.scale + this.screen.width / 2,
      y: (y - this.y) * this.scale + this.screen.height / 2,
    };
  }

  /** @param {Point} point */
  toWorld({ x, y }) {
    return {
      x: (x - this.screen.width / 2) / this.scale + this.x,
      y: (y - this.screen.height / 2) / this.scale + this.y,
    };
  }

  /**
   * The nearest point that the server takes as inside the world.
   * @param {Point} point
   */
  inside({ x, y }) {
    const fit = (/** @type {number} */ value, /** @type {number} */ side) =>
      clamp(Math.round(value * 100) / 100, 0, side - Math.max(0.01, side / 1e6));
    return { x: fit(x, this.world.width), y: fit(y, this.world.height) };
  }

  /** @param {{ width: number, height: number }} screen */
  resize({ width, height }) {
    this.screen = { width: Math.max(width, 1), height: Math.max(height, 1) };
    this.#settle();
  }

  /** @param {{ width: number, height: number }} world */
  setWorld({ width, height }) {
    if (width === this.world.width && height === this.world.height) return;
    this.world = { width, height };
    this.frame(this.framing ?? "roomy");
  }

  /** @param {"whole" | "roomy"} framing */
  frame(framing) {
    this.framing = framing;
    this.#settle();
  }

  /** @param {Point} point in the world */
  centerOn({ x, y }) {
    if (this.scale <= this.wholeScale || (x === this.x && y === this.y)) return;
    [this.x, this.y, this.framing] = [x, y, null];
    this.#settle();
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.centerOn({ x: this.x - dx / this.scale, y: this.y - dy / this.scale });
    if (dx !== 0 || dy !== 0) this.pannedAt = ++this.version;
  }

  /**
   * @param {number} factor
   * @param {Point} about the screen point that stays put
   */
  zoom(factor, about = { x: this.screen.width / 2, y: this.screen.height / 2 }) {
    const before = this.toWorld(about);
    this.scale = clamp(this.scale * factor, this.wholeScale, Math.max(CLOSEST, 4 * this.wholeScale));
    const after = this.toWorld(about);
    this.x += before.x - after.x;
    this.y += before.y - after.y;
    this.framing = this.scale === this.wholeScale ? "whole" : null;
    this.#settle();
  }

  #settle() {
    const { screen, world, wholeScale } = this;
    if (this.framing) {
      const coverScale = Math.max(screen.width / world.width, screen.height / world.height);
      const isCramped = this.framing === "roomy" && wholeScale / coverScale < LEAST_FILL;
      [this.x, this.y, this.scale] = [world.width / 2, world.height / 2, isCramped ? coverScale : wholeScale];
    }
    this.scale = Math.max(this.scale, wholeScale);
    const halfWidth = Math.min(screen.width / this.scale, world.width) / 2;
    const halfHeight = Math.min(screen.height / this.scale, world.height) / 2;
    this.x = clamp(this.x, halfWidth, world.width - halfWidth);
    this.y = clamp(this.y, halfHeight, world.height - halfHeight);
    this.version++;
  }
}

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
