// A line under a control that says what is wrong with its value, for as long as that is so.

import { fill, h, uniqueId } from "./dom.js";
import { inWords, isMistake } from "./refusals.js";
import { toastRefusal } from "./toast.js";

/** @import { Child } from "./dom.js" */

/** Milliseconds for which a refusal is shown once its value has sprung back. */
const SHOWN_MS = 8000;

/** @type {Set<FaultLine>} */
const shown = new Set();

/** Clears the faults of values that are no longer on show, once something else has been changed. */
export function clearFaults() {
  for (const line of shown) if (!line.staysWithText) line.clear();
}

// Whoever enters something new beside a fault has moved on from it.
addEventListener(
  "input",
  ({ target }) => {
    for (const line of shown) if (line.element.parentElement?.contains(/** @type {Node} */ (target))) line.clear();
  },
  { capture: true },
);

export class FaultLine {
  element = h("p", { class: "fault", role: "alert", id: uniqueId() });
  #timer = 0;

  /**
   * @param {HTMLElement} [field] one that keeps its refused text for mending, and is marked as invalid meanwhile
   */
  constructor(field) {
    this.field = field;
    field?.setAttribute("aria-describedby", this.element.id);
  }

  get staysWithText() {
    return Boolean(this.field?.isConnected);
  }

  /** @param {Child[]} words */
  show(...words) {
    clearTimeout(this.#timer);
    shown.add(this);
    this.field?.setAttribute("aria-invalid", "true");
    fill(this.element, words);
  }

  /**
   * Shows a mistake here. A refusal that will pass, such as a wait, becomes a toast.
   * @param {unknown} error
   * @param {Child} [quote] goes first
   */
  refused(error, quote) {
    if (isMistake(error)) {
      this.show(quote, inWords(error));
      if (!this.field) this.#timer = setTimeout(() => this.clear(), SHOWN_MS);
    } else {
      toastRefusal(error);
      if (this.field) this.show("This has not been applied. Press Enter to try again.");
    }
  }

  /**
   * Waits for a change, and says so if it was refused.
   * @param {Promise<unknown>} change
   * @returns {Promise<boolean>} whether it applied
   */
  async attempt(change) {
    this.clear();
    try {
      await change;
      return true;
    } catch (error) {
      this.refused(error);
      return false;
    }
  }

  clear() {
    shown.delete(this);
    this.field?.removeAttribute("aria-invalid");
    fill(this.element);
  }
}
