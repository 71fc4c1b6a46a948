// A track with a thumb. A finger moves it only by a sideways drag or a tap, so that scrolling past it changes nothing.
//
// A browser's own range jumps to a finger as it lands, or on an iPhone answers only at the thumb. So the input is left
// to the keyboard and to screen readers, and a wrapper takes the pointer.

import { press } from "./presses.js";
import { component, h } from "./view.js";

/** @import { Life, Props } from "./view.js" */

/** The thumb's width in controls.css, in pixels. */
const THUMB = 20;
/** Pixels that a finger moves before its direction is judged. */
const SLOP = 8;

/**
 * @typedef {object} RangeProps
 * @property {{ value: number, min: number, max: number, step: number } & Props} input
 * @property {(value: number) => unknown} moved
 * @property {(isHeld: boolean) => unknown} held told when a pointer takes the thumb, and when it lets go
 */

/** @type {(value: number, min: number, max: number) => number} */
const shareOf = (value, min, max) => Math.min(Math.max((value - min) / (max - min) || 0, 0), 1);

export const range = component((/** @type {Life} */ life, /** @type {RangeProps} */ props) => {
  let isHeld = false;
  /** A finger's press that has ended without a drag. Only a click makes it a tap: none follows a stopped scroll. */
  let tap = { press: -1, move: () => {} };
  const hold = (/** @type {boolean} */ holds) => {
    isHeld = holds;
    props.held(holds);
    life.redraw();
  };

  /** @param {PointerEvent} down */
  const onpointerdown = (down) => {
    const { element } = life;
    const input = /** @type {HTMLInputElement} */ (element.firstChild);
    if (down.button !== 0 || !down.isPrimary || input.matches(":disabled")) return;
    const { left, width } = input.getBoundingClientRect();
    const { min, max } = props.input;
    const start = left + THUMB / 2;
    const length = width - THUMB;
    const fromThumb = down.x - (start + shareOf(input.valueAsNumber, min, max) * length);
    // A thumb that is taken by its edge does not jump.
    const grip = Math.abs(fromThumb) <= THUMB / 2 ? fromThumb : 0;
    const moveTo = (/** @type {number} */ x) => {
      const before = input.valueAsNumber;
      input.value = String(min + ((x - grip - start) / length) * (max - min));
      if (input.valueAsNumber !== before) props.moved(input.valueAsNumber);
    };

    const ended = new AbortController();
    /** @type {(type: "pointermove" | "pointerup" | "pointercancel", listener: (event: PointerEvent) => void) => void} */
    const on = (type, listener) =>
      addEventListener(type, (event) => event.pointerId === down.pointerId && listener(event), {
        signal: ended.signal,
      });
    const end = () => {
      ended.abort();
      hold(false);
    };

    if (down.pointerType === "mouse") {
      element.setPointerCapture(down.pointerId);
      input.focus({ preventScroll: true });
      hold(true);
      moveTo(down.x);
    }
    on("pointermove", ({ x, y }) => {
      const across = Math.abs(x - down.x);
      const along = Math.abs(y - down.y);
      if (!isHeld && along >= SLOP && along >= across) return end();
      if (!isHeld && across >= SLOP) hold(true);
      if (isHeld) moveTo(x);
    });
    on("pointercancel", end);
    on("pointerup", () => {
      if (!isHeld) tap = { press: press.number, move: () => moveTo(down.x) };
      end();
    });
  };

  const wrapper = {
    class: "range",
    onpointerdown,
    onclick: () => tap.press === press.number && tap.move(),
    // It would take the focus from the input.
    onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
    // Chrome would take the end of a quick drag for a fling, and the next tap for stopping that.
    ref: (/** @type {HTMLElement} */ element) =>
      element.addEventListener("touchmove", (event) => isHeld && event.cancelable && event.preventDefault()),
  };
  const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => props.moved(target.valueAsNumber);
  return (latest) => {
    props = latest;
    const { value, min, max } = props.input;
    return h(
      "div",
      wrapper,
      h("input", { type: "range", ...props.input, style: { "--share": shareOf(value, min, max) }, oninput }),
    );
  };
});
