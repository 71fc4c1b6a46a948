// A slider with a number box, for a value that other people may be changing too.

import { Throttle } from "../net/pacing.js";
import { h, setText, uniqueId } from "./dom.js";

/** @import { Refusal } from "../net/api.js" */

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
 * @property {() => number | null | undefined} read
 * @property {(value: number | null) => Promise<unknown>} write
 */

/**
 * A round step that gives 100 to 1,000 positions.
 * @param {number} length
 */
const stepFor = (length) => 10 ** Math.floor(Math.log10(length / 100 || 1));

/**
 * Colors a range's track up to its thumb.
 * @param {HTMLInputElement} range
 */
export function fillTrack(range) {
  const share = (range.valueAsNumber - Number(range.min)) / (Number(range.max) - Number(range.min));
  range.style.setProperty("--share", String(share || 0));
}

/** @param {SliderOptions} options */
export function slider({ label, context, unit, help, unset, span, whole, read, write }) {
  const id = uniqueId();
  const name = context ? `${label}, ${context}` : label;
  const range = h("input", { type: "range", id, "aria-label": name, "aria-description": help, "data-key": name });
  const box = h("input", {
    type: "number",
    step: whole ? 1 : "any",
    placeholder: unset,
    "aria-label": `${name}, exactly`,
  });
  const fault = h("p", { class: "fault", role: "alert" });
  const caption = h("label", { for: id, title: help }, label, unit && h("small", {}, unit));
  const element = h("div", { class: "slider" }, caption, box, range, fault);

  let isPressed = false;
  let isTyping = false;
  let settling = 0;
  /** The value that the stream is about to show. @type {number | null} */
  let awaited = null;
  const throttle = new Throttle(write, (/** @type {Refusal} */ refusal) => {
    awaited = read() ?? null;
    setText(fault, refusal.faults[0]?.message ?? refusal.message);
    setTimeout(() => setText(fault, ""), Math.max(6000, refusal.retryAfter * 1000));
  });

  /** @param {number | null} value */
  function show(value) {
    if (!isTyping) box.value = value === null ? "" : String(value);
    range.value = String(value ?? span[1]);
    fillTrack(range);
  }

  function update() {
    const value = read() ?? null;
    if (isPressed || throttle.busy || (settling && value !== awaited)) return;
    clearTimeout(settling);
    settling = 0;
    // A weight of 0.005 would have no place on a slider from 0 to 10, so a tiny value gets a shorter scale.
    const isTiny = !whole && span[0] === 0 && !!value && value > 0 && value < stepFor(span[1]);
    const [low, high] = isTiny ? [0, 10 ** Math.ceil(Math.log10(value * 4))] : span;
    if (!range.max || document.activeElement !== range) {
      Object.assign(range, { min: low, max: high, step: whole ? 1 : stepFor(high - low) });
    }
    show(value);
  }

  /** @param {number | null} value */
  async function send(value) {
    setText(fault, "");
    show(value);
    awaited = value;
    throttle.push(value);
    await throttle.settled();
    clearTimeout(settling);
    settling = setTimeout(() => {
      settling = 0;
      update();
    }, SETTLE_MS);
    update();
  }

  range.addEventListener("input", () => send(range.valueAsNumber));
  range.addEventListener("pointerdown", () => {
    isPressed = true;
    const released = new AbortController();
    const release = () => {
      released.abort();
      isPressed = false;
      update();
    };
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, { signal: released.signal });
  });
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
