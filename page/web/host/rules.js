// The Rules tab: a species' rules in order, the behaviors that they use, new species, and the groups and formulas.

import { behaviorKinds, fetchSchema, rulesOf, targetsIn } from "../room/scenario.js";
import { askToRemove } from "../ui/dialog.js";
import { fill, h, onChange, setText } from "../ui/dom.js";
import { FaultLine } from "../ui/fault-line.js";
import { button, fold, form, iconButton, labeled, note, row, setChoices, submitButton } from "../ui/widgets.js";
import { formulasForm } from "./formulas.js";
import { groupsForm } from "./groups.js";
import { removalOf } from "./removal.js";
import { editRules, ruleCard } from "./rule-card.js";
import { SpeciesPicker } from "./species-picker.js";
import { vocabulary } from "./vocabulary.js";

/** @import { Room } from "../net/room.js" */
/** @import { Schema } from "../room/scenario.js" */

/** A plain flock, for a new species to start from. */
const NEW_SPECIES = {
  count: 30,
  max_speed: 3,
  max_force: 0.15,
  behaviors: { separation: { radius: 20, weight: 1.5 }, alignment: {}, cohesion: {} },
};

/**
 * Removes a species or one of its behaviors. If anything uses it, the host is first asked about removing that too.
 * @param {Room} room
 * @param {FaultLine} fault
 * @param {string} species
 * @param {string} [behavior]
 */
function removeWithUses(room, fault, species, behavior) {
  const remove = () =>
    fault.attempt(room.edit((scenario) => ({ type: "patch", patch: removalOf(scenario, species, behavior).patch })));
  const { uses } = removalOf(room.status.scenario, species, behavior);
  if (uses.length === 0) return remove();
  askToRemove(
    { question: `Remove ${behavior ?? species}?`, yes: "Remove them all", remove },
    h("p", {}, "It is in use. These would go with it:"),
    h(
      "ul",
      { class: "bullets" },
      uses.map((use) => h("li", {}, use)),
    ),
  );
}

/**
 * @param {Room} room
 * @param {() => string} species
 */
function newRuleForm(room, species) {
  const name = h("input", { type: "text", required: true });
  const fault = new FaultLine();
  const add = async () => {
    const rule = { name: name.value.trim(), when: "neighbors < 1", do: [] };
    const change = editRules(room, species(), (rules) => {
      // After a rule that always holds, it would never be reached.
      const always = rules.findIndex(({ when }) => !when);
      rules.splice(always < 0 ? rules.length : always, 0, rule);
      return rules;
    });
    if (await fault.attempt(change)) name.value = "";
  };
  return fold(
    "Add a rule",
    "new rule",
    form(add, labeled("Rule name", name), submitButton("plus", "Add rule")),
    fault.element,
  );
}

/**
 * @param {Room} room
 * @param {Schema} schema
 * @param {() => string} species
 */
function behaviorsForm(room, schema, species) {
  const variants = new Map(behaviorKinds(schema).map((variant) => [variant.properties?.kind.const ?? "", variant]));
  const kind = setChoices(h("select"), [...variants.keys()]);
  const target = h("select");
  const help = note();
  const fault = new FaultLine();
  const targetField = labeled("Target", target);
  const list = h("ul", { class: "list" });
  const behaviors = () => Object.keys(room.status.scenario.species[species()]?.behaviors ?? {});
  const describe = () => {
    setText(help, `${variants.get(kind.value)?.description ?? ""} Once it is added, check its box in a rule.`);
    targetField.hidden = !variants.get(kind.value)?.properties?.target;
  };
  kind.addEventListener("change", describe);
  describe();

  const add = () => {
    let name = kind.value;
    for (let number = 2; behaviors().includes(name); number++) name = `${kind.value}_${number}`;
    const value = { kind: kind.value, target: targetField.hidden ? undefined : target.value };
    return fault.attempt(room.command({ type: "set", path: `species.${species()}.behaviors.${name}`, value }));
  };
  /** @param {string} name */
  const item = (name) =>
    h(
      "li",
      {},
      h("span", { class: "grow" }, name),
      iconButton("erase", `Remove the behavior ${name}`, () => removeWithUses(room, fault, species(), name)),
    );
  const update = () => {
    setChoices(target, targetsIn(room.status.scenario, true));
    fill(list, behaviors().map(item));
  };
  const adder = form(add, labeled("Kind", kind), targetField, submitButton("plus", "Add behavior"));
  return { element: fold("Add or remove a behavior", "behaviors", adder, help, fault.element, list), update };
}

/**
 * @param {Room} room
 * @param {() => string} species
 * @param {(name: string) => void} added
 */
function speciesForm(room, species, added) {
  const name = h("input", { type: "text", required: true, autocapitalize: "off" });
  const fault = new FaultLine();
  const add = async () => {
    const wanted = name.value.trim();
    if (Object.keys(room.status.scenario.species).includes(wanted))
      return fault.show(`There is already a species called ${wanted}.`);
    if (wanted.includes(".")) return fault.show("A name takes letters, digits, _ and -.");
    if (!(await fault.attempt(room.command({ type: "set", path: `species.${wanted}`, value: NEW_SPECIES })))) return;
    name.value = "";
    added(wanted);
  };
  const remove = button("Remove the species shown", () => removeWithUses(room, fault, species()), {
    icon: "erase",
  });
  return fold(
    "Add or remove a species",
    "species",
    form(add, labeled("Species name", name), submitButton("plus", "Add species")),
    row(remove),
    fault.element,
  );
}

/** @param {Room} room */
export async function rulesSection(room) {
  const schema = await fetchSchema();
  const picker = new SpeciesPicker(room, () => update());
  const species = () => picker.chosen;
  const shared = [groupsForm(room, schema), formulasForm(room)];
  const list = h("ol", { class: "rule-cards" });
  const behaviors = behaviorsForm(room, schema, species);

  // Students' sliders change the scenario all the time. A card lasts as long as the names that it may use, so that
  // nothing disturbs the host's typing, not even a new order.
  /** @type {Map<string, ReturnType<typeof ruleCard>>} */
  let cards = new Map();
  const values = () => room.status.scenario.species[species()];
  const names = () => ({
    all: targetsIn(room.status.scenario, true),
    chosen: species(),
    behaviors: Object.keys(values()?.behaviors ?? {}),
    run: room.status.run,
  });
  const startAfresh = onChange(names, () => {
    cards.clear();
    behaviors.update();
  });
  const layOut = onChange(
    () => ({ ...names(), rules: rulesOf(values()).map(({ name }) => name) }),
    ({ chosen, rules }) => {
      cards = new Map(rules.map((rule) => [rule, cards.get(rule) ?? ruleCard(room, chosen, rule)]));
      fill(
        list,
        [...cards.values()].map(({ element }) => element),
      );
    },
  );
  const update = () => {
    picker.update();
    startAfresh();
    layOut();
    for (const part of [...cards.values(), ...shared]) part.update();
  };
  room.on("status", update);
  update();
  return h(
    "div",
    { class: "section" },
    labeled("Species", picker.element),
    note("Each tick, a boid follows the first rule whose condition holds. Press Enter to apply a condition."),
    list,
    h(
      "div",
      {},
      vocabulary(),
      newRuleForm(room, species),
      behaviors.element,
      speciesForm(room, species, (name) => picker.choose(name)),
      shared.map(({ element }) => element),
    ),
  );
}
