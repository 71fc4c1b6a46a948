// The boids of one frame, laid out as the GPU reads them. The canvas painter and the pointer read the same records.

import { HUNGER_STEP, TRAIT_BITS } from "../stream/chain.js";
import { traitValue } from "../stream/decoder.js";
import { ownedColor } from "./looks.js";
import { GOLDEN_STEP } from "./palette.js";

/** @import { Chain } from "../stream/chain.js" */
/** @import { Decoder } from "../stream/decoder.js" */
/** @import { Look } from "./looks.js" */

/** The 32-bit words of a boid's record. Velocity is in units a tick. `POSE` is heading, last heading and style. */
export const [X, Y, VX, VY, SIZE, TRAIL_TICKS, COLOR, POSE, WORDS] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
/** Boids in one row of the GPU's texture. At two texels each, that is as wide as every WebGL2 allows. */
export const ROW = 1024;

let lastSerial = 0;

export class Snapshot {
  tick = 0;
  /** The ticks over which its velocities were measured, and so how far back it can place a boid. */
  span = 1;
  count = 0;
  /** The boids that it stands for, which for a sample is more. */
  population = 0;
  /** New with each filling, so that a painter knows when its copy is old. */
  serial = 0;
  /** The channels that it was filled from, which in a huge world change with the view. */
  channels = "";
  /** Whether it has every boid of the world. */
  isWhole = true;
  floats = new Float32Array(0);
  words = new Uint32Array(0);
  ids = new Uint32Array(0);
  /** The indexes of each owner's boids. @type {Map<number, number[]>} */
  owned = new Map();
  /** Where each stretch of rising ids ends. @type {number[]} */
  #stretches = [];

  /**
   * @param {Decoder} world
   * @param {Look[]} looks
   */
  fill(world, looks) {
    // Predators come last, so that they are drawn on top.
    const rank = (/** @type {Chain} */ chain) => Number(looks[chain.species].predator);
    const chains = [...world.chains.values()].sort((a, b) => rank(a) - rank(b));
    const count = chains.reduce((sum, chain) => sum + chain.count, 0);
    if (count > this.ids.length || this.ids.length > 4 * Math.max(count, ROW)) {
      this.ids = new Uint32Array(Math.ceil(count / ROW) * ROW);
      this.words = new Uint32Array(this.ids.length * WORDS);
      this.floats = new Float32Array(this.words.buffer);
    }
    this.tick = world.tick;
    this.span = Math.max(1, ...chains.map((chain) => chain.span));
    this.population = chains.reduce((sum, chain) => sum + chain.count * 2 ** chain.thinning, 0);
    this.channels = [...world.chains.keys()].join();
    this.isWhole = chains.every((chain) => chain.isWhole);
    this.serial = ++lastSerial;
    this.count = 0;
    this.owned.clear();
    this.#stretches = chains.map((chain) => this.#append(chain, looks[chain.species]));
    return this;
  }

  /**
   * The index of a boid, or -1.
   * @param {number} id
   */
  find(id) {
    let low = 0;
    for (const end of this.#stretches) {
      for (let high = end; low < high; ) {
        const middle = (low + high) >>> 1;
        if (this.ids[middle] === id) return middle;
        if (this.ids[middle] < id) low = middle + 1;
        else high = middle;
      }
      low = end;
    }
    return -1;
  }

  /**
   * The indexes of the boids that a snapshot of the same channels lacks.
   * @param {Snapshot} other
   */
  missingFrom(other) {
    const missing = [];
    let index = 0;
    for (const [nth, end] of this.#stretches.entries()) {
      const otherEnd = other.#stretches[nth];
      for (let at = other.#stretches[nth - 1] ?? 0; index < end; index++) {
        while (at < otherEnd && other.ids[at] < this.ids[index]) at++;
        if (at >= otherEnd || other.ids[at] !== this.ids[index]) missing.push(index);
      }
    }
    return missing;
  }

  /**
   * @param {Chain} chain
   * @param {Look} look
   */
  #append(chain, look) {
    const { colors, styles, size, trail, traits, sizeTrait, sizes, colorAt } = look;
    const { floats, words } = this;
    const { count, x, y, motionX, motionY, heading, lastHeading } = chain;
    const unit = 1 / chain.scale;
    const pace = unit / chain.span;
    const levels = levelsOf(chain, look);
    for (let i = 0, at = this.count * WORDS; i < count; i++, at += WORDS) {
      floats[at + X] = (x[i] + 0.5) * unit;
      floats[at + Y] = (y[i] + 0.5) * unit;
      floats[at + VX] = motionX[i] * pace;
      floats[at + VY] = motionY[i] * pace;
      floats[at + SIZE] = size;
      floats[at + TRAIL_TICKS] = trail;
      words[at + COLOR] = colorAt ? colorAt(floats[at + X], floats[at + Y]) : colors[levels[i]];
      words[at + POSE] = heading[i] | (lastHeading[i] << 8) | (styles[levels[i]] << 16);
    }
    for (let i = 0; sizeTrait >= 0 && i < count; i++) {
      floats[(this.count + i) * WORDS + SIZE] = traitValue(traits[sizeTrait], chain.traits[sizeTrait][i]);
    }
    for (let i = 0; sizes && i < count; i++) floats[(this.count + i) * WORDS + SIZE] = sizes[chain.variables[i]];
    if (chain.owner) this.#dressOwned(chain.owner.subarray(0, count), look);
    this.ids.set(chain.id.subarray(0, count), this.count);
    this.count += count;
    return this.count;
  }

  /**
   * @param {Uint32Array} owners of the boids that are being appended
   * @param {Look} look
   */
  #dressOwned(owners, { ownedStyle }) {
    const { words, owned } = this;
    for (let i = 0, index = this.count; i < owners.length; i++, index++) {
      const owner = owners[i];
      if (owner === 0) continue;
      if (!owned.has(owner)) owned.set(owner, []);
      owned.get(owner)?.push(index);
      if (!ownedStyle) continue;
      words[index * WORDS + COLOR] = ownedColor(owner);
      words[index * WORDS + POSE] = (words[index * WORDS + POSE] & 0xffff) | (ownedStyle(owner) << 16);
    }
  }
}

let levelScratch = new Uint8ClampedArray(0);

/**
 * Each boid's place in its species' tables of colors and styles.
 * @param {Chain} chain
 * @param {Look} look
 */
function levelsOf({ count, id, hunger, heading, rule, traits, variables }, { color, colorTrait }) {
  if (color === "variable") return variables;
  if (!["energy", "trait", "rainbow"].includes(color)) return color === "rule" ? rule : heading;
  if (levelScratch.length < count) levelScratch = new Uint8ClampedArray(id.length);
  if (color === "energy") for (let i = 0; i < count; i++) levelScratch[i] = hunger[i] * HUNGER_STEP;
  else if (color === "trait")
    for (let i = 0; i < count; i++) levelScratch[i] = traits[colorTrait][i] >> (TRAIT_BITS - 8);
  else for (let i = 0; i < count; i++) levelScratch[i] = Math.imul(id[i], GOLDEN_STEP) >>> 24;
  return levelScratch;
}
