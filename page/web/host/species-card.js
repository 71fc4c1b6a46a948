// A species on one card: its name, number and look, whom it hunts, flees, flocks with and eats, and the rest in folds.

import { lineColor } from "../draw/palette.js";
import { build, removePart } from "../room/edits.js";
import { field, fieldsOf } from "../room/fields.js";
import { membersOf } from "../room/scenario.js";
import { preferences } from "../ui/preferences.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { chip, chips, colorBox, fold, iconButton, note, textBox, withFaultLine } from "../ui/widgets.js";
import { named } from "../ui/words.js";
import { behaviors } from "./behaviors.js";
import { ownMetrics } from "./named-expressions.js";
import { rules } from "./rules.js";
import { traits } from "./traits.js";
import { variables } from "./variables.js";

/** @import { Room } from "../net/room.js" */
/** @import { Relation } from "../net/types.js" */
/** @import { FaultLine } from "../ui/fault-line.js" */

/** The keys of a species that its card, or another fold than that of its body, has. */
const ELSEWHERE = ["count", "size", "max_speed", "behaviors", "traits", "feeding", "catching", "death", "breeding"];

/**
 * To whom a species stands in each relation, as its behaviors and tables say.
 * @type {(room: Room, name: string) => Record<Relation, string[]>}
 */
function relationsOf({ status: { scenario }, world }, name) {
  const { behaviors, catching, feeding } = scenario.species[name];
  const ofKinds = (/** @type {string[]} */ ...kinds) =>
    Object.values(behaviors).filter(({ kind }) => kinds.includes(kind));
  const members = (/** @type {(string | undefined)[]} */ names) =>
    names.flatMap((it) => (it ? membersOf(scenario, it) : []));
  const hasFood = scenario.food.length > 0 || world.food.size > 0;
  return {
    hunts: members([catching?.target, ...ofKinds("pursue").map(({ target }) => target)]),
    flees: members(ofKinds("flee", "evade").map(({ target }) => target)),
    flocks_with: members(ofKinds("alignment", "cohesion").flatMap((behavior) => behavior.with ?? name)),
    eats: [...(feeding?.reach && hasFood ? ["food"] : []), ...(feeding?.graze && scenario.grass ? ["grass"] : [])],
  };
}

/** @type {(room: Room, species: string, fault: FaultLine) => ReturnType<typeof h>} */
function relations(room, species, fault) {
  const all = Object.keys(room.status.scenario.species);
  const now = relationsOf(room, species);
  /** @type {(relation: Relation, legend: string, choices: string[]) => ReturnType<typeof h> | false} */
  const line = (relation, legend, choices) => {
    const one = (/** @type {string} */ other) =>
      chip(named(other), now[relation].includes(other), (on) =>
        fault.attempt(build(room, { type: "relate", species, relation, other, on })),
      );
    return choices.length > 0 && chips(legend, choices.map(one));
  };
  // A species hunts or flees its own kind only where its scenario was written so.
  const others = (/** @type {Relation} */ relation) =>
    all.filter((other) => other !== species || now[relation].includes(other));
  return h(
    "div",
    { class: "relations" },
    line("hunts", t("Hunts"), others("hunts")),
    room.status.scenario.species[species].catching?.respawn &&
      note(t("A new one takes the place of each that is caught.")),
    line("flees", t("Flees"), others("flees")),
    line("flocks_with", t("Flocks with"), all),
    line("eats", t("Eats"), ["food", "grass"]),
    all.length === 1 && note(t("Add a second species, and one can hunt the other.")),
  );
}

/** @type {(room: Room, species: string) => ReturnType<typeof traits>} */
function life(room, species) {
  const path = `species.${species}`;
  const { feeding, catching, count } = room.status.scenario.species[species];
  // The defaults would have all die or breed in every tick.
  const death = feeding ? { when: "energy < 0", chance: 0.01 } : { chance: 0.001 };
  return [
    field(room, `${path}.feeding`, { label: t("Energy") }),
    catching && [
      h("h3", {}, t("Catching")),
      h("div", { class: "nested" }, fieldsOf(room, `${path}.catching`, ["target"])),
    ],
    field(room, `${path}.death`, { first: death }),
    field(room, `${path}.breeding`, { first: { chance: 0.001, limit: Math.max(2 * count, 100) } }),
  ];
}

/** @type {(room: Room, species: string) => ReturnType<typeof h>} */
export function speciesCard(room, species) {
  const [path, name] = [`species.${species}`, named(species)];
  const { species: all } = room.status.scenario;
  const { color } = all[species];
  const head = withFaultLine((fault) =>
    h(
      "div",
      { class: "heading" },
      colorBox(
        color?.startsWith("#") ? color : lineColor(preferences.theme, all, species),
        t("Color of {name}", { name }),
        (color) => fault.attempt(room.set(`${path}.color`, color)),
      ),
      textBox(name, (to) => fault.attempt(build(room, { type: "rename_species", species, name: to })), {
        class: "grow title",
        autocapitalize: "off",
        "aria-label": t("Name of {name}", { name }),
      }),
      iconButton("erase", t("Remove the species {name}", { name }), () => fault.attempt(removePart(room, path))),
    ),
  );
  return h(
    "li",
    { key: species, class: "species-card" },
    h(
      "div",
      { role: "group", "aria-label": name },
      head,
      field(room, `${path}.count`, { label: t("How many") }),
      field(room, `${path}.size`),
      field(room, `${path}.max_speed`, { label: t("Speed") }),
      withFaultLine((fault) => relations(room, species, fault)),
      fold(t("More about {name}", { name }), () => [
        fold(t("Rules"), () => rules(room, species)),
        fold(t("Behaviors"), () => behaviors({ room, species })),
        fold(t("Variables"), () => variables(room, species)),
        fold(t("Life and death"), () => life(room, species)),
        fold(t("Traits"), () => traits(room, species)),
        fold(t("Measures"), () => ownMetrics(room, species)),
        fold(t("Body and senses"), () => fieldsOf(room, path, ELSEWHERE)),
      ]),
    ),
  );
}
