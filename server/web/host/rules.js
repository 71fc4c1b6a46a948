// The Rules tab: a species' rules in order, the behaviors that they use, and new species.

import { asRefusal } from "../net/api.js";
import { behaviorKinds, fetchSchema, flockOf, rulesOf } from "../room/scenario.js";
import { fill, h, onChange, setText, uniqueId } from "../ui/dom.js";
import { button, fold, form, iconButton, labeled, note, row, setChoices, submitButton } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { Schema } from "../room/scenario.js" */

const SENSORS =
  "distance(X), sees(X), hunger, speed, neighbors, collision_ahead and obstacle_ahead, where X is a species or food. " +
  "Compare with <, <=, > or >=, and join with and, or and not.";

/** A plain flock, for a new species to start from. */
const NEW_SPECIES = {
  count: 30,
  max_speed: 3,
  max_force: 0.15,
  behaviors: { separation: { radius: 20, weight: 1.5 }, alignment: {}, cohesion: {} },
};

const faultLine = () => h("p", { class: "fault", role: "alert", id: uniqueId() });

/**
 * Sets a value of the scenario. A refusal is shown in `place`, with the part of `text` that is at fault marked.
 * @param {Room} room
 * @param {string} path
 * @param {unknown} value
 * @param {HTMLElement} place
 * @param {string} [text]
 * @returns {Promise<boolean>} whether it applied
 */
async function set(room, path, value, place, text) {
  try {
    await room.command({ type: "set", path, value });
    setText(place, "");
    return true;
  } catch (error) {
    const { faults, message } = asRefusal(error);
    const within = faults[0]?.within;
    // `within` counts UTF-8 bytes.
    const bytes = new TextEncoder().encode(text);
    const part = (/** @type {number[]} */ ...span) => new TextDecoder().decode(bytes.slice(...span));
    const quote =
      text && within && h("code", {}, part(0, within[0]), h("mark", {}, part(...within) || " "), part(within[1]));
    fill(place, quote, faults[0]?.message ?? message);
    return false;
  }
}

/**
 * @param {Room} room
 * @param {string} species
 * @param {string} name the rule's
 * @param {number} index
 */
function ruleCard(room, species, name, index) {
  const path = `species.${species}.rules`;
  const fault = faultLine();
  // Read when used: a card may be older than the list, as when two buttons are pressed in quick succession.
  const latest = () => rulesOf(room.status.scenario.species[species]);
  const others = () => latest().filter((rule) => rule.name !== name);
  /** @param {number} by */
  const move = (by) => {
    const [rules, from] = [others(), latest().findIndex((rule) => rule.name === name)];
    if (from < 0 || from + by < 0 || from + by > rules.length) return;
    rules.splice(from + by, 0, latest()[from]);
    set(room, path, rules, fault);
  };

  const condition = h("textarea", {
    rows: 2,
    placeholder: "always",
    spellcheck: "false",
    autocapitalize: "off",
    "aria-label": `When to ${name}`,
    "aria-describedby": fault.id,
    "data-key": `${name} when`,
  });
  const apply = async () => {
    const text = condition.value.trim().replaceAll("\n", " ");
    condition.setAttribute(
      "aria-invalid",
      String(!(await set(room, `${path}.${name}.when`, text || null, fault, text))),
    );
  };
  condition.addEventListener("change", () => condition.value.trim() === (rule()?.when ?? "") || apply());
  condition.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    apply();
  });

  const behaviors = Object.keys(room.status.scenario.species[species].behaviors);
  const rule = () => latest().find((other) => other.name === name);
  /** Ahead of the server while a click is on its way. @type {string[]} */
  let chosen = [];
  const showChosen = (uses = rule()?.do ?? []) => {
    chosen = uses;
    for (const [at, box] of boxes.entries()) box.checked = uses.includes(behaviors[at]);
  };
  const boxes = behaviors.map((behavior) => {
    const box = h("input", { type: "checkbox", "data-key": `${name} does ${behavior}` });
    box.addEventListener("change", async () => {
      chosen = chosen.filter((other) => other !== behavior).concat(box.checked ? [behavior] : []);
      if (!(await set(room, `${path}.${name}.do`, chosen, fault))) showChosen();
    });
    return box;
  });
  const chips = behaviors.map((behavior, at) => h("label", { class: "chip" }, boxes[at], behavior));
  const updates = [
    onChange(
      () => rule()?.when ?? "",
      (value) => Object.assign(condition, { value }),
    ),
    onChange(() => rule()?.do, showChosen),
  ];

  const element = h(
    "li",
    { class: "rule-card" },
    h(
      "div",
      { class: "heading" },
      h("strong", { class: "grow" }, `${index + 1}. ${name}`),
      iconButton("up", `Move ${name} up`, () => move(-1), {
        "data-key": `${name} up`,
        "aria-disabled": index === 0 && "true",
      }),
      iconButton("down", `Move ${name} down`, () => move(1), {
        "data-key": `${name} down`,
        "aria-disabled": index === latest().length - 1 && "true",
      }),
      iconButton("erase", `Remove the rule ${name}`, () => set(room, path, others(), fault)),
    ),
    condition,
    fault,
    h("fieldset", { class: "chips" }, h("legend", { class: "unseen" }, `Behaviors of ${name}`), chips),
  );
  return { element, updates };
}

/**
 * @param {Room} room
 * @param {() => string} species
 */
function newRuleForm(room, species) {
  const [name, fault] = [h("input", { type: "text", required: true }), faultLine()];
  const add = async () => {
    const rules = [...rulesOf(room.status.scenario.species[species()])];
    // After a rule that always holds, it would never be reached.
    const always = rules.findIndex(({ when }) => !when);
    rules.splice(always < 0 ? rules.length : always, 0, { name: name.value.trim(), when: "neighbors < 1", do: [] });
    if (await set(room, `species.${species()}.rules`, rules, fault)) name.value = "";
  };
  return fold("Add a rule", "new rule", form(add, labeled("Rule name", name), submitButton("plus", "Add rule")), fault);
}

/**
 * @param {Room} room
 * @param {Schema} schema
 * @param {() => string} species
 */
function behaviorsForm(room, schema, species) {
  const variants = new Map(behaviorKinds(schema).map((variant) => [variant.properties?.kind.const ?? "", variant]));
  const [kind, target, help, fault] = [setChoices(h("select"), [...variants.keys()]), h("select"), note(), faultLine()];
  const [targetField, list] = [labeled("Target", target), h("ul", { class: "list" })];
  const behaviors = () => Object.keys(room.status.scenario.species[species()]?.behaviors ?? {});
  const describe = () => {
    setText(help, `${variants.get(kind.value)?.description ?? ""} Once it is added, tick it in a rule.`);
    targetField.hidden = !variants.get(kind.value)?.properties?.target;
  };
  kind.addEventListener("change", describe);
  describe();

  const add = () => {
    let name = kind.value;
    for (let number = 2; behaviors().includes(name); number++) name = `${kind.value}_${number}`;
    set(
      room,
      `species.${species()}.behaviors.${name}`,
      { kind: kind.value, target: targetField.hidden ? undefined : target.value },
      fault,
    );
  };
  /** @param {string} name */
  const item = (name) =>
    h(
      "li",
      {},
      h("span", { class: "grow" }, name),
      iconButton("erase", `Remove the behavior ${name}`, () =>
        set(room, `species.${species()}.behaviors.${name}`, null, fault),
      ),
    );
  const update = () => {
    setChoices(target, [...Object.keys(room.status.scenario.species), "food"]);
    fill(list, behaviors().map(item));
  };
  const adder = form(add, labeled("Kind", kind), targetField, submitButton("plus", "Add behavior"));
  return { element: fold("Add or remove a behavior", "behaviors", adder, help, fault, list), update };
}

/**
 * @param {Room} room
 * @param {() => string} species
 * @param {(name: string) => void} added
 */
function speciesForm(room, species, added) {
  const [name, fault] = [h("input", { type: "text", required: true, autocapitalize: "off" }), faultLine()];
  const add = async () => {
    const wanted = name.value.trim();
    if (Object.hasOwn(room.status.scenario.species, wanted))
      return setText(fault, `There is already a species called ${wanted}.`);
    if (wanted.includes(".")) return setText(fault, "A name takes letters, digits, _ and -.");
    if (!(await set(room, `species.${wanted}`, NEW_SPECIES, fault))) return;
    name.value = "";
    added(wanted);
  };
  const remove = button("Remove the species shown", () => set(room, `species.${species()}`, null, fault), {
    icon: "erase",
  });
  return fold(
    "Add or remove a species",
    "species",
    form(add, labeled("Species name", name), submitButton("plus", "Add species")),
    row(remove),
    fault,
  );
}

/** @param {Room} room */
export async function rulesSection(room) {
  const schema = await fetchSchema();
  let wanted = "";
  const species = () => (Object.hasOwn(room.status.scenario.species, wanted) ? wanted : flockOf(room.status.scenario));
  const choose = (/** @type {string} */ name) => {
    wanted = name;
    update();
  };
  const picker = h("select");
  picker.addEventListener("change", () => choose(picker.value));
  const list = h("ol", { class: "rule-cards" });
  const behaviors = behaviorsForm(room, schema, species);

  /** @type {ReturnType<typeof ruleCard>[]} */
  let cards = [];
  // Students' sliders change the scenario all the time. Cards are made anew only when the list itself changes, so
  // that nothing disturbs the host's typing or swallows a click.
  const layOut = onChange(
    () => {
      const all = room.status.scenario.species;
      return {
        names: Object.keys(all),
        name: species(),
        rules: rulesOf(all[species()]).map(({ name }) => name),
        uses: Object.keys(all[species()]?.behaviors ?? {}),
      };
    },
    ({ names, name, rules }) => {
      setChoices(picker, names).value = name;
      cards = rules.map((rule, index) => ruleCard(room, name, rule, index));
      fill(
        list,
        cards.map(({ element }) => element),
      );
      behaviors.update();
    },
  );
  const update = () => {
    layOut();
    for (const show of cards.flatMap(({ updates }) => updates)) show();
  };
  room.on("status", update);
  update();
  return h(
    "div",
    { class: "section" },
    labeled("Species", picker),
    note("Each tick, a boid follows the first rule whose condition holds. Press Enter to apply a condition."),
    list,
    h(
      "div",
      {},
      fold("What a condition can use", "sensors", note(SENSORS)),
      newRuleForm(room, species),
      behaviors.element,
      speciesForm(room, species, choose),
    ),
  );
}
