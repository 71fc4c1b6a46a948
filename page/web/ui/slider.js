// A slider with a number box, for a value that other people may be changing too.

import { Throttle } from "../net/pacing.js";
import { FaultLine } from "./fault-line.js";
import { range } from "./range.js";
import { t } from "./text.js";
import { component, h, uniqueId } from "./view.js";

/** @import { Children, Life } from "./view.js" */

/** The slider follows the stream again once that shows its last change, or this long after the change was answered. */
const SETTLE_MS = 3000;

/**
 * @typedef {object} SliderProps
 * @property {string} label
 * @property {string} [context] what tells it from others with the same label, for a screen reader
 * @property {string} [unit]
 * @property {string} [help]
 * @property {string} [unset] what no value means; with it, emptying the box sends null
 * @property {number[]} span the slider's ends. The box takes any number
 * @property {boolean} [whole]
 * @property {boolean} [repeats] whether a thumb at rest must send its value again, to count as one drag
 * @property {Children} [extra] goes beside the label
 * @property {number | null} value
 * @property {(value: number | null) => Promise<unknown>} write
 */

/**
 * A round step that gives 100 to 1,000 positions.
 * @param {number} length
 */
const stepFor = (length) => 10 ** Math.floor(Math.log10(length / 100 || 1));

/** @param {SliderProps} props */
function scaleOf({ value, span, whole }) {
  // A weight of 0.005 would have no place on a slider from 0 to 10, so a tiny value gets a shorter scale.
  const isTiny = !whole && span[0] === 0 && !!value && value > 0 && value < stepFor(span[1]);
  const [min, max] = isTiny ? [0, 10 ** Math.ceil(Math.log10(value * 4))] : span;
  return { min, max, step: whole ? 1 : stepFor(max - min) };
}

export const slider = component((/** @type {Life} */ life, /** @type {SliderProps} */ props) => {
  const id = uniqueId();
  const fault = new FaultLine();
  let scale = scaleOf(props);
  let isHeld = false;
  /** The box's text when typing began, which then stays as it is. @type {string | null} */
  let untyped = null;
  /** The value that the stream is about to show. @type {{ value: number | null } | null} */
  let ahead = null;
  let settling = 0;
  const throttle = new Throttle(
    (/** @type {number | null} */ value) => props.write(value),
    (refusal) => {
      ahead = null;
      fault.refused(refusal);
    },
  );

  /** @param {number | null} value */
  async function send(value) {
    fault.clear();
    clearTimeout(settling);
    ahead = { value };
    life.redraw();
    throttle.hold(value, () => isHeld && Boolean(props.repeats));
    await throttle.settled();
    clearTimeout(settling);
    const settle = () => {
      if (isHeld) settling = setTimeout(settle, SETTLE_MS);
      else ahead = null;
      life.redraw();
    };
    settling = setTimeout(settle, SETTLE_MS);
    life.redraw();
  }

  /** @param {{ target: HTMLInputElement }} event */
  const typed = ({ target }) => {
    untyped = null;
    return target.value !== "" ? send(target.valueAsNumber) : props.unset !== undefined && send(null);
  };
  const held = (/** @type {boolean} */ holds) => {
    isHeld = holds;
    life.redraw();
  };

  return (latest) => {
    // What was wrong with a value says nothing about the one that has taken its place.
    if (latest.value !== props.value) fault.clear();
    props = latest;
    const { label, context, unit, help, unset, whole, extra } = props;
    if (!isHeld && !throttle.busy && ahead?.value === props.value) ahead = null;
    if (!isHeld && !ahead && document.activeElement?.id !== id) scale = scaleOf(props);
    const { value } = ahead ?? props;
    const name = context ? `${label}, ${context}` : label;
    const text = untyped ?? String(value ?? "");
    const input = { id, "aria-label": name, "aria-description": help, ...scale, value: value ?? scale.max };
    return h(
      "div",
      { class: "slider" },
      h(
        "div",
        { class: "slider-label" },
        h("label", { for: id, title: help }, label, unit && h("small", {}, unit)),
        extra,
      ),
      range({ input, moved: send, held }),
      h("input", {
        type: "number",
        step: whole ? 1 : "any",
        placeholder: unset,
        "aria-label": t("{name}, exactly", { name }),
        value: text,
        oninput: () => {
          untyped = text;
        },
        onchange: typed,
        onblur: () => {
          untyped = null;
        },
      }),
      fault.view(),
    );
  };
});
