// The scenario's formulas as the host edits them.

import { isTable } from "../net/merge-patch.js";
import { asExpression, valueAt } from "../room/scenario.js";
import { fill, h, onChange, setText, uniqueId } from "../ui/dom.js";
import { expressionBox, markedUp } from "../ui/expression-box.js";
import { FaultLine } from "../ui/fault-line.js";
import { fold, form, iconButton, labeled, note, submitButton } from "../ui/widgets.js";
import { pathInWords, rounded } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */

/**
 * The paths of the numbers in a table, at any depth.
 * @type {(table: object, start: string) => string[]}
 */
const numbersIn = (table, start) =>
  Object.entries(table).flatMap(([key, value]) =>
    isTable(value) ? numbersIn(value, `${start}${key}.`) : typeof value === "number" ? [start + key] : [],
  );

/** @type {(room: Room, path: string, text: string) => Promise<unknown>} */
const setFormula = (room, path, text) =>
  room.command({ type: "set", path: `formulas.${path}`, value: asExpression(text) });

/**
 * @param {Room} room
 * @param {string} path
 */
function formulaCard(room, path) {
  const name = pathInWords(path);
  const box = expressionBox(
    { rows: 1, "aria-label": `Formula for ${name}` },
    () => String(room.status.scenario.formulas?.[path] ?? ""),
    (text) => setFormula(room, path, text),
  );
  const value = h("span", { class: "note" });
  const remove = iconButton("erase", `Remove the formula for ${name}`, () =>
    box.fault.attempt(setFormula(room, path, "")),
  );
  const element = h(
    "li",
    { class: "rule-card" },
    h("div", { class: "heading" }, h("strong", { class: "grow" }, name), value, remove),
    h("div", {}, box.element, box.fault.element),
  );
  const update = () => {
    const now = valueAt(room.status.scenario, path);
    setText(value, typeof now === "number" ? `now ${rounded(now)}` : "");
    box.update();
  };
  return { element, update };
}

/** @param {Room} room */
export function formulasForm(room) {
  const paths = h("datalist", { id: uniqueId() });
  const typed = { type: "text", required: true, autocapitalize: "off", spellcheck: "false" };
  const path = h("input", { ...typed, list: paths.id, placeholder: "parameters.name" });
  const text = h("input", { ...typed, placeholder: "tick / 100" });
  const fault = new FaultLine(text);
  const add = async () => {
    const formula = text.value.trim();
    fault.clear();
    try {
      await setFormula(room, path.value.trim(), formula);
      path.value = text.value = "";
    } catch (error) {
      fault.refused(error, markedUp(formula, error));
    }
  };
  path.addEventListener("focus", () => {
    const { parameters, species, grass } = room.status.scenario;
    const options = numbersIn({ parameters, species, grass }, "").map((value) => h("option", { value }));
    fill(paths, options);
  });

  const list = h("ul", { class: "rule-cards" });
  /** @type {Map<string, ReturnType<typeof formulaCard>>} */
  let cards = new Map();
  const layOut = onChange(
    () => Object.keys(room.status.scenario.formulas ?? {}).sort(),
    (all) => {
      cards = new Map(all.map((path) => [path, cards.get(path) ?? formulaCard(room, path)]));
      fill(
        list,
        [...cards.values()].map(({ element }) => element),
      );
    },
  );
  const update = () => {
    layOut();
    for (const card of cards.values()) card.update();
  };
  const element = fold(
    "Formulas",
    "formulas",
    note("A formula works a value out from the parameters and tick, before every tick."),
    list,
    form(add, labeled("Value", path), labeled("Formula", text), submitButton("plus", "Add formula")),
    fault.element,
    paths,
  );
  return { element, update };
}
