// The primitives of a binary frame, as docs/protocol.md states them.

/** A quotient this large is followed by the whole number in 32 bits. */
const ESCAPE = 16;
/** The Rice parameter that stands for a column of zeros. */
const ALL_ZERO = 31;
/** Bits that one unaligned 32-bit load always yields. */
const PEEKED = 25;
/** Spare bytes that the buffer must have after the frame, so that a load near the end needs no check. */
export const PADDING = 16;

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const floatBits = new DataView(new ArrayBuffer(4));

/** A frame is cut off, corrupt or out of range. */
export class FrameError extends Error {}

/** @param {number} value */
export const unzigzag = (value) => (value >>> 1) ^ -(value & 1);

/** Room for one column at a time, reused from frame to frame. */
export class Scratch {
  #values = new Uint32Array(0);

  /** @param {number} count */
  take(count) {
    if (count > this.#values.length) this.#values = new Uint32Array(Math.ceil(count * 1.25));
    return this.#values.subarray(0, count);
  }
}

export class Reader {
  /**
   * @param {DataView} data with `PADDING` bytes to spare
   * @param {number} start in bytes
   * @param {number} end in bytes
   */
  constructor(data, start, end) {
    this.data = data;
    this.at = start * 8;
    this.end = end * 8;
  }

  get bytesLeft() {
    return (this.end - this.at) >>> 3;
  }

  /**
   * @param {number} count 32 at most
   * @returns {number}
   */
  bits(count) {
    if (count > PEEKED) return (this.bits(16) | (this.bits(count - 16) << 16)) >>> 0;
    if (this.at + count > this.end) throw new FrameError("it ends too soon");
    const word = this.data.getUint32(this.at >>> 3, true) >>> (this.at & 7);
    this.at += count;
    return word & ((1 << count) - 1);
  }

  varint(most = Number.MAX_SAFE_INTEGER) {
    let value = 0;
    for (let group = 0; group < 8; group++) {
      const byte = this.bits(8);
      value += (byte & 0x7f) * 128 ** group;
      if (value > most) throw new FrameError("a count is too large");
      if (byte < 0x80) return value;
    }
    throw new FrameError("a number is too long");
  }

  float() {
    floatBits.setUint32(0, this.bits(32));
    const value = floatBits.getFloat32(0);
    if (!Number.isFinite(value)) throw new FrameError("a float is not finite");
    return value;
  }

  /** A length, and a reader of that many bytes. */
  block() {
    const length = this.varint();
    if (length > this.bytesLeft) throw new FrameError("it ends too soon");
    const start = this.at >>> 3;
    this.at += length * 8;
    return new Reader(this.data, start, start + length);
  }

  text() {
    const { at, bytesLeft } = this.block();
    if (bytesLeft > 256) throw new FrameError("a name is too long");
    try {
      return utf8.decode(new Uint8Array(this.data.buffer, at >>> 3, bytesLeft));
    } catch {
      throw new FrameError("a name is not UTF-8");
    }
  }

  /**
   * Fills `values` with Rice-coded numbers. Most of a frame's decoding time is spent here.
   * @param {Uint32Array} values
   */
  column(values) {
    const k = values.length === 0 ? ALL_ZERO : this.bits(5);
    if (k === ALL_ZERO) return values.fill(0);
    const { data, end } = this;
    const mask = (1 << k) - 1;
    let at = this.at;
    for (let i = 0; i < values.length; i++) {
      const word = (data.getInt32(at >>> 3, true) >> (at & 7)) | 0;
      const stopped = word | (1 << ESCAPE);
      const quotient = 31 - Math.clz32(stopped & -stopped);
      if (quotient < ESCAPE && quotient + k < PEEKED) {
        values[i] = (quotient << k) | ((word >> (quotient + 1)) & mask);
        at += quotient + 1 + k;
      } else {
        this.at = at + Math.min(quotient + 1, ESCAPE);
        values[i] = quotient < ESCAPE ? (quotient << k) | this.bits(k) : this.bits(32);
        at = this.at;
      }
      if (at > end) throw new FrameError("it ends too soon");
    }
    this.at = at;
    return values;
  }

  /**
   * At most `most` rising numbers, all under `end`.
   * @param {Scratch} scratch
   * @param {number} most
   * @param {number} end
   */
  rising(scratch, most, end) {
    const values = this.column(scratch.take(this.varint(most)));
    let next = 0;
    for (let i = 0; i < values.length; i++) {
      next += values[i] + 1;
      values[i] = next - 1;
    }
    if (next > end) throw new FrameError("an index is out of range");
    return values;
  }
}
