// A species' rules as the host edits them: their order, their conditions, their behaviors and what they set and add.

import { colorOfRule, ruleRank, seriesColor } from "../draw/palette.js";
import { expressionAt } from "../room/fields.js";
import { rulesOf } from "../room/scenario.js";
import { vocabulary } from "../room/vocabulary.js";
import { preferences } from "../ui/preferences.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { chip, colorBox, iconButton, labeled, nameForm, note, select } from "../ui/widgets.js";
import { named, namedChoices } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Rule } from "../net/types.js" */
/** @import { Children, View } from "../ui/view.js" */

/**
 * Changes a species' list of rules, starting from the server's own.
 * @type {(room: Room, species: string, change: (rules: Rule[]) => Rule[] | null) => Promise<unknown>}
 */
const editRules = (room, species, change) =>
  room.edit((scenario) => {
    const value = change([...rulesOf(scenario.species[species])]);
    return value && { type: "set", path: `species.${species}.rules`, value };
  });

/**
 * A box for each variable that a rule sets or each field that it adds to, and a menu of the others. Emptying a box takes
 * it away.
 * @type {(room: Room, path: string, rule: Rule, key: "set" | "add", names: string[]) => Children}
 */
function effects(room, path, rule, key, names) {
  const [given, name] = [rule[key] ?? {}, named(rule.name)];
  const [prompt, label] =
    key === "set"
      ? [t("Set a variable…"), t("Set a variable in {name}", { name })]
      : [t("Add to a field…"), t("Add to a field in {name}", { name })];
  const others = names.filter((other) => given[other] == null);
  // The menu springs back, since what it shows is no value.
  const add = (/** @type {string} */ chosen) =>
    attempt(room.setInTurn(`${path}.${key}.${chosen}`, key === "set" ? chosen : 1)).then(() => false);
  const box = (/** @type {string} */ target) =>
    h(
      "div",
      { key: `${key} ${target}` },
      labeled(
        key === "set" ? t("Set {name} to", { name: named(target) }) : t("Adds to {name}", { name: named(target) }),
        (id) => expressionAt(room, `${path}.${key}.${target}`, { id }),
      ),
    );
  return [
    Object.keys(given).map(box),
    others.length > 0 && select([["", prompt], ...namedChoices(others)], "", add, { "aria-label": label }),
  ];
}

/** @type {(room: Room, species: string, rule: Rule, index: number, all: Rule[]) => View} */
function ruleCard(room, species, rule, index, all) {
  const [path, name] = [`species.${species}.rules.${rule.name}`, named(rule.name)];
  const isThis = (/** @type {Rule} */ other) => other.name === rule.name;
  const edit = (/** @type {(rules: Rule[]) => Rule[] | null} */ change) => attempt(editRules(room, species, change));
  const move = (/** @type {number} */ by) =>
    edit((rules) => {
      const from = rules.findIndex(isThis);
      if (from < 0 || !rules[from + by]) return null;
      rules.splice(from + by, 0, ...rules.splice(from, 1));
      return rules;
    });
  const use = (/** @type {string} */ behavior, /** @type {boolean} */ on) => {
    const used = (/** @type {Rule} */ it) => [
      ...it.do.filter((other) => other !== behavior),
      ...(on ? [behavior] : []),
    ];
    return edit((rules) => rules.map((it) => (isThis(it) ? { ...it, do: used(it) } : it)));
  };
  const written = room.status.scenario.species[species];
  const [behaviors, { fields = {} }] = [Object.keys(written.behaviors), room.status.scenario];
  const rank = ruleRank(
    all.map(({ name }) => name),
    rule.name,
  );
  const color = colorOfRule(written, rule.name) ?? seriesColor(preferences.theme, rank);
  return h(
    "li",
    { key: rule.name, class: "rule-card" },
    h(
      "div",
      { class: "heading" },
      written.color === "rule" &&
        colorBox(color, t("Color of {name}", { name }), (color) => attempt(room.setInTurn(`${path}.color`, color))),
      h("strong", { class: "grow" }, `${index + 1}. ${name}`),
      iconButton("up", t("Move {name} up", { name }), () => move(-1), { "aria-disabled": index === 0 }),
      iconButton("down", t("Move {name} down", { name }), () => move(1), { "aria-disabled": index === all.length - 1 }),
      iconButton("erase", t("Remove the rule {name}", { name }), () =>
        edit((rules) => rules.filter((it) => !isThis(it))),
      ),
    ),
    expressionAt(room, `${path}.when`, { placeholder: t("always"), "aria-label": t("When to {name}", { name }) }),
    h(
      "fieldset",
      { class: "chips" },
      h("legend", { class: "unseen" }, t("Behaviors of {name}", { name })),
      behaviors.map((behavior) => chip(named(behavior), rule.do.includes(behavior), (on) => use(behavior, on))),
    ),
    effects(room, path, rule, "set", Object.keys(written.variables ?? {})),
    effects(
      room,
      path,
      rule,
      "add",
      Object.keys(fields).filter((field) => fields[field].cell),
    ),
  );
}

/** @type {(room: Room, species: string) => Children} */
export function rules(room, species) {
  const add = (/** @type {string} */ name) =>
    editRules(room, species, (rules) => {
      // After a rule that always holds, it would never be reached.
      const always = rules.findIndex(({ when }) => !when);
      rules.splice(always < 0 ? rules.length : always, 0, { name, when: "neighbors < 1", do: [] });
      return rules;
    });
  const all = rulesOf(room.status.scenario.species[species]);
  return [
    note(t("Each tick, a boid follows the first rule whose condition holds. Press Enter to apply a condition.")),
    h(
      "ol",
      { class: "rule-cards" },
      all.map((rule, index) => ruleCard(room, species, rule, index, all)),
    ),
    nameForm({ label: t("Rule name"), action: t("Add rule"), add }),
    vocabulary(),
  ];
}
