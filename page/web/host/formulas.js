// The scenario's formulas as the host edits them.

import { isTable } from "../net/merge-patch.js";
import { expressionAt } from "../room/fields.js";
import { asExpression, namesIn, valueAt } from "../room/scenario.js";
import { codeBox } from "../ui/code-box.js";
import { markOf } from "../ui/expression-box.js";
import { FaultLine } from "../ui/fault-line.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h, uniqueId } from "../ui/view.js";
import { bound, form, iconButton, labeled, note, submitButton } from "../ui/widgets.js";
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

export const formulas = component((_, /** @type {{ room: Room }} */ { room }) => {
  const state = { path: "", text: "", mark: /** @type {number[] | null} */ (null) };
  const list = uniqueId();
  const fault = new FaultLine({ keepsText: true });
  const set = (/** @type {string} */ path, /** @type {string} */ text) =>
    room.set(`formulas.${path}`, asExpression(text));
  const add = async () => {
    const [path, text] = [state.path.trim(), state.text.trim()];
    fault.clear();
    await set(path, text).then(
      () => Object.assign(state, { path: "", text: "" }),
      (error) => {
        Object.assign(state, { text, mark: markOf(`formulas.${path}`, text, error) });
        fault.refused(error, state.mark !== null);
      },
    );
  };
  const onkeydown = (/** @type {KeyboardEvent & { target: HTMLTextAreaElement }} */ event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    event.target.form?.querySelector("button")?.click();
  };
  const newFormula = (/** @type {string} */ id) =>
    codeBox({
      ...state,
      typed: (text) => Object.assign(state, { text, mark: null }),
      names: () => namesIn(room.status.scenario),
      field: { id, required: true, placeholder: "tick / 100", onkeydown, ...fault.ofField },
    });
  const card = (/** @type {string} */ path) => {
    const [name, now] = [pathInWords(path), valueAt(room.status.scenario, path)];
    return h(
      "li",
      { key: path, class: "rule-card" },
      h(
        "div",
        { class: "heading" },
        h("strong", { class: "grow" }, name),
        typeof now === "number" && h("span", { class: "note" }, t("now {value}", { value: rounded(now) })),
        iconButton("erase", t("Remove the formula for {name}", { name }), () => attempt(set(path, ""))),
      ),
      expressionAt(room, `formulas.${path}`, { "aria-label": t("Formula for {name}", { name }) }),
    );
  };
  return () => {
    const { parameters, species, grass, fields, formulas = {} } = room.status.scenario;
    const typed = { required: true, autocapitalize: "off", spellcheck: "false" };
    return h(
      "div",
      { class: "group" },
      note(t("A formula works a value out from the parameters and tick, before every tick.")),
      h("ul", { class: "rule-cards" }, Object.keys(formulas).sort().map(card)),
      form(
        add,
        labeled(t("Value"), bound(state, "path", { ...typed, list, placeholder: "parameters.name" })),
        labeled(t("Formula"), newFormula),
        submitButton("plus", t("Add formula")),
      ),
      fault.view(),
      h(
        "datalist",
        { id: list },
        numbersIn({ parameters, species, grass, fields }, "").map((value) => h("option", { value })),
      ),
    );
  };
});
