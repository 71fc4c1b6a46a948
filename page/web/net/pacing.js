// Keeping requests few: one in flight at a time, and none for what nobody sees.

import { asRefusal } from "./api.js";

/** @import { Refusal } from "./api.js" */

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** The server takes a second without a command for the end of a drag, so a finger at rest repeats itself this often. */
const REPEAT_MS = 400;

/**
 * Sends the values of a drag: one in flight, the latest next, and none of those between.
 * @template T
 */
export class Throttle {
  /** @type {T[]} */
  #waiting = [];
  /** @type {Promise<void> | null} */
  #sending = null;
  #repeating = 0;

  /**
   * @param {(value: T) => Promise<unknown>} send
   * @param {(refusal: Refusal) => void} refused
   * @param {number} gap the fewest milliseconds from one value to the next
   */
  constructor(send, refused, gap = 50) {
    this.send = send;
    this.refused = refused;
    this.gap = gap;
  }

  get busy() {
    return this.#sending !== null;
  }

  /** @param {T} value */
  push(value) {
    this.#waiting = [value];
    this.#sending ??= this.#drain();
  }

  /**
   * Pushes a value, and again every so often while `isHeld` says that the finger is still down.
   * @param {T} value
   * @param {() => boolean} isHeld
   */
  hold(value, isHeld) {
    this.push(value);
    clearTimeout(this.#repeating);
    this.#repeating = setTimeout(() => isHeld() && this.hold(value, isHeld), REPEAT_MS);
  }

  /** Resolves once every value has been answered. */
  async settled() {
    await this.#sending;
  }

  async #drain() {
    try {
      while (this.#waiting.length > 0) {
        const [value] = this.#waiting.splice(0);
        await Promise.all([this.send(value).catch((error) => this.refused(asRefusal(error))), sleep(this.gap)]);
      }
    } finally {
      this.#sending = null;
    }
  }
}

/**
 * Runs `task` every so often while `element` is on show. A refusal is left for the next round to fix.
 * @param {HTMLElement} element
 * @param {number} milliseconds
 * @param {() => Promise<unknown>} task
 * @param {AbortSignal} [signal] ends it
 * @returns {() => void} runs it now
 */
export function whileShown(element, milliseconds, task, signal) {
  const throttle = new Throttle(task, () => {}, Math.min(milliseconds, 100));
  const run = () => {
    if (!document.hidden && element.getClientRects().length > 0) throttle.push(undefined);
  };
  const timer = setInterval(() => throttle.busy || run(), milliseconds);
  const observer = new IntersectionObserver(run);
  observer.observe(element);
  document.addEventListener("visibilitychange", run, { signal });
  signal?.addEventListener("abort", () => {
    clearInterval(timer);
    observer.disconnect();
  });
  return run;
}
