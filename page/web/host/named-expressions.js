// The tables from a name to an expression: the scenario's definitions, and a species' own metrics.

import { patchAt, removePart } from "../room/edits.js";
import { expressionAt } from "../room/fields.js";
import { valueAt } from "../room/scenario.js";
import { vocabulary } from "../room/vocabulary.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { iconButton, nameForm, note } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { Children } from "../ui/view.js" */

/**
 * @param {Room} room
 * @param {string} path of the table
 * @param {{ about: string, label: string, action: string, first: string }} words `first` is what a new one says
 * @returns {Children}
 */
function namedExpressions(room, path, { about, label, action, first }) {
  const names = Object.keys(valueAt(room.status.scenario, path) ?? {});
  const card = (/** @type {string} */ name) =>
    h(
      "li",
      { key: name, class: "rule-card" },
      h(
        "div",
        { class: "heading" },
        h("strong", { class: "grow" }, name),
        iconButton("erase", t("Remove {name}", { name }), () => attempt(removePart(room, `${path}.${name}`))),
      ),
      expressionAt(room, `${path}.${name}`, { "aria-label": t("Formula for {name}", { name }) }),
    );
  const add = (/** @type {string} */ name) => patchAt(room, path, { [name]: first });
  return [
    note(about),
    h("ul", { class: "rule-cards" }, names.map(card)),
    nameForm({ label, action, taken: names, add }),
    vocabulary(),
  ];
}

/** @param {Room} room */
export const definitions = (room) =>
  namedExpressions(room, "definitions", {
    about: t("A definition gives an expression a name, which any other can then use."),
    label: t("Definition name"),
    action: t("Add definition"),
    first: "speed",
  });

/** @type {(room: Room, species: string) => Children} */
export const ownMetrics = (room, species) =>
  namedExpressions(room, `species.${species}.metrics`, {
    about: t("A measure is one number for the whole species. It gets a chart, and experiments can use it."),
    label: t("Measure name"),
    action: t("Add measure"),
    first: "mean(speed)",
  });
