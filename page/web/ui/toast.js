// One short message at a time, over whatever view is open.

import { asRefusal } from "../net/api.js";
import { h, setText } from "./dom.js";
import { inWords, plain } from "./refusals.js";

const SHOWN_MS = 5000;
/** Even a short wait is shown for long enough to be read. */
const LEAST_SHOWN_MS = 2500;
/** Seconds of a long wait that are counted down before the toast goes. */
const LONGEST_COUNTDOWN = 120;
/** How the server writes a wait. */
const WAIT = /\b\d+ s\b/;

const region = h("div", { class: "toasts", role: "alert" });
document.body.append(region);
let timer = 0;
let isRefusal = false;

function hide() {
  clearInterval(timer);
  region.replaceChildren();
}

/**
 * @param {string} text
 * @param {number} wait seconds until the same thing may work. Where the text states them, they count down
 */
export function toast(text, wait = 0) {
  hide();
  isRefusal = false;
  const countsDown = wait > 0 && WAIT.test(text);
  // A screen reader would say every second of it, so that gets the text as it first was.
  const visible = h("span", { "aria-hidden": countsDown && "true" }, text);
  region.append(h("p", { class: "toast" }, visible, countsDown && h("span", { class: "unseen" }, text)));
  const shownAt = performance.now();
  const lasts = countsDown ? Math.max(1000 * Math.min(wait, LONGEST_COUNTDOWN), LEAST_SHOWN_MS) : SHOWN_MS;
  timer = setInterval(() => {
    const elapsed = performance.now() - shownAt;
    if (elapsed >= lasts) hide();
    else if (countsDown) setText(visible, text.replace(WAIT, `${Math.max(Math.ceil(wait - elapsed / 1000), 1)} s`));
  }, 250);
}

/** @param {unknown} error */
export function toastRefusal(error) {
  const { code, retryAfter } = asRefusal(error);
  // A rewind that a later wish overtook has failed nobody.
  if (code === "superseded") return;
  toast(inWords(error), retryAfter);
  isRefusal = true;
}

/** Takes back a refusal that may have stopped being true. */
export function withdrawRefusal() {
  if (isRefusal) hide();
}

/** @param {{ notes?: string[] } | null} reply to a change */
export function toastNotes(reply) {
  if (reply?.notes?.length) toast(reply.notes.map(plain).join(" "));
}

/**
 * Waits for a change, and says so if it was refused or came with notes.
 * @template T
 * @param {Promise<T>} change
 * @returns {Promise<T | undefined>} undefined if it was refused
 */
export async function attempt(change) {
  try {
    const reply = await change;
    toastNotes(/** @type {{ notes?: string[] } | null} */ (reply));
    return reply;
  } catch (error) {
    toastRefusal(error);
  }
}
