// Form fields made from the scenario's schema, so that a new parameter needs no new code here.

import { asRefusal } from "../net/api.js";
import { h, setText } from "../ui/dom.js";
import { slider } from "../ui/slider.js";
import { toast } from "../ui/toast.js";
import { labeled, setChoices, toggle } from "../ui/widgets.js";
import { titled } from "../ui/words.js";
import { allows, flockOf, schemaAt, valueAt } from "./scenario.js";

/** @import { Room } from "../net/room.js" */
/** @import { Schema } from "./scenario.js" */

/**
 * @typedef {{ element: HTMLElement, update: () => void }} Control
 * @typedef {{ path: string, label: string, context: string, schema: Schema }} Field
 */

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
   * @param {{ label?: string, context?: string, range?: [number, number] }} [options]
   */
  field(path, { label = titled(path.slice(path.lastIndexOf(".") + 1)), context, range } = {}) {
    const schema = schemaAt(this.root, this.scenario, path);
    const isForGuests = schema["x-guest"] || (range && path.startsWith("parameters."));
    if (!this.room.isHost && !isForGuests) return null;
    context ??= path
      .split(".")
      .slice(0, -1)
      .filter((step) => step !== "species" && step !== "behaviors")
      .join(" ");
    const control = this.#control({ path, label, context, schema }, range);
    if (!control) return null;
    control.update();
    this.#updates.push(control.update);
    return control.element;
  }

  /**
   * @param {Field} field
   * @param {[number, number]} [range]
   * @returns {Control | null}
   */
  #control(field, range) {
    const { schema } = field;
    const words = schema.enum ?? schema.oneOf?.flatMap((choice) => choice.enum ?? choice.const ?? []);
    const names = Object.keys(this.scenario.species).concat(schema["x-names"] === "targets" ? ["food"] : []);
    if (allows(schema, "number") || allows(schema, "integer")) return this.#number(field, range);
    if (allows(schema, "boolean")) return this.#switch(field);
    if (schema["x-color"]) return this.#color(field, schema["x-color"]);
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

  /** @type {(path: string, value: unknown) => Promise<void>} */
  #set = async (path, value) => {
    const { notes } = await this.room.command({ type: "set", path, value });
    if (notes?.length) toast(notes.join(" "));
  };

  /**
   * Wraps a control that changes in single steps, with a place for a refusal.
   * @param {string} path
   * @param {(send: (value: unknown) => void) => { element: HTMLElement, show: (value: any) => void }} build
   * @returns {Control}
   */
  #discrete(path, build) {
    const fault = h("p", { class: "fault", role: "alert" });
    /** @type {string | undefined | null} */
    let shown = null;
    const { element, show } = build(async (value) => {
      try {
        setText(fault, "");
        await this.#set(path, value);
      } catch (error) {
        const refusal = asRefusal(error);
        setText(fault, refusal.faults[0]?.message ?? refusal.message);
        show(valueAt(this.scenario, path));
      }
    });
    // Only a new value is shown, or an unrelated change would undo a click that is still on its way.
    const update = () => {
      const value = valueAt(this.scenario, path);
      if (JSON.stringify(value) !== shown) show(value);
      shown = JSON.stringify(value);
    };
    return { element: h("div", {}, element, fault), update };
  }

  /**
   * @param {Field} field
   * @param {[number, number]} [range]
   */
  #number({ path, label, context, schema }, range) {
    const follows = schema["x-follows"] && `${path.split(".", 2).join(".")}.${schema["x-follows"]}`;
    const read = () => valueAt(this.scenario, path) ?? (follows ? valueAt(this.scenario, follows) : null);
    const [low, high] = range ?? schema["x-usual"] ?? [Math.min(0, 2 * read()), Math.max(1, 2 * read())];
    const widens = this.room.isHost && !range && read() > high;
    return slider({
      label,
      context,
      unit: schema["x-unit"],
      help: schema.description,
      unset: allows(schema, "null") ? "none" : undefined,
      span: [low, widens ? 2 * read() : high],
      whole: allows(schema, "integer"),
      read,
      write: (value) => this.#set(path, value),
    });
  }

  /** @param {Field} field */
  #numbers({ path, label, context }) {
    const items = /** @type {number[]} */ (valueAt(this.scenario, path) ?? []);
    const fields = items.map((_, index) =>
      this.field(`${path}.${index}`, { label: `${label} ${["from", "to"][index] ?? index}`, context }),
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
    return this.#discrete(path, (send) => {
      const changed = () => {
        const chosen = names.filter((_, index) => boxes[index].checked);
        send(chosen.length > 0 ? chosen : null);
      };
      const boxes = names.map(() => h("input", { type: "checkbox", onchange: changed }));
      const chips = names.map((name, index) => h("label", { class: "chip" }, boxes[index], name));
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
      setChoices(select, [["", "automatic"], ["#", "one color"], ...modes]);
      const show = (value = "") => {
        well.hidden = !value.startsWith("#");
        select.value = well.hidden ? value : "#";
        if (!well.hidden) well.value = value;
      };
      return { element: h("div", { class: "row" }, labeled(label, select), well), show };
    });
  }

  /**
   * A table that a species may have or lack, such as `feeding`.
   * @param {Field} field
   */
  #part({ path, label, schema }) {
    const required = Object.fromEntries((schema.required ?? []).map((key) => [key, flockOf(this.scenario)]));
    const control = this.#discrete(path, (send) => {
      const { element, input } = toggle(label, (on) => send(on ? required : null), schema.description);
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
