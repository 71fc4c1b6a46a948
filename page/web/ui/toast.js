// One short message at a time, over whatever view is open.

import { asRefusal } from "../net/api.js";
import { inWords, plain } from "./refusals.js";
import { h, mount, redraw } from "./view.js";

/** @import { Applied } from "../net/types.js" */

const SHOWN_MS = 5000;
/** Even a short wait is shown for long enough to be read. */
const LEAST_SHOWN_MS = 2500;
/** Seconds of a long wait that are counted down before the toast goes. */
const LONGEST_COUNTDOWN = 120;
/** How every catalog writes a wait. */
const WAIT = /\b\d+ s\b/;

/** @type {{ text: string, shownAt: number, wait: number, isRefusal: boolean } | null} */
let shown = null;
let timer = 0;

mount(document.body, () => {
  const left = shown && Math.max(Math.ceil(shown.wait - (performance.now() - shown.shownAt) / 1000), 1);
  // A screen reader would say every second of a countdown, so that gets the text as it first was.
  const words = shown?.wait
    ? [
        h("span", { "aria-hidden": true }, shown.text.replace(WAIT, `${left} s`)),
        h("span", { class: "unseen" }, shown.text),
      ]
    : shown?.text;
  return h("div", { class: "toasts", role: "alert" }, shown && h("p", { class: "toast", key: shown.shownAt }, words));
});

function hide() {
  clearInterval(timer);
  shown = null;
  redraw();
}

/**
 * @param {string} text
 * @param {number} wait seconds until the same thing may work. Where the text states them, they count down
 */
export function toast(text, wait = 0, isRefusal = false) {
  hide();
  const shownAt = performance.now();
  const countsDown = wait > 0 && WAIT.test(text);
  shown = { text, shownAt, wait: countsDown ? wait : 0, isRefusal };
  const lasts = countsDown ? Math.max(1000 * Math.min(wait, LONGEST_COUNTDOWN), LEAST_SHOWN_MS) : SHOWN_MS;
  timer = setInterval(() => (performance.now() - shownAt >= lasts ? hide() : countsDown && redraw()), 250);
}

/** @param {unknown} error */
export function toastRefusal(error) {
  const { code, retryAfter } = asRefusal(error);
  // A rewind that a later one overtook has failed nobody.
  if (code !== "superseded") toast(inWords(error), retryAfter, true);
}

/** Takes back a refusal that may have stopped being true. */
export function withdrawRefusal() {
  if (shown?.isRefusal) hide();
}

/** @param {Pick<Applied, "notes" | "note_reasons"> | null} reply */
export const notesOf = (reply) =>
  reply?.note_reasons?.map((reason, index) => plain(reason, reply.notes?.[index] ?? "")) ?? [];

/**
 * Passes a reply on, and shows its notes.
 * @template T
 * @param {T} reply
 */
export function withNotes(reply) {
  const notes = notesOf(/** @type {Partial<Applied> | null} */ (reply));
  if (notes.length > 0) toast(notes.join(" "));
  return reply;
}

/**
 * Waits for a change, and says so if it was refused or came with notes.
 * @template T
 * @param {Promise<T>} change
 * @returns {Promise<T | false>} false if it was refused
 */
export async function attempt(change) {
  try {
    return withNotes(await change);
  } catch (error) {
    toastRefusal(error);
    return false;
  }
}
