// A line under a control that says what is wrong with its value, for as long as that is so.

import { inShort, inWords, isMistake } from "./refusals.js";
import { t } from "./text.js";
import { toastRefusal, withNotes } from "./toast.js";
import { h, redraw, uniqueId } from "./view.js";

/** @import { Children } from "./view.js" */

/** Milliseconds for which a refusal is shown once its value has sprung back. */
const SHOWN_MS = 8000;

/** @type {Set<FaultLine>} */
const shown = new Set();

/** Clears the faults of values that are no longer on show, once something else has been changed. */
export function clearFaults() {
  for (const line of shown) if (!line.keepsText) line.clear();
}

// Whoever enters something new beside a fault has moved on from it.
addEventListener(
  "input",
  ({ target }) => {
    const isBeside = (/** @type {FaultLine} */ { id }) =>
      document.getElementById(id)?.parentElement?.contains(/** @type {Node} */ (target));
    for (const line of shown) if (isBeside(line)) line.clear();
  },
  { capture: true },
);

export class FaultLine {
  id = uniqueId();
  /** @type {Children[]} */
  #words = [];
  #timer = 0;

  /** @param {{ keepsText?: boolean }} [options] whether its field keeps a refused text to be fixed */
  constructor({ keepsText = false } = {}) {
    this.keepsText = keepsText;
  }

  view() {
    return h("p", { class: "fault", role: "alert", id: this.id }, this.#words);
  }

  /** The attributes of its field. */
  get ofField() {
    return { "aria-describedby": this.id, "aria-invalid": shown.has(this) || null };
  }

  /** @param {Children[]} words */
  show(...words) {
    clearTimeout(this.#timer);
    shown.add(this);
    this.#words = words;
    redraw();
    return false;
  }

  /**
   * Shows a mistake here. A refusal that will pass, such as a wait, becomes a toast.
   * @param {unknown} error
   * @param {boolean} [isMarked] whether its field marks the part at fault
   */
  refused(error, isMarked = false) {
    if (isMistake(error)) {
      this.show(isMarked ? inShort(error) : inWords(error));
      if (!this.keepsText) this.#timer = setTimeout(() => this.clear(), SHOWN_MS);
    } else {
      toastRefusal(error);
      if (this.keepsText) this.show(t("This has not been applied. Press Enter to try again."));
    }
    return false;
  }

  /**
   * Waits for a change, and says so if it was refused.
   * @param {Promise<unknown>} change
   * @returns {Promise<boolean>} whether it applied
   */
  attempt(change) {
    this.clear();
    return change.then(withNotes).then(
      () => true,
      (error) => this.refused(error),
    );
  }

  clear() {
    if (!shown.delete(this)) return;
    this.#words = [];
    redraw();
  }
}
