// A track with a thumb. A finger moves it only by a sideways drag or a tap, so that scrolling past it changes nothing.
//
// A browser's own range jumps to a finger as it lands, or on an iPhone answers only at the thumb. So the input is left
// to the keyboard and to screen readers, and a wrapper takes the pointer.

import { h } from "./dom.js";
import { press } from "./presses.js";

/** @import { Attributes } from "./dom.js" */

/** The thumb's width in base.css, in pixels. */
const THUMB = 20;
/** Pixels that a finger moves before its direction is judged. */
const SLOP = 8;

export class RangeInput {
  /** Whether a pointer is dragging the thumb. */
  isHeld = false;

  /**
   * @param {Attributes} attributes the input's
   * @param {{ moved: (value: number) => unknown, released: () => unknown }} listener
   */
  constructor(attributes, listener) {
    this.listener = listener;
    this.input = h("input", { type: "range", ...attributes });
    this.element = h("div", { class: "range" }, this.input);
    this.input.addEventListener("input", () => listener.moved(this.input.valueAsNumber));
    this.element.addEventListener("pointerdown", (event) => this.#pressed(event));
    // It would take the focus from the input.
    this.element.addEventListener("mousedown", (event) => event.preventDefault());
    // Chrome would take the end of a quick drag for a fling, and the next tap for stopping that.
    this.element.addEventListener("touchmove", (event) => this.isHeld && event.cancelable && event.preventDefault());
  }

  /** @param {number} value */
  show(value) {
    this.input.value = String(value);
    this.input.style.setProperty("--share", String(this.#share));
  }

  /** How far along the thumb is, 0 to 1. */
  get #share() {
    const { valueAsNumber, min, max } = this.input;
    return (valueAsNumber - Number(min)) / (Number(max) - Number(min)) || 0;
  }

  /** @param {PointerEvent} down */
  #pressed(down) {
    const { input, element } = this;
    if (down.button !== 0 || !down.isPrimary || input.matches(":disabled")) return;
    const { left, width } = input.getBoundingClientRect();
    const start = left + THUMB / 2;
    const length = width - THUMB;
    const fromThumb = down.x - (start + this.#share * length);
    // A thumb that is taken by its edge does not jump.
    const grip = Math.abs(fromThumb) <= THUMB / 2 ? fromThumb : 0;
    const moveTo = (/** @type {number} */ x) => {
      const before = input.valueAsNumber;
      this.show(Number(input.min) + ((x - grip - start) / length) * (Number(input.max) - Number(input.min)));
      if (input.valueAsNumber !== before) this.listener.moved(input.valueAsNumber);
    };

    const ended = new AbortController();
    /** @type {(type: "pointermove" | "pointerup" | "pointercancel", listener: (event: PointerEvent) => void) => void} */
    const on = (type, listener) =>
      addEventListener(type, (event) => event.pointerId === down.pointerId && listener(event), {
        signal: ended.signal,
      });
    const end = () => {
      ended.abort();
      this.isHeld = false;
      this.listener.released();
    };

    if (down.pointerType === "mouse") {
      element.setPointerCapture(down.pointerId);
      input.focus({ preventScroll: true });
      this.isHeld = true;
      moveTo(down.x);
    }
    on("pointermove", ({ x, y }) => {
      const across = Math.abs(x - down.x);
      const along = Math.abs(y - down.y);
      if (!this.isHeld && along >= SLOP && along >= across) return end();
      this.isHeld ||= across >= SLOP;
      if (this.isHeld) moveTo(x);
    });
    on("pointercancel", end);
    on("pointerup", () => {
      // Only the click makes it a tap: none follows a touch that stopped a scroll.
      const { number } = press;
      if (!this.isHeld) element.onclick = () => press.number === number && moveTo(down.x);
      end();
    });
    // Safari sends clicks only to what was listening when the finger landed.
    element.onclick = () => {};
  }
}
