// The choice of the species that a tab edits.

import { flockOf } from "../room/scenario.js";
import { h, onChange } from "../ui/dom.js";
import { setChoices } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */

export class SpeciesPicker {
  /** @type {HTMLSelectElement} */
  element = h("select", { onchange: () => this.choose(this.element.value) });
  #wanted = "";

  /**
   * @param {Room} room
   * @param {() => void} changed
   */
  constructor(room, changed) {
    this.room = room;
    this.changed = changed;
  }

  get #names() {
    return Object.keys(this.room.status.scenario.species);
  }

  get chosen() {
    return this.#names.includes(this.#wanted) ? this.#wanted : flockOf(this.room.status.scenario);
  }

  /** @param {string} name */
  choose(name) {
    this.#wanted = name;
    this.changed();
  }

  update = onChange(
    () => ({ names: this.#names, chosen: this.chosen }),
    ({ names, chosen }) => {
      setChoices(this.element, names).value = chosen;
    },
  );
}
