// Follows a stream of binary frames. Its twin is protocol/src/frame/decode.rs, and both pass the same golden frames.

import { FrameError, PADDING, Reader } from "./bits.js";
import { Chain, LARGEST, TRAIT_BITS } from "./chain.js";
import { readField } from "./field.js";
import { readGrass } from "./grass.js";

/** @import { SeenField } from "./field.js" */
/** @import { Grass } from "./grass.js" */

/**
 * @typedef {{ name: string, low: number, high: number }} TraitName
 * @typedef {TraitName & { top: number, shift: number, bits: number }} VariableName `top` is the level of `high`
 * @typedef {{ name: string, feeds: boolean, rules: string[], traits: TraitName[], variables: VariableName[] }} SpeciesNames
 * @typedef {{ run: number, width: number, height: number, wrap: boolean, species: SpeciesNames[] }} Legend
 * @typedef {{ x: number, y: number, size: number }} Prop a food with its amount, or an obstacle with its radius
 * @typedef {{ x: number, y: number }[]} Wall its points
 */

const FORMAT = 1;
const LEGEND = 1;
const FOOD = 2;
const OBSTACLES = 3;
const BOIDS = 4;
const TRAIT_NAMES = 5;
const TRAITS = 6;
const GRASS = 7;
const WALLS = 8;
const OWNERS = 9;
const VARIABLE_NAMES = 10;
const VARIABLES = 11;
const FIELD = 12;
const MOST_FIELDS = 8;
const MOST_TRAITS = 8;
const MOST_VARIABLES = 2;
const MOST_CHANNELS = 1024;
const U32_MAX = 2 ** 32 - 1;

/** @param {Uint8Array} bytes */
export function checksum(bytes) {
  let hash = 0x811c9dc5 | 0;
  for (let i = 0; i < bytes.length; i++) hash = Math.imul(hash ^ bytes[i], 0x01000193);
  return hash >>> 0;
}

/** @type {(name: TraitName, level: number) => number} */
export const traitValue = ({ low, high }, level) => low + ((high - low) * level) / (2 ** TRAIT_BITS - 1);

/**
 * The value of one of the variables in a boid's byte.
 * @type {(name: VariableName, byte: number) => number}
 */
export const variableValue = ({ low, high, top, shift, bits }, byte) =>
  low + ((high - low) * Math.min((byte >> shift) & ((1 << bits) - 1), top)) / Math.max(top, 1);

/** @param {VariableName[]} variables */
const bitsOf = (variables) => variables.reduce((sum, { bits }) => sum + bits, 0);

export class Decoder {
  tick = 0;
  /** @type {Legend | null} */
  legend = null;
  /** @type {Map<number, Prop>} */
  food = new Map();
  /** @type {Map<number, Prop>} */
  obstacles = new Map();
  /** @type {Map<number, Wall>} */
  walls = new Map();
  /** @type {Grass | null} */
  grass = null;
  /** Those that are drawn, by name. @type {Map<string, SeenField>} */
  fields = new Map();
  /** Whether the last frame changed food, obstacles or walls. */
  propsChanged = false;
  /** @type {Map<string, Chain>} */
  chains = new Map();
  #padded = new Uint8Array(0);

  /**
   * Takes in the next frame. After a `FrameError` it holds nothing, until a keyframe comes.
   * @param {Uint8Array} frame
   */
  read(frame) {
    try {
      this.#readSections(this.#open(frame));
    } catch (error) {
      this.#start(null);
      throw error;
    }
  }

  /** @param {Uint8Array} frame */
  #open(frame) {
    const length = frame.length - 4;
    if (length < 0) throw new FrameError("it ends too soon");
    if (this.#padded.length < frame.length + PADDING) this.#padded = new Uint8Array(2 * frame.length + PADDING);
    this.#padded.set(frame);
    const data = new DataView(this.#padded.buffer);
    if (checksum(frame.subarray(0, length)) !== data.getUint32(length, true)) {
      throw new FrameError("its checksum does not match");
    }
    return new Reader(data, 0, length);
  }

  /** @param {Legend | null} legend */
  #start(legend) {
    this.legend = legend;
    this.food.clear();
    this.obstacles.clear();
    this.walls.clear();
    this.grass = null;
    this.fields.clear();
    this.chains.clear();
    this.propsChanged = true;
  }

  /** @param {Reader} input */
  #readSections(input) {
    if (input.bits(8) !== FORMAT) throw new FrameError("its format is unknown");
    this.tick = input.varint();
    this.propsChanged = false;
    const known = this.chains;
    let knownGrass = this.grass;
    const knownFields = this.fields;
    this.fields = new Map();
    this.chains = new Map();
    this.grass = null;
    // The kind of the section before, and the chain of the latest section of boids.
    let previous = 0;
    let chain = /** @type {Chain | null} */ (null);
    while (input.bytesLeft > 0) {
      const kind = input.bits(8);
      const section = input.block();
      if (kind === LEGEND) {
        this.#start(readLegend(section));
        known.clear();
        knownGrass = null;
        knownFields.clear();
      } else if (kind === FOOD || kind === OBSTACLES) {
        readChanges(section, kind === FOOD ? this.food : this.obstacles, readProp);
        this.propsChanged = true;
      } else if (kind === WALLS) {
        readChanges(section, this.walls, readPoints);
        this.propsChanged = true;
      } else if (kind === GRASS) {
        if (this.grass) throw new FrameError("it has too many sections");
        this.grass = readGrass(section, knownGrass);
      } else if (kind === FIELD) {
        const [name, field] = readField(section, knownFields);
        if (this.fields.has(name) || this.fields.size === MOST_FIELDS) throw new FrameError("it has too many sections");
        this.fields.set(name, field);
      } else if (kind === BOIDS) {
        chain = this.#readBoids(section, known);
      } else if (kind === TRAIT_NAMES && this.legend && previous === LEGEND) {
        readTraitNames(section, this.legend);
      } else if (kind === TRAITS && previous === BOIDS) {
        chain?.readTraits(section);
      } else if (kind === OWNERS && (previous === BOIDS || previous === TRAITS)) {
        chain?.readOwners(section);
      } else if (kind === VARIABLE_NAMES && this.legend && (previous === LEGEND || previous === TRAIT_NAMES)) {
        readVariableNames(section, this.legend);
      } else if (kind === VARIABLES && [BOIDS, TRAITS, OWNERS].includes(previous)) {
        chain?.readVariables(section);
      } else if ([TRAIT_NAMES, TRAITS, OWNERS, VARIABLE_NAMES, VARIABLES].includes(kind)) {
        throw new FrameError("a section is out of place");
      }
      previous = kind;
    }
    if (!this.legend) throw new FrameError("a delta has no keyframe before it");
  }

  /**
   * @param {Reader} input
   * @param {Map<string, Chain>} known the chains of the last frame
   */
  #readBoids(input, known) {
    const isKeyframe = (input.bits(8) & 1) === 1;
    const species = input.bits(8);
    const part = input.varint(U32_MAX);
    const thinning = input.bits(8);
    const fineness = input.bits(8);
    const ticks = input.bits(8);
    const names = this.legend?.species[species];
    if (!this.legend || !names) throw new FrameError("a species is unknown");
    const scale = 2 ** fineness;
    const columns = Math.ceil(this.legend.width * scale);
    const rows = Math.ceil(this.legend.height * scale);
    if (fineness > 20 || (isKeyframe && ticks === 0) || Math.max(columns, rows) > LARGEST) {
      throw new FrameError("a grid is out of range");
    }
    const channel = `${species} ${part} ${thinning}`;
    if (this.chains.has(channel) || this.chains.size === MOST_CHANNELS)
      throw new FrameError("it has too many sections");
    const counts = {
      ruleCount: names.rules.length,
      traitCount: names.traits.length,
      variableBits: bitsOf(names.variables),
    };
    const isWhole = part === 0 && thinning === 0;
    const chain = isKeyframe
      ? new Chain({ species, ...counts, isWhole, thinning, scale, columns, rows, span: ticks })
      : known.get(channel);
    if (chain?.scale !== scale) throw new FrameError("a delta has no keyframe before it");
    if (!isKeyframe) chain.readChanges(input, ticks);
    chain.readNewcomers(input);
    this.chains.set(channel, chain);
    return chain;
  }
}

/**
 * @param {Reader} input
 * @returns {Legend}
 */
function readLegend(input) {
  const run = input.varint(U32_MAX);
  const width = input.float();
  const height = input.float();
  const flags = input.bits(8);
  if (width <= 0 || height <= 0) throw new FrameError("the world has no size");
  const species = Array.from({ length: input.varint(255) }, () => ({
    name: input.text(),
    feeds: (input.bits(8) & 1) === 1,
    rules: Array.from({ length: input.varint(255) }, () => input.text()),
    traits: [],
    variables: [],
  }));
  return { run, width, height, wrap: (flags & 1) === 1, species };
}

/** @type {(input: Reader, legend: Legend) => void} */
function readTraitNames(input, { species }) {
  for (const { traits } of species) {
    for (let left = input.varint(MOST_TRAITS); left > 0; left--) {
      traits.push({ name: input.text(), low: input.float(), high: input.float() });
    }
  }
}

/** @type {(input: Reader, legend: Legend) => void} */
function readVariableNames(input, { species }) {
  for (const { variables } of species) {
    for (let left = input.varint(MOST_VARIABLES); left > 0; left--) {
      const [name, low, high, top] = [input.text(), input.float(), input.float(), input.bits(8)];
      variables.push({ name, low, high, top, shift: bitsOf(variables), bits: 32 - Math.clz32(top) });
    }
    if (bitsOf(variables) > 8) throw new FrameError("a boid's variables take over a byte");
  }
}

/**
 * @template Thing
 * @param {Reader} input
 * @param {Map<number, Thing>} things
 * @param {(input: Reader) => Thing} read
 */
function readChanges(input, things, read) {
  if (input.bits(8) & 1) things.clear();
  for (let removed = input.varint(); removed > 0; removed--) things.delete(input.varint(U32_MAX));
  for (let changed = input.varint(); changed > 0; changed--) things.set(input.varint(U32_MAX), read(input));
}

/** @type {(input: Reader) => Prop} */
const readProp = (input) => ({ x: input.float(), y: input.float(), size: input.float() });

/** @type {(input: Reader) => Wall} */
const readPoints = (input) =>
  Array.from({ length: input.varint(input.bytesLeft >>> 3) }, () => ({ x: input.float(), y: input.float() }));
