// Which part of the world is on screen. Screen lengths are CSS pixels from the stage's top left corner.

/** @typedef {{ x: number, y: number }} Point */

/** The closest zoom, in pixels a unit, unless the whole world is closer than that. */
const CLOSEST = 8;
/** A world that would take less than this share of the screen, as a wide one does on a phone, starts zoomed in. */
const LEAST_FILL = 0.4;
/** Pixels that such a view leaves around its landmarks. */
const LANDMARK_MARGIN = 40;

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
  /** Counts the viewer's pans that moved the view. */
  pans = 0;
  /** Pixels beyond the world's edge that a zoomed view may show. */
  overshoot = 0;
  /** What a view that starts zoomed in must show. @type {() => Point[]} */
  landmarks = () => [];

  /** @param {"whole" | "roomy"} framing */
  constructor(framing) {
    this.framing = framing;
  }

  /** The scale at which the whole world just fits. */
  get wholeScale() {
    return Math.min(this.screen.width / this.world.width, this.screen.height / this.world.height);
  }

  get isZoomedIn() {
    return this.scale > this.wholeScale;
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

  /** @param {Point} point in the world */
  shows({ x, y }) {
    const [left, top, right, bottom] = this.area;
    return x >= left && x <= right && y >= top && y <= bottom;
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

  /**
   * The nearest point that the middle of the screen can be on.
   * @param {Point} point
   */
  nearestMiddle({ x, y }) {
    const overshoot = this.framing ? 0 : this.overshoot;
    /** @type {(value: number, side: "width" | "height") => number} */
    const fit = (value, side) => {
      const half = clamp((this.screen[side] - 2 * overshoot) / this.scale, 0, this.world[side]) / 2;
      return clamp(value, half, this.world[side] - half);
    };
    return { x: fit(x, "width"), y: fit(y, "height") };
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
    if (!this.isZoomedIn || (x === this.x && y === this.y)) return;
    this.x = x;
    this.y = y;
    this.framing = null;
    this.#settle();
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const { x, y } = this;
    this.centerOn({ x: x - dx / this.scale, y: y - dy / this.scale });
    if (x !== this.x || y !== this.y) this.pans++;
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

  /** Takes the view that `framing` asks for. */
  #applyFraming() {
    const { screen, world, wholeScale } = this;
    const coverScale = Math.max(screen.width / world.width, screen.height / world.height);
    const isCramped = this.framing === "roomy" && wholeScale / coverScale < LEAST_FILL;
    const landmarks = isCramped ? this.landmarks() : [];
    /** @type {(places: number[], side: number, pixels: number) => { middle: number, scale: number }} */
    const fit = (places, side, pixels) => {
      if (places.length === 0) return { middle: side / 2, scale: Infinity };
      const low = Math.min(...places);
      const high = Math.max(...places);
      return { middle: (low + high) / 2, scale: Math.max(pixels - 2 * LANDMARK_MARGIN, 1) / (high - low) };
    };
    const across = fit(
      landmarks.map(({ x }) => x),
      world.width,
      screen.width,
    );
    const down = fit(
      landmarks.map(({ y }) => y),
      world.height,
      screen.height,
    );
    this.x = across.middle;
    this.y = down.middle;
    this.scale = isCramped ? Math.min(coverScale, across.scale, down.scale) : wholeScale;
  }

  #settle() {
    if (this.framing) this.#applyFraming();
    this.scale = Math.max(this.scale, this.wholeScale);
    Object.assign(this, this.nearestMiddle(this));
    this.version++;
  }
}

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
