// One rule as the host edits it: its place in the order, its condition and its behaviors.

import { rulesOf } from "../room/scenario.js";
import { h, onChange, setText } from "../ui/dom.js";
import { expressionBox } from "../ui/expression-box.js";
import { attempt } from "../ui/toast.js";
import { chip, iconButton } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { Rule } from "../net/types.js" */

/**
 * Changes a species' list of rules, starting from the server's own.
 * @param {Room} room
 * @param {string} species
 * @param {(rules: Rule[]) => Rule[] | null} change gives null to leave them alone
 */
export const editRules = (room, species, change) =>
  room.edit((scenario) => {
    const value = change([...rulesOf(scenario.species[species])]);
    return value && { type: "set", path: `species.${species}.rules`, value };
  });

/**
 * @param {Room} room
 * @param {string} species
 * @param {string} name the rule's
 */
export function ruleCard(room, species, name) {
  const path = `species.${species}.rules.${name}`;
  const rules = () => rulesOf(room.status.scenario.species[species]);
  const isThis = (/** @type {Rule} */ rule) => rule.name === name;
  const condition = expressionBox(
    { rows: 2, placeholder: "always", "aria-label": `When to ${name}`, "data-key": `${name} when` },
    () => rules().find(isThis)?.when ?? "",
    (text) => room.edit(() => ({ type: "set", path: `${path}.when`, value: text || null })),
  );

  const move = (/** @type {number} */ by) =>
    attempt(
      editRules(room, species, (rules) => {
        const from = rules.findIndex(isThis);
        if (from < 0 || !rules[from + by]) return null;
        rules.splice(from + by, 0, ...rules.splice(from, 1));
        return rules;
      }),
    );
  const remove = () => attempt(editRules(room, species, (rules) => rules.filter((rule) => !isThis(rule))));
  const title = h("strong", { class: "grow" });
  const up = iconButton("up", `Move ${name} up`, () => move(-1), { "data-key": `${name} up` });
  const down = iconButton("down", `Move ${name} down`, () => move(1), { "data-key": `${name} down` });

  const behaviors = Object.keys(room.status.scenario.species[species].behaviors);
  const used = () => rules().find(isThis)?.do ?? [];
  const boxes = behaviors.map((behavior) => {
    const box = h("input", { type: "checkbox", "data-key": `${name} does ${behavior}` });
    box.addEventListener("change", async () => {
      const added = box.checked ? [behavior] : [];
      const change = room.edit((scenario) => {
        const others = rulesOf(scenario.species[species])
          .find(isThis)
          ?.do.filter((other) => other !== behavior);
        return { type: "set", path: `${path}.do`, value: [...(others ?? []), ...added] };
      });
      if (!(await attempt(change))) box.checked = used().includes(behavior);
    });
    // Only a new value is shown, or another box's change would undo a click that is still on its way.
    const update = onChange(
      () => used().includes(behavior),
      (checked) => Object.assign(box, { checked }),
    );
    return { element: chip(box, behavior), update };
  });

  const element = h(
    "li",
    { class: "rule-card" },
    h("div", { class: "heading" }, title, up, down, iconButton("erase", `Remove the rule ${name}`, remove)),
    h("div", {}, condition.element, condition.fault.element),
    h(
      "fieldset",
      { class: "chips" },
      h("legend", { class: "unseen" }, `Behaviors of ${name}`),
      boxes.map(({ element }) => element),
    ),
  );
  const update = () => {
    const index = rules().findIndex(isThis);
    setText(title, `${index + 1}. ${name}`);
    up.setAttribute("aria-disabled", String(index === 0));
    down.setAttribute("aria-disabled", String(index === rules().length - 1));
    for (const part of [condition, ...boxes]) part.update();
  };
  return { element, update };
}
