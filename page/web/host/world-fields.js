// The scenario's fields as the host edits them.

import { colorOfField } from "../draw/palette.js";
import { patchAt, removePart } from "../room/edits.js";
import { field } from "../room/fields.js";
import { vocabulary } from "../room/vocabulary.js";
import { preferences } from "../ui/preferences.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { colorBox, fold, iconButton, nameForm, note, toggle, withFaultLine } from "../ui/widgets.js";
import { named, titled } from "../ui/words.js";
import { pictureControls } from "./pictures.js";
import { rangeControls } from "./variables.js";

/** @import { Room } from "../net/room.js" */
/** @import { Scenario, WorldField } from "../net/types.js" */
/** @import { Children, View } from "../ui/view.js" */

/** A new field has about this many cells. */
const FIRST_CELLS = 10_000;

/**
 * The side of a cell that gives a world about so many.
 * @type {(scenario: Scenario, cells: number) => number}
 */
export const cellFor = ({ world }, cells) => Number(Math.sqrt((world.width * world.height) / cells).toPrecision(1));

/** @type {(room: Room, name: string, written: WorldField) => View} */
function fieldCard(room, name, written) {
  const [path, context, { scenario }] = [`fields.${name}`, named(name), room.status];
  const hasFormula = written.formula != null;
  const hills = `noise(x / ${cellFor(scenario, 10)}, y / ${cellFor(scenario, 10)})`;
  const noCells = { cell: null, start: null, picture: null, text: null, diffuse: null, next: null };
  const card = withFaultLine((fault) => {
    const change = (/** @type {object} */ changes) => fault.attempt(patchAt(room, path, changes));
    const ofCells = () => [
      field(room, `${path}.diffuse`, { label: t("Share that spreads in each tick"), context }),
      field(room, `${path}.next`, { label: t("Becomes in each tick"), context, placeholder: t("stays as it is") }),
      field(room, `${path}.start`, {
        label: t("Starts as"),
        context,
        placeholder: written.picture ?? written.text ?? "0",
      }),
      fold(t("Start from a word or a picture"), () => pictureControls(room, name)),
      field(room, `${path}.cell`, { label: t("Side of a cell"), context }),
    ];
    return h(
      "div",
      { class: "group", role: "group", "aria-label": context },
      h(
        "div",
        { class: "heading" },
        colorBox(colorOfField(preferences.theme, scenario, name), t("Color of {name}", { name: context }), (color) =>
          change({ color }),
        ),
        h("strong", { class: "grow" }, titled(name)),
        iconButton("erase", t("Remove {name}", { name: context }), () => fault.attempt(removePart(room, path))),
      ),
      hasFormula ? field(room, `${path}.formula`, { context }) : ofCells(),
      rangeControls(name, written.range, (range) => change({ range })),
      toggle(t("Is drawn"), written.color !== "none", (on) => change({ color: on ? null : "none" })),
      toggle(t("Has a formula in place of cells"), hasFormula, (on) =>
        change(on ? { ...noCells, formula: hills } : { formula: null, cell: cellFor(scenario, FIRST_CELLS) }),
      ),
    );
  });
  return h("li", { key: name, class: "rule-card" }, card);
}

/** @type {(room: Room) => Children} */
export function worldFields(room) {
  const { scenario } = room.status;
  const all = scenario.fields ?? {};
  const add = (/** @type {string} */ name) =>
    patchAt(room, "fields", { [name]: { cell: cellFor(scenario, FIRST_CELLS), range: [0, 100] } });
  return [
    note(
      t(
        "A field is a number at every place, such as scent or light. Boids sense it by its name, a rule can add to it, and you can paint it.",
      ),
    ),
    h(
      "ul",
      { class: "rule-cards" },
      Object.entries(all).map(([name, written]) => fieldCard(room, name, written)),
    ),
    nameForm({ label: t("Field name"), action: t("Add field"), taken: Object.keys(all), add }),
    vocabulary(),
  ];
}
