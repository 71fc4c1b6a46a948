// Form fields made from the scenario's schema, so that a new parameter needs no new code here.

import { h, setText } from "../ui/dom.js";
import { expressionBox } from "../ui/expression-box.js";
import { FaultLine } from "../ui/fault-line.js";
import { slider } from "../ui/slider.js";
import { toastNotes } from "../ui/toast.js";
import { chip, labeled, setChoices, toggle } from "../ui/widgets.js";
import { rounded, titled } from "../ui/words.js";
import { allows, asExpression, BODY_TRAITS, flockOf, schemaAt, targetsIn, valueAt } from "./scenario.js";

/** @import { Room } from "../net/room.js" */
/** @import { Scenario } from "../net/types.js" */
/** @import { Schema } from "./scenario.js" */

/**
 * @typedef {{ element: HTMLElement, update: () => void }} Control
 * @typedef {{ path: string, label: string, context: string, schema: Schema, first?: () => object }} Field
 */

/** What the numbers of a list are called, by how many it has. @type {Record<number, string[]>} */
const ITEMS = { 2: ["from", "to"], 4: ["left", "top", "right", "bottom"] };

/**
 * What decides which fields there are, as opposed to what they show.
 * @param {Scenario} scenario
 */
export const layoutOf = ({ sliders, parameters, species, formulas, groups, grass }) => [
  sliders,
  [parameters, formulas, groups, grass && { grass }].map((table) => Object.keys(table ?? {})),
  Object.entries(species).map(([name, values]) => [
    name,
    Object.entries(values)
      .flatMap(([key, value]) => (typeof value === "object" ? [key] : []))
      .sort(),
    Object.keys(values.traits ?? {}),
    Object.entries(values.behaviors).map(([behavior, { kind }]) => [behavior, kind]),
  ]),
];

/** A set of fields that follow a room's scenario and change it. */
export class Fields {
  /** @type {(() => void)[]} */
  #updates = [];

  /**
   * @param {Room} room
   * @param {Schema} root
   */
  constructor(room, root) {
    this.room = room;
    this.root = root;
  }

  get scenario() {
    return this.room.status.scenario;
  }

  /** Shows the scenario's present values. */
  update() {
    for (const update of this.#updates) update();
  }

  /** @param {() => void} update is run now, and with each update of the fields */
  follow(update) {
    update();
    this.#updates.push(update);
  }

  /**
   * The keys of the table at `path`, in the schema's order.
   * @param {string} path
   */
  keysOf(path) {
    return Object.keys(schemaAt(this.root, this.scenario, path).properties ?? {});
  }

  /**
   * The control for a value, or null if it has none or this viewer may not use it.
   * @param {string} path
   * @param {{ label?: string, context?: string, range?: [number, number], first?: () => object }} [options] `first` gives
   *   what a table starts with when it is switched on
   */
  field(path, { label = titled(path.slice(path.lastIndexOf(".") + 1)), context, range, first } = {}) {
    const schema = schemaAt(this.root, this.scenario, path);
    const isForGuests = schema["x-guest"] || (range && path.startsWith("parameters."));
    if (!this.room.isHost && !isForGuests) return null;
    context ??= path
      .split(".")
      .slice(0, -1)
      .filter((step) => step !== "species" && step !== "behaviors")
      .join(" ");
    const control = this.#control({ path, label, context, schema, first }, range);
    if (!control) return null;
    this.follow(control.update);
    return control.element;
  }

  /**
   * @param {Field} field
   * @param {[number, number]} [range]
   * @returns {Control | null}
   */
  #control(field, range) {
    const { path, schema } = field;
    const words = schema.enum ?? schema.oneOf?.flatMap((choice) => choice.enum ?? choice.const ?? []);
    const names = this.#namesFor(field);
    const [, species, key] = path.split(".");
    const traits = Object.keys(valueAt(this.scenario, `species.${species}.traits`) ?? {});
    if (valueAt(this.scenario, `formulas.${path}`) !== undefined) return this.#formula(field);
    if (path === `species.${species}.${key}` && traits.includes(key) && BODY_TRAITS.some((name) => name === key)) {
      return this.#fixed(field, () => ["", "a trait: each boid has its own"]);
    }
    if (schema["x-expression"] && !range) return this.#expression(field);
    if (allows(schema, "number") || allows(schema, "integer")) return this.#number(field, range);
    if (allows(schema, "boolean")) return this.#switch(field);
    if (schema["x-color"]) return this.#color(field, [...new Set([...traits, ...schema["x-color"]])]);
    if (schema["x-names"]) return allows(schema, "array") ? this.#several(field, names) : this.#choice(field, names);
    if (words)
      return this.#choice(
        field,
        words.filter((word) => word !== null),
      );
    if (allows(schema, "object") && schema.properties) return this.#part(field);
    if (schema.items && allows(schema.items, "number")) return this.#numbers(field);
    return null;
  }

  /**
   * The names that a field can choose from.
   * @param {Field} field
   */
  #namesFor({ path, schema }) {
    const { species, play } = this.scenario;
    if (schema["x-names"] === "traits") {
      return [...new Set(play?.species.flatMap((name) => Object.keys(species[name]?.traits ?? {})))];
    }
    const takesGroups = !/^(groups|play)\./.test(path);
    return takesGroups ? targetsIn(this.scenario, schema["x-names"] === "targets") : Object.keys(species);
  }

  /** @type {(path: string, value: unknown) => Promise<void>} */
  #set = async (path, value) => {
    toastNotes(await this.room.command({ type: "set", path, value }));
  };

  /**
   * Wraps a control that changes in single steps, with a place for a refusal.
   * @param {string} path
   * @param {(send: (value: unknown) => void) => { element: HTMLElement, show: (value: any) => void }} build
   * @returns {Control}
   */
  #discrete(path, build) {
    const fault = new FaultLine();
    /** @type {string | undefined | null} */
    let shown = null;
    const { element, show } = build(async (value) => {
      if (!(await fault.attempt(this.#set(path, value)))) show(valueAt(this.scenario, path));
    });
    // Only a new value is shown, or an unrelated change would undo a click that is still on its way.
    const update = () => {
      const value = valueAt(this.scenario, path);
      if (JSON.stringify(value) !== shown) show(value);
      shown = JSON.stringify(value);
    };
    return { element: h("div", {}, element, fault.element), update };
  }

  /**
   * A value that cannot be set here.
   * @param {Field} field
   * @param {() => string[]} read gives the value, and the reason
   */
  #fixed({ label }, read) {
    const parts = [h("strong"), h("p", { class: "note" })];
    const update = () => {
      for (const [index, text] of read().entries()) setText(parts[index], text);
    };
    return { element: h("div", { class: "fixed" }, h("span", {}, label), parts), update };
  }

  /** @param {Field} field */
  #formula(field) {
    return this.#fixed(field, () => {
      const value = valueAt(this.scenario, field.path) ?? field.schema.default;
      const formula = valueAt(this.scenario, `formulas.${field.path}`);
      return [typeof value === "number" ? rounded(value) : "", `follows the formula ${formula}`];
    });
  }

  /** @param {Field} field */
  #expression({ path, label, context, schema }) {
    const placeholder = String(schema.default ?? "always");
    const { element, fault, update } = expressionBox(
      { rows: 1, placeholder, title: schema.description, "aria-label": `${label}, ${context}`, "data-key": path },
      () => String(valueAt(this.scenario, path) ?? ""),
      (text) => this.#set(path, asExpression(text)),
    );
    return { element: h("div", { class: "spaced" }, labeled(label, element), fault.element), update };
  }

  /**
   * @param {Field} field
   * @param {[number, number]} [range]
   */
  #number({ path, label, context, schema }, range) {
    const follows = schema["x-follows"] && `${path.split(".", 2).join(".")}.${schema["x-follows"]}`;
    const read = () => {
      const value = valueAt(this.scenario, path) ?? (follows ? valueAt(this.scenario, follows) : schema.default);
      // An expression has no place on a slider.
      return typeof value === "number" ? value : null;
    };
    const now = read() ?? 0;
    const [low, high] = range ?? schema["x-usual"] ?? [Math.min(0, 2 * now), Math.max(1, 2 * now)];
    const widens = this.room.isHost && !range && now > high;
    return slider({
      label,
      context,
      unit: schema["x-unit"],
      help: schema.description,
      unset: allows(schema, "null") ? "none" : undefined,
      span: [low, widens ? 2 * now : high],
      whole: allows(schema, "integer"),
      repeats: () => !this.room.isHost && this.room.status.policy.cooldowns.set > 0,
      read,
      write: (value) => this.#set(path, value),
    });
  }

  /** @param {Field} field */
  #numbers({ path, label, context }) {
    const items = /** @type {number[]} */ (valueAt(this.scenario, path) ?? []);
    const fields = items.map((_, index) =>
      this.field(`${path}.${index}`, { label: `${label} ${ITEMS[items.length]?.[index] ?? index}`, context }),
    );
    return { element: h("div", {}, fields), update: () => {} };
  }

  /** @param {Field} field */
  #switch({ path, label, schema }) {
    return this.#discrete(path, (send) => {
      const { element, input } = toggle(label, send, schema.description);
      return { element, show: (value) => Object.assign(input, { checked: Boolean(value) }) };
    });
  }

  /**
   * @param {Field} field
   * @param {string[]} words
   */
  #choice({ path, label, schema }, words) {
    return this.#discrete(path, (send) => {
      const select = h("select", { title: schema.description });
      select.addEventListener("change", () => send(select.value || null));
      const isOptional = valueAt(this.scenario, path) === undefined;
      setChoices(select, isOptional ? [["", "the default"], ...words] : words);
      return { element: labeled(label, select), show: (value) => Object.assign(select, { value: value ?? "" }) };
    });
  }

  /**
   * @param {Field} field
   * @param {string[]} names
   */
  #several({ path, label }, names) {
    if (names.length === 0) return null;
    return this.#discrete(path, (send) => {
      const changed = () => {
        const chosen = names.filter((_, index) => boxes[index].checked);
        send(chosen.length > 0 ? chosen : null);
      };
      const boxes = names.map(() => h("input", { type: "checkbox", onchange: changed }));
      const chips = names.map((name, index) => chip(boxes[index], name));
      const show = (/** @type {string[]} */ value = [path.split(".")[1]]) => {
        for (const [index, box] of boxes.entries()) box.checked = value.includes(names[index]);
      };
      return { element: h("fieldset", { class: "chips" }, h("legend", {}, label), chips), show };
    });
  }

  /**
   * @param {Field} field
   * @param {string[]} modes
   */
  #color({ path, label, context }, modes) {
    return this.#discrete(path, (send) => {
      const well = h("input", { type: "color", value: "#56c2ff", "aria-label": `Color of ${context}` });
      const select = h("select");
      select.addEventListener("change", () => send(select.value === "#" ? well.value : select.value || null));
      well.addEventListener("change", () => send(well.value));
      setChoices(select, [["", "automatic"], ["#", "one color"], ...modes.filter((mode) => mode !== "hunger")]);
      const show = (value = "") => {
        well.hidden = !value.startsWith("#");
        select.value = well.hidden ? value.replace(/^hunger$/, "energy") : "#";
        if (!well.hidden) well.value = value;
      };
      return { element: h("div", { class: "row" }, labeled(label, select), well), show };
    });
  }

  /**
   * A table that a species may have or lack, such as `feeding`.
   * @param {Field} field
   */
  #part({ path, label, schema, first }) {
    const required = Object.fromEntries((schema.required ?? []).map((key) => [key, flockOf(this.scenario)]));
    const control = this.#discrete(path, (send) => {
      const { element, input } = toggle(label, (on) => send(on ? (first?.() ?? required) : null), schema.description);
      return { element, show: (value) => Object.assign(input, { checked: Boolean(value) }) };
    });
    const keys = valueAt(this.scenario, path) ? this.keysOf(path) : [];
    control.element.append(
      h(
        "div",
        { class: "nested" },
        keys.map((key) => this.field(`${path}.${key}`)),
      ),
    );
    return control;
  }
}
