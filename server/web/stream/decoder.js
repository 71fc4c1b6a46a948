// Follows a stream of binary frames. Its twin is protocol/src/frame/decode.rs, and both pass the same golden frames.

import { FrameError, PADDING, Reader } from "./bits.js";
import { Chain, LARGEST } from "./chain.js";

/**
 * @typedef {{ name: string, feeds: boolean, rules: string[] }} SpeciesNames
 * @typedef {{ run: number, width: number, height: number, wrap: boolean, species: SpeciesNames[] }} Legend
 * @typedef {{ x: number, y: number, size: number }} Prop a food with its amount, or an obstacle with its radius
 */

const FORMAT = 1;
const [LEGEND, FOOD, OBSTACLES, BOIDS] = [1, 2, 3, 4];
const MOST_CHANNELS = 1024;
const U32_MAX = 2 ** 32 - 1;

/** @param {Uint8Array} bytes */
export function checksum(bytes) {
  let hash = 0x811c9dc5 | 0;
  for (let i = 0; i < bytes.length; i++) hash = Math.imul(hash ^ bytes[i], 0x01000193);
  return hash >>> 0;
}

export class Decoder {
  tick = 0;
  /** @type {Legend | null} */
  legend = null;
  /** @type {Map<number, Prop>} */
  food = new Map();
  /** @type {Map<number, Prop>} */
  obstacles = new Map();
  /** Whether the last frame changed food or obstacles. */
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
    this.chains.clear();
    this.propsChanged = true;
  }

  /** @param {Reader} input */
  #readSections(input) {
    if (input.bits(8) !== FORMAT) throw new FrameError("its format is unknown");
    this.tick = input.varint();
    this.propsChanged = false;
    const known = this.chains;
    this.chains = new Map();
    while (input.bytesLeft > 0) {
      const kind = input.bits(8);
      const section = input.block();
      if (kind === LEGEND) {
        this.#start(readLegend(section));
        known.clear();
      } else if (kind === FOOD || kind === OBSTACLES) {
        readProps(section, kind === FOOD ? this.food : this.obstacles);
        this.propsChanged = true;
      } else if (kind === BOIDS) {
        this.#readBoids(section, known);
      }
    }
    if (!this.legend) throw new FrameError("a delta has no keyframe before it");
  }

  /**
   * @param {Reader} input
   * @param {Map<string, Chain>} known the chains of the last frame
   */
  #readBoids(input, known) {
    const isKeyframe = (input.bits(8) & 1) === 1;
    const [species, part, thinning] = [input.bits(8), input.varint(U32_MAX), input.bits(8)];
    const [fineness, ticks] = [input.bits(8), input.bits(8)];
    const names = this.legend?.species[species];
    if (!this.legend || !names) throw new FrameError("a species is unknown");
    const scale = 2 ** fineness;
    const [columns, rows] = [Math.ceil(this.legend.width * scale), Math.ceil(this.legend.height * scale)];
    if (fineness > 20 || (isKeyframe && ticks === 0) || Math.max(columns, rows) > LARGEST) {
      throw new FrameError("a grid is out of range");
    }
    const channel = `${species} ${part} ${thinning}`;
    if (this.chains.has(channel) || this.chains.size === MOST_CHANNELS)
      throw new FrameError("it has too many sections");
    const chain = isKeyframe
      ? new Chain({ species, ruleCount: names.rules.length, thinning, scale, columns, rows, span: ticks })
      : known.get(channel);
    if (chain?.scale !== scale) throw new FrameError("a delta has no keyframe before it");
    if (!isKeyframe) chain.readChanges(input, ticks);
    chain.readNewcomers(input);
    this.chains.set(channel, chain);
  }
}

/**
 * @param {Reader} input
 * @returns {Legend}
 */
function readLegend(input) {
  const [run, width, height, flags] = [input.varint(U32_MAX), input.float(), input.float(), input.bits(8)];
  if (width <= 0 || height <= 0) throw new FrameError("the world has no size");
  const species = Array.from({ length: input.varint(255) }, () => ({
    name: input.text(),
    feeds: (input.bits(8) & 1) === 1,
    rules: Array.from({ length: input.varint(255) }, () => input.text()),
  }));
  return { run, width, height, wrap: (flags & 1) === 1, species };
}

/**
 * @param {Reader} input
 * @param {Map<number, Prop>} props
 */
function readProps(input, props) {
  if (input.bits(8) & 1) props.clear();
  for (let removed = input.varint(); removed > 0; removed--) props.delete(input.varint(U32_MAX));
  for (let changed = input.varint(); changed > 0; changed--) {
    props.set(input.varint(U32_MAX), { x: input.float(), y: input.float(), size: input.float() });
  }
}
