// One short message at a time, over whatever view is open.

import { asRefusal } from "../net/api.js";
import { h } from "./dom.js";

const SHOWN_MS = 5000;
/** A longer wait is stated once rather than counted down. */
const LONGEST_COUNTDOWN = 120;

const region = h("div", { class: "toasts", role: "alert" });
document.body.append(region);
let timer = 0;

/**
 * @param {string} text
 * @param {number} wait seconds until the same thing may work
 */
export function toast(text, wait = 0) {
  clearInterval(timer);
  // A screen reader would say every second of it, and the text already states the wait.
  const countdown = h("strong", { "aria-hidden": "true" });
  region.replaceChildren(h("p", { class: "toast" }, h("span", {}, text), countdown));
  const shownAt = performance.now();
  const tick = () => {
    const elapsed = performance.now() - shownAt;
    const left = Math.ceil(wait - elapsed / 1000);
    countdown.textContent = left > 0 ? `${left} s` : "";
    if (elapsed < SHOWN_MS || (left > 0 && wait <= LONGEST_COUNTDOWN)) return;
    clearInterval(timer);
    region.replaceChildren();
  };
  timer = setInterval(tick, 250);
  tick();
}

/** @param {unknown} error */
export function toastRefusal(error) {
  const { message, retryAfter } = asRefusal(error);
  toast(message.charAt(0).toUpperCase() + message.slice(1), retryAfter);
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
    const notes = /** @type {{ notes?: string[] } | null} */ (reply)?.notes;
    if (notes?.length) toast(notes.join(" "));
    return reply;
  } catch (error) {
    toastRefusal(error);
  }
}
