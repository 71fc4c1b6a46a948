// Turns 20 frames a second into smooth motion at any screen's rate, by showing a moment just behind the newest frame.

import { Snapshot, VX, VY, WORDS, X, Y } from "./snapshot.js";

/** @import { Decoder } from "../stream/decoder.js" */
/** @import { Look } from "./looks.js" */

/** How far the picture trails the stream, in frames. One is needed to interpolate; the rest absorbs jitter. */
const DELAY_FRAMES = 1.5;
/** Milliseconds over which the clock is steered toward the stream's. Shorter would show as uneven speed. */
const STEERING_MS = 400;
/** Milliseconds that a paused world takes to glide through a step. */
const STEP_MS = 120;
/** The most frames, and boids in all of them, that are kept for trails. */
const KEPT = { frames: 240, boids: 400_000, fewestFrames: 4 };

export class Playback {
  /** Oldest first. @type {Snapshot[]} */
  snapshots = [];
  /** The moment on screen, in ticks. */
  shown = 0;
  /** Ticks of the past to keep, apart from what trails need. */
  memory = 0;
  #size = { width: 1, height: 1, wrap: false };
  #run = -1;
  #arrivedAt = 0;
  #advancedAt = 0;

  /** @returns {Snapshot | undefined} */
  get newest() {
    return this.snapshots[this.snapshots.length - 1];
  }

  /** The snapshot that the moment on screen falls in. Those of an earlier view are passed over: they lack boids. */
  get current() {
    const { snapshots, newest, shown } = this;
    return snapshots.find(({ tick, channels }) => tick >= shown && channels === newest?.channels) ?? newest;
  }

  /**
   * Takes in the world after a frame.
   * @param {Decoder} world
   * @param {Look[]} looks
   * @param {number} now in milliseconds
   */
  take(world, looks, now) {
    if (!world.legend) return;
    const { snapshots, newest } = this;
    this.#size = world.legend;
    if (!newest || world.legend.run !== this.#run || world.tick < newest.tick) {
      this.#run = world.legend.run;
      snapshots.length = 0;
      this.shown = world.tick;
    } else if (world.tick === newest.tick) {
      newest.fill(world, looks);
      return;
    }
    const needed = Math.max(this.memory, ...looks.map((look) => look.trail));
    let spare;
    while (snapshots.length >= KEPT.fewestFrames && this.#isSpent(snapshots[0], needed)) spare = snapshots.shift();
    snapshots.push((spare ?? new Snapshot()).fill(world, looks));
    this.#arrivedAt = now;
  }

  /**
   * Moves the clock on.
   * @param {number} now in milliseconds
   * @param {number} rate the world's ticks a second, or 0 while it is paused
   */
  advance(now, rate) {
    const elapsed = now - this.#advancedAt;
    this.#advancedAt = now;
    const { newest, snapshots } = this;
    if (!newest) return;
    let next = this.shown + (elapsed * Math.max(newest.span, 3)) / STEP_MS;
    if (rate > 0) {
      const ticksPerFrame = Math.max(newest.span, rate / 20);
      const target = newest.tick + (rate * (now - this.#arrivedAt)) / 1000 - DELAY_FRAMES * ticksPerFrame;
      next = this.shown + (rate * elapsed) / 1000;
      next += (target - next) * (1 - Math.exp(-elapsed / STEERING_MS));
    }
    const oldest = snapshots[Math.max(snapshots.length - KEPT.fewestFrames + 1, 0)];
    this.shown = Math.min(Math.max(next, this.shown, oldest.tick - oldest.span), newest.tick);
    // Frames were skipped, so there is nothing to show of the ticks between.
    const { tick, span } = this.current ?? newest;
    this.shown = Math.max(this.shown, tick - span);
  }

  /**
   * Where a boid of the current snapshot is on screen, in world units.
   * @param {Snapshot} snapshot
   * @param {number} index
   */
  place({ floats, tick }, index) {
    const { width, height, wrap } = this.#size;
    const at = index * WORDS;
    const behind = tick - this.shown;
    const [x, y] = [floats[at + X] - floats[at + VX] * behind, floats[at + Y] - floats[at + VY] * behind];
    return wrap ? { x: x - width * Math.floor(x / width), y: y - height * Math.floor(y / height) } : { x, y };
  }

  /** @param {number} id */
  locate(id) {
    const { current } = this;
    const index = current?.find(id) ?? -1;
    return current && index >= 0 ? this.place(current, index) : null;
  }

  /**
   * The id of the boid nearest to a point, if one is within `reach`.
   * @param {{ x: number, y: number }} point
   * @param {number} reach
   */
  nearest(point, reach) {
    const { current } = this;
    let best = /** @type {number | null} */ (null);
    let least = reach;
    for (let index = 0; current && index < current.count; index++) {
      const { x, y } = this.place(current, index);
      const distance = Math.hypot(x - point.x, y - point.y);
      if (distance < least) [best, least] = [current.ids[index], distance];
    }
    return best;
  }

  /**
   * @param {Snapshot} oldest
   * @param {number} needed ticks
   */
  #isSpent(oldest, needed) {
    const { length } = this.snapshots;
    return oldest.tick < this.shown - needed || length >= KEPT.frames || length * oldest.count > KEPT.boids;
  }
}
