// Numbers and names as people read them.

import { backend } from "../net/backend.js";
import { LOCALE, served, t, worded } from "./text.js";

/** @import { Coded, RoomEvent } from "../net/types.js" */

/** @type {(options: Intl.NumberFormatOptions) => (value: number) => string} */
const format = (options) => new Intl.NumberFormat(LOCALE, options).format;

export const count = format({ maximumFractionDigits: 0 });
export const percent = format({ style: "percent", maximumFractionDigits: 0 });
/** Three significant digits. */
export const rounded = format({ maximumSignificantDigits: 3 });
export const exact = format({ maximumSignificantDigits: 12 });
export const compact = format({ notation: "compact" });

/** @type {(items: string[], type?: "conjunction" | "disjunction") => string} */
export const listed = (items, type = "conjunction") => new Intl.ListFormat(LOCALE, { type }).format(items);

/**
 * World time, as minutes and seconds.
 * @param {number} tick
 */
export function clock(tick) {
  const seconds = Math.floor(tick / 60);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} seconds since 1970 */
export const dated = (seconds) =>
  new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short" }).format(1000 * seconds);

/** @param {string} text */
export const capitalized = (text) => text.replace(/^./u, (first) => first.toUpperCase());

/** @param {string} name */
export const spaced = (name) => name.replaceAll("_", " ");

/**
 * A name in a scenario, such as that of a species or a rule: `red_fox` as `red fox`. Those of the built-in ones are
 * translated.
 * @param {string} name
 */
export const named = (name) => served(spaced(name));

/**
 * `max_speed` as `Max speed`.
 * @param {string} name
 */
export const titled = (name) => capitalized(named(name));

/**
 * Names as the choices of a menu.
 * @type {(names: string[]) => [string, string][]}
 */
export const namedChoices = (names) => names.map((name) => [name, named(name)]);

/**
 * `stem`, or else the first of `stem_2`, `stem_3` and so on that is not taken.
 * @type {(stem: string, taken: string[]) => string}
 */
export function freeName(stem, taken) {
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}_${number}`;
  return name;
}

/**
 * `species.prey.max_speed` as `prey max speed`.
 * @param {string} path
 */
export const pathInWords = (path) =>
  path
    .split(".")
    .filter((step) => !["species", "parameters", "behaviors"].includes(step))
    .map(named)
    .join(" ");

/**
 * What a room or a run calls its scenario.
 * @param {{ title?: string | null, scenario_name: string }} about
 */
export const titleOf = ({ title, scenario_name: name }) => title ?? served(capitalized(spaced(name)));

/**
 * What someone did, to follow their name.
 * @param {Coded | null | undefined} action
 */
export const deed = (action) => worded(action, named);

/** @param {RoomEvent} event */
export const doer = ({ by, who }) => (by === "participant" ? who : by === "host" ? t("The host") : t("A guest"));

/** @param {RoomEvent} event */
export function sentence(event) {
  const what = deed(event.action) ?? event.what;
  return backend.isLocal ? capitalized(what) : `${doer(event)} ${what}`;
}

/** @type {(x: number, y: number) => string} */
export function direction(x, y) {
  const compass = [
    t("right"),
    t("down and right"),
    t("down"),
    t("down and left"),
    t("left"),
    t("up and left"),
    t("up"),
    t("up and right"),
  ];
  return compass[(Math.round((4 * Math.atan2(y, x)) / Math.PI) + 8) % 8];
}
