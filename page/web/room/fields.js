// Form fields made from the scenario's schema, so that a new parameter needs no new code here.

import { expressionBox } from "../ui/expression-box.js";
import { dragOf } from "../ui/presses.js";
import { slider } from "../ui/slider.js";
import { served, t } from "../ui/text.js";
import { attempt, withNotes } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { chip, chips, iconButton, labeled, note, select, textBox, toggle, withFaultLine } from "../ui/widgets.js";
import { capitalized, named, namedChoices, pathInWords, rounded, titled } from "../ui/words.js";
import { editSliders, removePart } from "./edits.js";
import { allows, asExpression, BODY_TRAITS, namesIn, schemaAt, targetsIn, valueAt } from "./scenario.js";

/** @import { Room } from "../net/room.js" */
/** @import { Children, Props, View } from "../ui/view.js" */
/** @import { Schema } from "./scenario.js" */

/**
 * @typedef {object} FieldOptions
 * @property {string} [label]
 * @property {string} [context] what tells it from others with the same label
 * @property {number[]} [range] the ends of its slider
 * @property {boolean} [isSlider] whether it is shown as one of the scenario's own sliders
 * @property {string} [placeholder] for an expression that is left out
 * @property {object} [first] what a table starts with when it is switched on
 *
 * @typedef {FieldOptions & { room: Room, path: string, label: string, context: string, schema: Schema, value: any, help?: string }} Field
 */

/** The most characters in a slider's label. */
const LONGEST_LABEL = 64;

/**
 * The controls for the keys of a table, in the schema's order.
 * @type {(room: Room, path: string, except?: string[]) => View[]}
 */
export const fieldsOf = (room, path, except = []) =>
  Object.keys(schemaAt(room.status.scenario, path).properties ?? {})
    .filter((key) => !except.includes(key))
    .map((key) => field(room, `${path}.${key}`));

/**
 * The control for a value, or null if it has none.
 * @type {(room: Room, path: string, options?: FieldOptions) => View}
 */
export function field(room, path, options = {}) {
  const { scenario } = room.status;
  const steps = path.split(".");
  const schema = schemaAt(scenario, path);
  const view = control({
    label: titled(steps[steps.length - 1]),
    context: pathInWords(steps.slice(0, -1).join(".")),
    help: schema.description && served(schema.description),
    ...options,
    ...{ room, path, schema, value: valueAt(scenario, path) },
  });
  return view && h("div", { key: path, class: "field" }, view);
}

/** @type {(field: Field) => Children} */
function control(field) {
  const { room, path, schema, value, label } = field;
  const { scenario } = room.status;
  const words = schema.enum ?? schema.oneOf?.flatMap((choice) => choice.enum ?? choice.const ?? []);
  const [, species, key] = path.split(".");
  const [traits, variables] = ["traits", "variables"].map((table) =>
    Object.keys(valueAt(scenario, `species.${species}.${table}`) ?? {}),
  );
  const formula = valueAt(scenario, `formulas.${path}`);
  if (formula !== undefined)
    return fixed(label, value ?? schema.default, t("follows the formula {formula}", { formula: String(formula) }));
  if (path === `species.${species}.${key}` && BODY_TRAITS.some((name) => name === key)) {
    if (traits.includes(key)) return fixed(label, null, t("a trait: each boid has its own"));
    if (variables.includes(key)) return fixed(label, null, t("a variable: each boid has its own"));
  }
  if (schema["x-expression"] && !field.isSlider) return expression(field);
  if (allows(schema, "number") || allows(schema, "integer")) return number(field);
  if (allows(schema, "boolean")) return discrete(field, (send) => toggle(label, Boolean(value), send, field.help));
  const pictures = Object.keys(scenario.fields ?? {}).filter((name) => scenario.fields?.[name].pixels);
  if (schema["x-color"])
    return color(field, [...new Set([...traits, ...variables, ...pictures, ...schema["x-color"]])]);
  if (schema["x-names"]) return (allows(schema, "array") ? several : choice)(field, namesFor(field));
  if (words)
    return choice(
      field,
      words.flatMap((word) => word ?? []),
    );
  if (allows(schema, "string"))
    return discrete(field, (send) =>
      labeled(
        label,
        textBox(value ?? "", (text) => send(text || null), { title: field.help }),
      ),
    );
  if (allows(schema, "object") && schema.properties) return part(field);
  return schema.items && allows(schema.items, "number") ? numbers(field) : null;
}

/**
 * The names that a field can choose from.
 * @param {Field} field
 */
function namesFor({ room, path, schema }) {
  const { scenario } = room.status;
  const { species, play } = scenario;
  if (schema["x-names"] === "traits")
    return [...new Set(play?.species.flatMap((name) => Object.keys(species[name]?.traits ?? {})))];
  return /^(groups|play)\./.test(path) ? Object.keys(species) : targetsIn(scenario, schema["x-names"] === "targets");
}

/**
 * A control that changes in single steps, with a place for a refusal.
 * @type {(field: Field, draw: (send: (value: unknown) => Promise<boolean>) => Children) => View}
 */
const discrete = ({ room, path }, draw) =>
  withFaultLine((fault) => draw((value) => fault.attempt(room.set(path, value))));

/**
 * A value that cannot be set here.
 * @type {(label: string, value: unknown, reason: string) => View}
 */
const fixed = (label, value, reason) =>
  h(
    "div",
    { class: "fixed" },
    h("span", {}, label),
    h("strong", {}, typeof value === "number" && rounded(value)),
    note(reason),
  );

/**
 * The host's button that makes a number one of the scenario's sliders, which guests may move too.
 * @type {(field: Field, range: number[]) => View}
 */
function pin({ room, path, label, context, schema }, range) {
  const isPinned = room.status.scenario.sliders.some((slider) => slider.path === path);
  const name = capitalized(context ? `${context}: ${label.toLowerCase()}` : label);
  const guests = !schema["x-guest"] && !path.startsWith("parameters.");
  const added = isPinned ? [] : [{ label: [...name].slice(0, LONGEST_LABEL).join(""), path, range, guests }];
  const change = () => attempt(editSliders(room, (all) => [...all.filter((slider) => slider.path !== path), ...added]));
  return iconButton("tune", t("Make a slider: {name}", { name }), change, {
    class: "icon-button pin",
    "aria-pressed": isPinned,
  });
}

/**
 * The ends of a number's slider.
 * @type {(field: Field, now: number) => number[]}
 */
function spanFor({ range, schema }, now) {
  const [low, high] = range ?? schema["x-usual"] ?? [Math.min(0, 2 * now), Math.max(1, 2 * now)];
  return [low, !range && now > high ? Math.min(2 * now, schema.maximum ?? Infinity) : high];
}

/**
 * The box for the expression at a path.
 * @type {(room: Room, path: string, field: Props) => View}
 */
export function expressionAt(room, path, field) {
  const value = valueAt(room.status.scenario, path) ?? "";
  const takesNumbers = allows(schemaAt(room.status.scenario, path), "number");
  const write = (/** @type {string} */ text) =>
    room.setInTurn(path, takesNumbers ? asExpression(text) : text || null).then(withNotes);
  return expressionBox({
    ...{ path, field, write },
    value: Array.isArray(value) ? `[${value.join(", ")}]` : String(value),
    names: () => namesIn(room.status.scenario),
  });
}

/** @param {Field} field */
function expression(field) {
  const {
    room,
    path,
    label,
    context,
    schema,
    value,
    help,
    placeholder = String(schema.default ?? t("always")),
  } = field;
  const props = { placeholder, title: help, "aria-label": `${label}, ${context}` };
  const box = labeled(label, (id) => expressionAt(room, path, { id, ...props }));
  return h("div", { class: "row spaced" }, box, typeof value === "number" && pin(field, spanFor(field, value)));
}

/** @param {Field} field */
function number(field) {
  const { room, path, label, context, schema, help, isSlider } = field;
  const follows = schema["x-follows"] && `${path.split(".", 2).join(".")}.${schema["x-follows"]}`;
  const given = field.value ?? (follows ? valueAt(room.status.scenario, follows) : schema.default);
  // An expression has no place on a slider.
  const value = typeof given === "number" ? given : null;
  const span = spanFor(field, value ?? 0);
  return slider({
    ...{ label, context, help, span, value },
    unit: schema["x-unit"] && served(schema["x-unit"]),
    unset: allows(schema, "null") ? t("none") : undefined,
    whole: allows(schema, "integer"),
    repeats: !room.isHost && (room.status.policy.cooldowns?.set ?? 0) > 0,
    extra: !isSlider && pin(field, span),
    write: (value) => room.set(path, value, dragOf(path)).then(withNotes),
  });
}

/** @param {Field} field */
function numbers({ room, path, label, context, value = [] }) {
  const names = value.length === 2 ? [t("from"), t("to")] : [t("left"), t("top"), t("right"), t("bottom")];
  return names
    .slice(0, value.length)
    .map((name, index) => field(room, `${path}.${index}`, { label: `${label} ${name}`, context }));
}

/** @type {(field: Field, words: string[]) => View} */
function choice(field, words) {
  const { label, value, help } = field;
  const choices = namedChoices(words);
  if (value === undefined) choices.unshift(["", t("the default")]);
  return discrete(field, (send) =>
    labeled(
      label,
      select(choices, value ?? "", (word) => send(word || null), { title: help }),
    ),
  );
}

/** @type {(field: Field, names: string[]) => View} */
function several({ room, path, label }, names) {
  /** @type {(scenario: Parameters<typeof valueAt>[0]) => string[]} */
  const chosenIn = (scenario) => valueAt(scenario, path) ?? (path.startsWith("species.") ? [path.split(".")[1]] : []);
  /** @type {(name: string, on: boolean) => Promise<unknown>} */
  const change = (name, on) =>
    room.edit((scenario) => {
      const chosen = names.filter((other) => (other === name ? on : chosenIn(scenario).includes(other)));
      return { type: "set", path, value: chosen.length > 0 ? chosen : null };
    });
  const isOn = (/** @type {string} */ name) => chosenIn(room.status.scenario).includes(name);
  return (
    names.length > 0 &&
    withFaultLine((fault) =>
      chips(
        label,
        names.map((name) => chip(named(name), isOn(name), (on) => fault.attempt(change(name, on)))),
      ),
    )
  );
}

/** @type {(field: Field, modes: string[]) => View} */
function color(field, modes) {
  const { label, value = "" } = field;
  const isPlain = value.startsWith("#");
  /** @type {[string, string][]} */
  const choices = modes
    .filter((mode) => mode !== "hunger")
    .map((mode) => [mode, t("by {name}", { name: named(mode) })]);
  choices.unshift(["", t("automatic")]);
  if (isPlain) choices.unshift([value, t("one color")]);
  return discrete(field, (send) =>
    labeled(
      label,
      select(choices, value.replace(/^hunger$/, "energy"), (mode) => send(mode || null)),
    ),
  );
}

/**
 * A table that may be there or not, such as `feeding`.
 * @param {Field} field
 */
function part({ room, path, label, value, help, first = {} }) {
  const change = (/** @type {boolean} */ on) => (on ? room.set(path, first) : removePart(room, path));
  return [
    withFaultLine((fault) => toggle(label, Boolean(value), (on) => fault.attempt(change(on)), help)),
    value && h("div", { class: "nested" }, fieldsOf(room, path)),
  ];
}
