// A species' traits as the host edits them.

import { BODY_TRAITS, spanOf } from "../room/scenario.js";
import { h, onChange } from "../ui/dom.js";
import { FaultLine } from "../ui/fault-line.js";
import { fold, form, iconButton, labeled, note, row, submitButton } from "../ui/widgets.js";
import { titled } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Trait } from "../net/types.js" */
/** @import { Fields } from "../room/fields.js" */

const ENDS = ["Starts from", "Starts up to", "Lowest", "Highest"];

/** @type {(room: Room, species: string, changes: object) => Promise<unknown>} */
const patchSpecies = (room, species, changes) =>
  room.command({ type: "patch", patch: { species: { [species]: changes } } });

/**
 * Its start and range are sent together, since a new range may need a new start.
 * @param {Fields} fields
 * @param {string} species
 * @param {string} name
 */
export function traitCard(fields, species, name) {
  const { room } = fields;
  const values = () => fields.scenario.species[species];
  /** @returns {Trait} */
  const trait = () => values()?.traits?.[name] ?? { start: 0, mutation: 0 };
  const fault = new FaultLine();
  /** @type {(event: { target: HTMLElement }) => unknown} */
  const send = ({ target }) => {
    fault.clear();
    fault.field = target;
    const [from, to, ...range] = boxes.map((box) => box.valueAsNumber);
    if ([from, to, ...range].some(Number.isNaN)) return fault.show("Give a number in each of the four boxes.");
    const start = from === to ? from : [from, to];
    return fault.attempt(patchSpecies(room, species, { traits: { [name]: { start, range } } }));
  };
  const boxes = ENDS.map((label) =>
    h("input", {
      type: "number",
      step: "any",
      "aria-label": `${label}, ${name}`,
      "aria-describedby": fault.element.id,
      onchange: send,
    }),
  );
  const ends = () => {
    const { start } = trait();
    return [...(Array.isArray(start) ? start : [start, start]), ...spanOf(trait())];
  };
  /** @type {number[]} */
  let shown = [];
  const show = onChange(ends, (numbers) => {
    // The answer to one box must not wipe what is being typed into the next.
    for (const [index, box] of boxes.entries()) {
      if (box !== document.activeElement || numbers[index] !== shown[index]) box.value = String(numbers[index]);
    }
    shown = numbers;
    fault.clear();
  });
  fields.follow(show);

  const remove = () =>
    fault.attempt(
      patchSpecies(room, species, { traits: { [name]: null }, ...(values().color === name && { color: null }) }),
    );
  const [low, high] = spanOf(trait());
  const pair = (/** @type {number} */ first) => row([first, first + 1].map((at) => labeled(ENDS[at], boxes[at])));
  return h(
    "li",
    { class: "rule-card" },
    h(
      "div",
      { class: "heading" },
      h("strong", { class: "grow" }, titled(name)),
      iconButton("erase", `Remove the trait ${name}`, remove),
    ),
    h("div", { class: "group" }, pair(0), pair(2), fault.element),
    fields.field(`species.${species}.traits.${name}.mutation`, { context: name, range: [0, (high - low) / 2 || 1] }),
  );
}

/**
 * @param {Room} room
 * @param {() => string} species
 */
export function newTraitForm(room, species) {
  const name = h("input", { type: "text", required: true, autocapitalize: "off" });
  const fault = new FaultLine(name);
  const add = async () => {
    const wanted = name.value.trim();
    const values = room.status.scenario.species[species()];
    if (Object.keys(values.traits ?? {}).includes(wanted))
      return fault.show(`There is already a trait called ${wanted}.`);
    const key = BODY_TRAITS.find((key) => key === wanted);
    const usual = (key && values[key]) || 0;
    const trait = usual
      ? { start: usual, range: [usual / 2, 2 * usual], mutation: usual / 20 }
      : { start: [0, 1], range: [0, 1], mutation: 0.05 };
    if (await fault.attempt(patchSpecies(room, species(), { traits: { [wanted]: trait } }))) name.value = "";
  };
  return fold(
    "Add a trait",
    "new trait",
    form(add, labeled("Trait name", name), submitButton("plus", "Add trait")),
    fault.element,
    note(
      `${BODY_TRAITS.join(", ")} change the boid itself. Any other name is for expressions, such as a behavior’s scale.`,
    ),
  );
}
