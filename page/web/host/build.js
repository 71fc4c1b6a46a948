// The Build tab: the world's title, a card for each species, and the rest of the scenario in folds. Or all as text.

import { backend } from "../net/backend.js";
import { build, editSliders, removePart } from "../room/edits.js";
import { field, fieldsOf } from "../room/fields.js";
import { flockOf } from "../room/scenario.js";
import { download } from "../ui/download.js";
import { served, t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import {
  button,
  fold,
  group,
  iconButton,
  labeled,
  nameForm,
  note,
  numberBox,
  row,
  section,
  textBox,
  withFaultLine,
} from "../ui/widgets.js";
import { named, pathInWords, titleOf } from "../ui/words.js";
import { formulas } from "./formulas.js";
import { definitions } from "./named-expressions.js";
import { speciesCard } from "./species-card.js";
import { textEditor } from "./text-editor.js";
import { cellFor, worldFields } from "./world-fields.js";

/** @import { Room } from "../net/room.js" */
/** @import { Slider } from "../room/edits.js" */

/** Grass that is switched on has about this many cells. */
const FIRST_CELLS = 2000;

/** @param {Room} room */
function details(room) {
  const { description, saved_as } = room.status;
  return withFaultLine((fault) => {
    const set = (/** @type {string} */ path, /** @type {string | null} */ text) => fault.attempt(room.set(path, text));
    const about = textBox(served(description), (text) => set("description", text), { type: null, rows: 2 });
    return h(
      "div",
      { class: "group" },
      labeled(
        t("Title"),
        textBox(titleOf(room.status), (text) => set("title", text || null), { class: "title" }),
      ),
      labeled(t("Description"), { ...about, tag: "textarea" }),
      note(
        saved_as
          ? t("Saved among your worlds, under Scenarios.")
          : t("Change anything here, and this is saved as a world of yours."),
      ),
    );
  });
}

/** @type {(room: Room, slider: Slider) => ReturnType<typeof h>} */
function sliderCard(room, { label, path, range }) {
  const name = served(label);
  const edit = (/** @type {(slider: Slider) => Slider[]} */ change) =>
    editSliders(room, (all) => all.flatMap((slider) => (slider.path === path ? change(slider) : slider)));
  const controls = withFaultLine((fault) => {
    const end = (/** @type {string} */ words, /** @type {number} */ at) => {
      const change = (/** @type {number} */ to) =>
        edit((it) => [{ ...it, range: it.range.map((old, nth) => (nth === at ? to : old)) }]);
      return labeled(
        words,
        numberBox(range[at], (to) => fault.attempt(change(to)), { "aria-label": `${words}, ${name}` }),
      );
    };
    const relabel = (/** @type {string} */ label) => fault.attempt(edit((it) => [{ ...it, label }]));
    return [
      h(
        "div",
        { class: "heading" },
        textBox(name, relabel, {
          class: "grow",
          "aria-label": t("Label of the slider for {name}", { name: pathInWords(path) }),
        }),
        iconButton("erase", t("Remove the slider {name}", { name }), () => fault.attempt(edit(() => []))),
      ),
      row(end(t("Lowest"), 0), end(t("Highest"), 1)),
    ];
  });
  return h("li", { key: path, class: "rule-card slider-card" }, controls);
}

/** @param {Room} room */
function groups(room) {
  const { scenario } = room.status;
  const names = Object.keys(scenario.groups ?? {});
  const item = (/** @type {string} */ name) =>
    h(
      "li",
      { key: name },
      h("div", { class: "grow" }, field(room, `groups.${name}`, { label: named(name) })),
      iconButton("erase", t("Remove the group {name}", { name: named(name) }), () =>
        attempt(removePart(room, `groups.${name}`)),
      ),
    );
  const add = (/** @type {string} */ name) =>
    room.command({ type: "patch", patch: { groups: { [name]: [flockOf(scenario)] } } });
  return [
    note(t("A group’s name stands for all its species, wherever a behavior, a condition or a hunter names one.")),
    h("ul", { class: "list" }, names.map(item)),
    nameForm({ label: t("Group name"), action: t("Add group"), taken: names, add }),
  ];
}

/** @param {Room} room */
function parameters(room) {
  const names = Object.keys(room.status.scenario.parameters ?? {});
  const item = (/** @type {string} */ name) =>
    h(
      "li",
      { key: name },
      h("div", { class: "grow" }, field(room, `parameters.${name}`)),
      iconButton("erase", t("Remove {name}", { name: named(name) }), () =>
        attempt(removePart(room, `parameters.${name}`)),
      ),
    );
  const add = (/** @type {string} */ name) => room.command({ type: "patch", patch: { parameters: { [name]: 1 } } });
  return [
    note(t("A parameter is a number with a name, for conditions and formulas to use.")),
    h("ul", { class: "list" }, names.map(item)),
    nameForm({ label: t("Parameter name"), action: t("Add parameter"), taken: names, add }),
  ];
}

/** @param {Room} room */
function cards(room) {
  const { scenario } = room.status;
  const names = Object.keys(scenario.species);
  const cell = cellFor(scenario, FIRST_CELLS);
  const add = (/** @type {string} */ name) => build(room, { type: "add_species", name });
  const example = names.length === 0 ? t("rabbits") : t("red foxes");
  return section(
    details(room),
    group(
      t("Species"),
      nameForm({ label: t("Name of a new species"), action: t("Add species"), example, add }),
      names.length === 0 &&
        note(t("Begin with the prey: the first species is a flock, and later ones are few and fast.")),
      h(
        "ul",
        { class: "rule-cards" },
        names.map((name) => speciesCard(room, name)),
      ),
    ),
    h(
      "div",
      {},
      fold(backend.isLocal ? t("Sliders") : t("Sliders for the class"), () => [
        note(t("The button beside any number makes it a slider, which anyone may move.")),
        h(
          "ul",
          { class: "rule-cards" },
          scenario.sliders.map((slider) => sliderCard(room, slider)),
        ),
      ]),
      fold(t("The world and its grass"), () => [
        fieldsOf(room, "world"),
        field(room, "grass", { first: { cell, regrow: 600 } }),
      ]),
      fold(t("Fields: scent, light and pictures"), () => worldFields(room)),
      names.length > 0 &&
        fold(t("A game"), () =>
          field(room, "play", { label: t("Students play in this world"), first: { species: [flockOf(scenario)] } }),
        ),
      fold(t("Advanced"), () => [
        fold(t("Parameters"), () => parameters(room)),
        fold(t("Definitions"), () => definitions(room)),
        fold(t("Groups"), () => groups(room)),
        fold(t("Formulas"), () => formulas({ room })),
      ]),
    ),
    row(
      button(t("Download this world"), () => download(`${room.path}/scenario?format=toml`, room.key), {
        icon: "download",
      }),
    ),
  );
}

export const buildSection = component(
  (_, /** @type {{ room: Room, editing: { isText: boolean } }} */ { room, editing }) => {
    /** Once it has been opened, the editor is only hidden, and so keeps what was typed. */
    let hasEditor = false;
    const choice = (/** @type {string} */ label, /** @type {boolean} */ isText) =>
      button(label, () => Object.assign(editing, { isText }), { "aria-pressed": editing.isText === isText });
    return () => {
      hasEditor ||= editing.isText;
      return section(
        h(
          "div",
          { class: "row choices", role: "group", "aria-label": t("How to edit") },
          choice(t("Cards"), false),
          choice(t("Text"), true),
        ),
        !editing.isText && cards(room),
        hasEditor && h("div", { hidden: !editing.isText }, textEditor({ room })),
      );
    };
  },
);
