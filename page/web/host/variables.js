// A species' variables as the host edits them.

import { colorOfState, hex } from "../draw/palette.js";
import { patchAt, removePart } from "../room/edits.js";
import { field } from "../room/fields.js";
import { BODY_TRAITS } from "../room/scenario.js";
import { vocabulary } from "../room/vocabulary.js";
import { preferences } from "../ui/preferences.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import {
  colorBox,
  iconButton,
  labeled,
  nameForm,
  note,
  numberBox,
  row,
  textBox,
  toggle,
  withFaultLine,
} from "../ui/widgets.js";
import { named, titled } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Variable } from "../net/types.js" */
/** @import { FaultLine } from "../ui/fault-line.js" */
/** @import { Children, View } from "../ui/view.js" */

/** The range that a variable or a field is given along with its first limit. */
const FIRST_RANGE = [0, 100];

/**
 * A switch for the range of a variable or a field, and its ends.
 * @type {(name: string, range: number[] | null | undefined, change: (range: number[] | null) => unknown) => Children}
 */
export function rangeControls(name, range, change) {
  const end = (/** @type {string} */ label, /** @type {number[]} */ ends, /** @type {number} */ at) =>
    labeled(
      label,
      numberBox(ends[at], (to) => change(ends.map((old, nth) => (nth === at ? to : old))), {
        "aria-label": `${label}, ${named(name)}`,
      }),
    );
  return [
    toggle(t("Stays in a range"), Boolean(range), (on) => change(on ? FIRST_RANGE : null)),
    range && h("div", { class: "ends" }, row(end(t("Lowest"), range, 0), end(t("Highest"), range, 1))),
  ];
}

/**
 * Its states, or else its range.
 * @type {(room: Room, species: string, name: string, variable: Variable, fault: FaultLine) => Children}
 */
function values(room, species, name, { states = [], range, wraps }, fault) {
  const change = (/** @type {object} */ variable) =>
    fault.attempt(patchAt(room, `species.${species}.variables.${name}`, variable));
  const setStates = (/** @type {string} */ text) => {
    const names = text.split(",").flatMap((state) => state.trim().replace(/\s+/g, "_") || []);
    return change(names.length > 0 ? { states: names, range: null } : { states: null, wraps: false });
  };
  return [
    labeled(
      t("States"),
      textBox(states.join(", "), setStates, { autocapitalize: "off", placeholder: t("none, or such as calm, afraid") }),
    ),
    states.length === 0 && rangeControls(name, range, (range) => change(range ? { range } : { range, wraps: false })),
    range && toggle(t("Wraps around, as an angle does"), Boolean(wraps), (wraps) => change({ wraps })),
  ];
}

/** @type {(room: Room, species: string, name: string, variable: Variable, fault: FaultLine) => Children} */
function colors(room, species, name, { states = [] }, fault) {
  const written = room.status.scenario.species[species];
  const isColor = written.color === name;
  const all = states.map((_, state) => hex(colorOfState(preferences.theme, written, state)));
  const change = (/** @type {object} */ changes) => fault.attempt(patchAt(room, `species.${species}`, changes));
  const box = (/** @type {string} */ state, /** @type {number} */ at) =>
    colorBox(all[at], t("Color of {name}", { name: named(state) }), (color) =>
      change({ colors: all.map((old, nth) => (nth === at ? color : old)) }),
    );
  return [
    toggle(t("Color the boids by it"), isColor, (on) => change({ color: on ? name : null, colors: null })),
    isColor && states.length > 0 && row(states.map(box)),
  ];
}

/** @type {(room: Room, species: string, name: string, variable: Variable) => View} */
function variableCard(room, species, name, variable) {
  const [path, context] = [`species.${species}.variables.${name}`, named(name)];
  const card = withFaultLine((fault) =>
    h(
      "div",
      { class: "group", role: "group", "aria-label": context },
      h(
        "div",
        { class: "heading" },
        h("strong", { class: "grow" }, titled(name)),
        iconButton("erase", t("Remove the variable {name}", { name: context }), () =>
          fault.attempt(removePart(room, path)),
        ),
      ),
      field(room, `${path}.start`, { label: t("Starts as"), context, placeholder: "0" }),
      field(room, `${path}.next`, { label: t("Becomes in each tick"), context, placeholder: t("stays as it is") }),
      values(room, species, name, variable, fault),
      colors(room, species, name, variable, fault),
    ),
  );
  return h("li", { key: name, class: "rule-card" }, card);
}

/** @type {(room: Room, species: string) => Children} */
export function variables(room, species) {
  const written = room.status.scenario.species[species];
  const all = written.variables ?? {};
  const add = (/** @type {string} */ name) => {
    const key = BODY_TRAITS.find((key) => key === name);
    return patchAt(room, `species.${species}.variables`, { [name]: { start: (key && written[key]) || 0 } });
  };
  return [
    note(t("A variable is a number that each boid remembers. A rule can set it.")),
    h(
      "ul",
      { class: "rule-cards" },
      Object.entries(all).map(([name, variable]) => variableCard(room, species, name, variable)),
    ),
    nameForm({ label: t("Variable name"), action: t("Add variable"), taken: Object.keys(all), add }),
    vocabulary(),
  ];
}
