// The boids of one channel, kept in typed columns so that decoding allocates nothing per boid.

import { FrameError, Scratch, unzigzag } from "./bits.js";

/** @import { Reader } from "./bits.js" */

/** The most grid cells along a side, or in a motion. */
export const LARGEST = 1 << 22;
/** Hunger travels as a multiple of this. */
export const HUNGER_STEP = 4;
/** A trait travels as a level of this many bits, from the low end of its range to the high end. */
export const TRAIT_BITS = 12;

const indexScratch = new Scratch();
const valueScratch = new Scratch();

export class Chain {
  count = 0;
  /** Rising. */
  id = new Uint32Array(0);
  /** Grid cells. */
  x = new Int32Array(0);
  y = new Int32Array(0);
  /** Grid cells moved in the last `span` ticks. */
  motionX = new Int32Array(0);
  motionY = new Int32Array(0);
  hunger = new Int32Array(0);
  /** 256ths of a turn, now and one frame ago. */
  heading = new Uint8Array(0);
  lastHeading = new Uint8Array(0);
  /** 0 for none, or 1 plus its index in the legend. */
  rule = new Uint8Array(0);
  /** The levels of the variables by which it is drawn, in one byte. */
  variables = new Uint8Array(0);
  /** 0 for none. The column is there once any boid has had an owner. @type {Uint32Array | null} */
  owner = null;
  /** The indexes of the last section's newcomers, until another section is read. @type {Uint32Array} */
  #newcomers = new Uint32Array(0);

  /**
   * @param {object} shape
   * @param {number} shape.species its index in the legend
   * @param {number} shape.ruleCount
   * @param {number} shape.traitCount
   * @param {number} shape.variableBits
   * @param {boolean} shape.isWhole whether it holds all of its species
   * @param {number} shape.thinning it holds one boid in 2 to this power
   * @param {number} shape.scale grid cells to a world unit
   * @param {number} shape.columns grid cells across the world
   * @param {number} shape.rows
   * @param {number} shape.span
   */
  constructor({ species, ruleCount, traitCount, variableBits, isWhole, thinning, scale, columns, rows, span }) {
    this.species = species;
    this.ruleCount = ruleCount;
    /** A column of levels for each trait. */
    this.traits = Array.from({ length: traitCount }, () => new Uint16Array(0));
    this.variableBits = variableBits;
    this.isWhole = isWhole;
    this.thinning = thinning;
    this.scale = scale;
    this.columns = columns;
    this.rows = rows;
    this.span = span;
  }

  /**
   * Reads the part of a section that only a delta has.
   * @param {Reader} input
   * @param {number} ticks
   */
  readChanges(input, ticks) {
    this.#remove(input.rising(indexScratch, this.count, this.count));
    this.#move(input.column(valueScratch.take(2 * this.count)), ticks);
    const { heading, rule, hunger, count } = this;
    for (const column of [heading, rule, hunger]) {
      const indexes = input.rising(indexScratch, count, count);
      const values = input.column(valueScratch.take(indexes.length));
      if (column === rule) for (let i = 0; i < indexes.length; i++) rule[indexes[i]] = this.#checkedRule(values[i]);
      else for (let i = 0; i < indexes.length; i++) column[indexes[i]] += unzigzag(values[i]);
    }
    if (ticks > 0) this.span = ticks;
  }

  /** @param {Reader} input */
  readNewcomers(input) {
    // Each takes a byte for its heading, which bounds what a corrupt count can make us allocate.
    const places = this.#admit(input.rising(indexScratch, input.bytesLeft, 2 ** 32));
    this.#newcomers = places;
    const count = places.length;
    if (count === 0) return;
    const next = () => input.column(valueScratch.take(count));
    for (let i = 0; i < count; i++) this.heading[places[i]] = this.lastHeading[places[i]] = input.bits(8);
    if (this.owner) for (const place of places) this.owner[place] = 0;
    for (const place of places) this.variables[place] = 0;
    scatter(next(), places, this.x, this.columns - 1, false);
    scatter(next(), places, this.y, this.rows - 1, false);
    scatter(next(), places, this.motionX, 2 * LARGEST, true);
    scatter(next(), places, this.motionY, 2 * LARGEST, true);
    scatter(next(), places, this.rule, this.ruleCount, false);
    scatter(next(), places, this.hunger, 2 ** 32, true);
  }

  /**
   * Reads the section that follows this chain's own.
   * @param {Reader} input
   */
  readTraits(input) {
    for (const place of this.#newcomers) for (const levels of this.traits) levels[place] = input.bits(TRAIT_BITS);
  }

  /** @param {Reader} input */
  readOwners(input) {
    const indexes = input.rising(indexScratch, this.count, this.count);
    const owners = input.column(valueScratch.take(indexes.length));
    this.owner ??= new Uint32Array(this.id.length);
    for (let i = 0; i < indexes.length; i++) this.owner[indexes[i]] = owners[i];
  }

  /** @param {Reader} input */
  readVariables(input) {
    const { count, variables, variableBits } = this;
    if (input.bits(1) === 1) for (let i = 0; i < count; i++) variables[i] = input.bits(variableBits);
    else for (const index of input.rising(indexScratch, count, count)) variables[index] = input.bits(variableBits);
  }

  /** @param {number} rule */
  #checkedRule(rule) {
    if (rule > this.ruleCount) throw new FrameError("a boid is out of range");
    return rule;
  }

  /** @param {Uint32Array} indexes rising */
  #remove(indexes) {
    for (let gone = 0; gone < indexes.length; gone++) {
      const end = gone + 1 < indexes.length ? indexes[gone + 1] : this.count;
      this.#shift(indexes[gone] + 1, end, -gone - 1);
    }
    this.count -= indexes.length;
  }

  /**
   * Makes a gap for each id, in id order.
   * @param {Uint32Array} ids rising; each is replaced by the index of its gap
   */
  #admit(ids) {
    this.#reserve(this.count + ids.length);
    let end = this.count;
    for (let i = ids.length - 1; i >= 0; i--) {
      let start = end;
      while (start > 0 && this.id[start - 1] > ids[i]) start--;
      if (start > 0 && this.id[start - 1] === ids[i]) throw new FrameError("a boid comes twice");
      this.#shift(start, end, i + 1);
      this.id[start + i] = ids[i];
      ids[i] = start + i;
      end = start;
    }
    this.count += ids.length;
    return ids;
  }

  /**
   * Moves the boids from `start` to `end` by `by` places.
   * @param {number} start
   * @param {number} end
   * @param {number} by
   */
  #shift(start, end, by) {
    if (start === end) return;
    const to = start + by;
    this.id.copyWithin(to, start, end);
    this.x.copyWithin(to, start, end);
    this.y.copyWithin(to, start, end);
    this.motionX.copyWithin(to, start, end);
    this.motionY.copyWithin(to, start, end);
    this.hunger.copyWithin(to, start, end);
    this.heading.copyWithin(to, start, end);
    this.lastHeading.copyWithin(to, start, end);
    this.rule.copyWithin(to, start, end);
    this.variables.copyWithin(to, start, end);
    this.owner?.copyWithin(to, start, end);
    for (const levels of this.traits) levels.copyWithin(to, start, end);
  }

  /** @param {number} count */
  #reserve(count) {
    if (count <= this.id.length) return;
    const room = Math.ceil(count * 1.25);
    /** @type {<T extends Uint32Array | Int32Array | Uint16Array | Uint8Array>(old: T, larger: T) => T} */
    const carry = (old, larger) => {
      larger.set(old);
      return larger;
    };
    this.id = carry(this.id, new Uint32Array(room));
    this.x = carry(this.x, new Int32Array(room));
    this.y = carry(this.y, new Int32Array(room));
    this.motionX = carry(this.motionX, new Int32Array(room));
    this.motionY = carry(this.motionY, new Int32Array(room));
    this.hunger = carry(this.hunger, new Int32Array(room));
    this.heading = carry(this.heading, new Uint8Array(room));
    this.lastHeading = carry(this.lastHeading, new Uint8Array(room));
    this.rule = carry(this.rule, new Uint8Array(room));
    this.variables = carry(this.variables, new Uint8Array(room));
    this.owner &&= carry(this.owner, new Uint32Array(room));
    this.traits = this.traits.map((levels) => carry(levels, new Uint16Array(room)));
  }

  /**
   * @param {Uint32Array} residuals
   * @param {number} ticks
   */
  #move(residuals, ticks) {
    const { count, span, columns, rows, x, y, motionX, motionY, heading } = this;
    if (ticks > 0) this.lastHeading.set(heading);
    for (let i = 0; i < count; i++) {
      const across = predict(motionX[i], ticks, span) + unzigzag(residuals[2 * i]);
      const down = predict(motionY[i], ticks, span) + unzigzag(residuals[2 * i + 1]);
      if (Math.abs(across) > LARGEST || Math.abs(down) > LARGEST) throw new FrameError("a boid is out of range");
      x[i] = wrap(x[i] + across, columns);
      y[i] = wrap(y[i] + down, rows);
      if (ticks === 0) continue;
      motionX[i] = across;
      motionY[i] = down;
      if (across * across + down * down >= 16) heading[i] = headingOf(across, down);
    }
  }
}

/**
 * Puts each value in its place in a column.
 * @param {Uint32Array} values
 * @param {Uint32Array} places
 * @param {Int32Array | Uint8Array} column
 * @param {number} most
 * @param {boolean} signed whether they are zigzags
 */
function scatter(values, places, column, most, signed) {
  for (let i = 0; i < values.length; i++) {
    if (values[i] > most) throw new FrameError("a boid is out of range");
    column[places[i]] = signed ? unzigzag(values[i]) : values[i];
  }
}

/** @type {(motion: number, ticks: number, span: number) => number} */
const predict = (motion, ticks, span) =>
  ticks === span ? motion : Math.floor((2 * motion * ticks + span) / (2 * span));

/** @type {(cell: number, side: number) => number} */
const wrap = (cell, side) => (cell >= 0 && cell < side ? cell : ((cell % side) + side) % side);

/**
 * The protocol's whole-number arc tangent, in 256ths of a turn. Every product stays under 2^53, so it is exact.
 * @param {number} x
 * @param {number} y
 */
function exactHeading(x, y) {
  const low = Math.min(Math.abs(x), Math.abs(y));
  const high = Math.max(Math.abs(x), Math.abs(y));
  let angle = Math.floor((2 * low * (43 * high - 11 * low) + high * high) / (2 * high * high));
  if (Math.abs(y) > Math.abs(x)) angle = 64 - angle;
  if (x < 0) angle = 128 - angle;
  return y < 0 ? (256 - angle) & 255 : angle;
}

/** A crowd's motions are nearly all under 32 cells, and a table spares each a division and three branches. */
const NEAR_HEADINGS = Uint8Array.from({ length: 64 * 64 }, (_, at) => exactHeading((at & 63) - 32, (at >> 6) - 32));

/** @type {(x: number, y: number) => number} */
const headingOf = (x, y) =>
  ((x + 32) | (y + 32)) >>> 6 === 0 ? NEAR_HEADINGS[((y + 32) << 6) | (x + 32)] : exactHeading(x, y);
