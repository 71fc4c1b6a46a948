// How this viewer likes to see things. None of it changes what anyone else sees.

import { IS_FRAMED } from "../net/backend.js";
import { Emitter } from "../net/emitter.js";
import { recall, remember } from "../net/storage.js";
import { redraw } from "./view.js";

/** @typedef {"light" | "colorByRule" | "controlsOnly" | "stills"} Preference */

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @extends {Emitter<"change">} */
class Preferences extends Emitter {
  light = false;
  colorByRule = false;
  controlsOnly = false;
  /** A new picture once a second, in place of motion. */
  stills = false;
  /** The system asks for less motion: no trails, ripples or glides. */
  calm = reducedMotion.matches;
  #scope = "";

  /** @returns {"light" | "dark"} */
  get theme() {
    return this.light ? "light" : "dark";
  }

  /**
   * A projector shares the host's browser, and must not share the host's tastes.
   * @param {string} scope
   * @param {Partial<Record<Preference, boolean>>} defaults
   */
  load(scope, defaults = {}) {
    this.#scope = scope;
    for (const name of /** @type {Preference[]} */ (["light", "colorByRule", "controlsOnly", "stills"])) {
      this[name] = (recall(`${scope} ${name}`) ?? String(defaults[name])) === "true";
    }
    this.#changed();
  }

  /** @param {boolean} isHost */
  loadPersonal(isHost) {
    this.load(isHost ? "host" : "guest", { stills: this.calm });
  }

  /**
   * @param {Preference} name
   * @param {boolean} on
   */
  set(name, on) {
    this[name] = on;
    remember(`${this.#scope} ${name}`, String(on));
    this.#changed();
  }

  #changed() {
    document.documentElement.dataset.theme = this.theme;
    this.emit("change");
  }
}

export const preferences = new Preferences();
preferences.on("change", redraw);

reducedMotion.addEventListener("change", () => {
  preferences.calm = reducedMotion.matches;
  preferences.emit("change");
});

document.documentElement.classList.toggle("framed", IS_FRAMED);
