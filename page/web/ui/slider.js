// A slider with a number box, for a value that other people may be changing too.

import { Throttle } from "../net/pacing.js";
import { h, uniqueId } from "./dom.js";
import { FaultLine } from "./fault-line.js";
import { RangeInput } from "./range.js";

/** The slider follows the stream again once that shows its last change, or this long after the change was answered. */
const SETTLE_MS = 3000;

/**
 * @typedef {object} SliderOptions
 * @property {string} label
 * @property {string} [context] what tells it from others with the same label, for a screen reader
 * @property {string} [unit]
 * @property {string} [help]
 * @property {string} [unset] what no value means; with it, emptying the box sends null
 * @property {number[]} span the slider's ends. The box takes any number
 * @property {boolean} [whole]
 * @property {() => boolean} [repeats] whether a thumb at rest must send its value again, to count as one drag
 * @property {() => number | null | undefined} read
 * @property {(value: number | null) => Promise<unknown>} write
 */

/**
 * A round step that gives 100 to 1,000 positions.
 * @param {number} length
 */
const stepFor = (length) => 10 ** Math.floor(Math.log10(length / 100 || 1));

/** @param {SliderOptions} options */
export function slider({ label, context, unit, help, unset, span, whole, repeats, read, write }) {
  const id = uniqueId();
  const name = context ? `${label}, ${context}` : label;
  const range = new RangeInput(
    { id, "aria-label": name, "aria-description": help, "data-key": name },
    { moved: send, released: () => throttle.settled().then(update) },
  );
  const box = h("input", {
    type: "number",
    step: whole ? 1 : "any",
    placeholder: unset,
    "aria-label": `${name}, exactly`,
  });
  const fault = new FaultLine();
  const caption = h("label", { for: id, title: help }, label, unit && h("small", {}, unit));
  const element = h("div", { class: "slider" }, caption, range.element, box, fault.element);

  let isTyping = false;
  let settling = 0;
  let lastRead = read() ?? null;
  /** The value that the stream is about to show. @type {number | null} */
  let awaited = null;
  const throttle = new Throttle(write, (refusal) => {
    awaited = read() ?? null;
    fault.refused(refusal);
  });

  /** @param {number | null} value */
  function show(value) {
    if (!isTyping) box.value = value === null ? "" : String(value);
    range.show(value ?? span[1]);
  }

  function update() {
    const value = read() ?? null;
    // What was wrong with a value says nothing about the one that has taken its place.
    if (value !== lastRead) fault.clear();
    lastRead = value;
    if (range.isHeld || throttle.busy || (settling && value !== awaited)) return;
    clearTimeout(settling);
    settling = 0;
    // A weight of 0.005 would have no place on a slider from 0 to 10, so a tiny value gets a shorter scale.
    const isTiny = !whole && span[0] === 0 && !!value && value > 0 && value < stepFor(span[1]);
    const [low, high] = isTiny ? [0, 10 ** Math.ceil(Math.log10(value * 4))] : span;
    if (!range.input.max || document.activeElement !== range.input) {
      Object.assign(range.input, { min: low, max: high, step: whole ? 1 : stepFor(high - low) });
    }
    show(value);
  }

  /** @param {number | null} value */
  async function send(value) {
    fault.clear();
    show(value);
    awaited = value;
    throttle.hold(value, () => range.isHeld && Boolean(repeats?.()));
    await throttle.settled();
    clearTimeout(settling);
    settling = setTimeout(() => {
      settling = 0;
      update();
    }, SETTLE_MS);
    update();
  }

  box.addEventListener("input", () => {
    isTyping = true;
  });
  box.addEventListener("change", () => {
    isTyping = false;
    if (box.value !== "") send(box.valueAsNumber);
    else if (unset) send(null);
    else update();
  });
  box.addEventListener("blur", () => {
    isTyping = false;
    update();
  });

  update();
  return { element, update };
}
