// Choosing what to play: a species, and its traits with what they will cost.

import { clamp } from "../draw/camera.js";
import { Throttle } from "../net/pacing.js";
import { recall, remember } from "../net/storage.js";
import { spanOf } from "../room/scenario.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h, setText } from "../ui/dom.js";
import { FaultLine } from "../ui/fault-line.js";
import { slider } from "../ui/slider.js";
import { button, labeled, note, setChoices } from "../ui/widgets.js";
import { counted, rounded, titled } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { PlayTable } from "../net/types.js" */
/** @import { Player } from "./player.js" */

/** @typedef {Record<string, number>} Design */

/**
 * Whether there is anything to choose before playing.
 * @param {PlayTable} table
 */
export const hasChoices = ({ species, traits = [] }) => species.length > 1 || traits.length > 0;

/**
 * The energy that a design costs, on a bar from the cheapest design to the dearest.
 * @param {Room} room
 * @param {string} species
 * @param {[name: string, span: number[]][]} spans
 */
function costMeter(room, species, spans) {
  const text = h("p", { role: "status" }, "Working out the cost…");
  const bar = h("div", { class: "meter" });
  const ends = h(
    "div",
    { class: "heading note", "aria-hidden": "true" },
    h("span", {}, "cheap"),
    h("span", {}, "hungry"),
  );
  /** @type {(design: Design) => Promise<number>} */
  const costOf = async (design) => {
    const query = new URLSearchParams({ traits: JSON.stringify(design) });
    return (await room.request("GET", `species/${encodeURIComponent(species)}/cost?${query}`)).cost;
  };
  /** The costs of the designs with every trait at one end. @type {number[] | null} */
  let extremes = null;
  const asking = new Throttle(
    async (/** @type {Design} */ design) => {
      const atEnd = (/** @type {number} */ end) => Object.fromEntries(spans.map(([name, span]) => [name, span[end]]));
      extremes ??= await Promise.all([0, 1].map((end) => costOf(atEnd(end))));
      const cost = await costOf(design);
      const least = Math.min(cost, ...extremes);
      bar.style.setProperty("--share", String((cost - least) / (Math.max(cost, ...extremes) - least) || 0));
      fill(text, "Each burns ", h("strong", {}, rounded(60 * cost)), " energy a second.");
    },
    () => setText(text, "The cost cannot be worked out just now."),
    150,
  );
  return { element: h("div", { class: "cost" }, text, bar, ends), show: (/** @type {Design} */ it) => asking.push(it) };
}

/**
 * The sliders of one species, which start where this browser last left them.
 * @param {Room} room
 * @param {string} species
 */
function designForm(room, species) {
  const { scenario, scenario_name } = room.status;
  const { traits = {}, feeding } = scenario.species[species];
  const offered = (scenario.play?.traits ?? []).flatMap((name) =>
    Object.entries(traits).filter(([own]) => own === name),
  );
  const keyOf = (/** @type {string} */ name) => `design ${scenario_name} ${species} ${name}`;
  /** @type {Design} */
  const design = {};
  const spans = offered.map(([name, trait]) => /** @type {[string, number[]]} */ ([name, spanOf(trait)]));
  const meter = feeding && offered.length > 0 ? costMeter(room, species, spans) : null;
  const sliders = offered.map(([name, trait]) => {
    const [low, high] = spanOf(trait);
    const starts = [trait.start].flat();
    design[name] = clamp(Number(recall(keyOf(name)) ?? (starts[0] + starts[starts.length - 1]) / 2), low, high);
    const write = async (/** @type {number | null} */ value) => {
      design[name] = clamp(value ?? low, low, high);
      remember(keyOf(name), String(design[name]));
      meter?.show({ ...design });
    };
    return slider({ label: titled(name), span: [low, high], read: () => design[name], write }).element;
  });
  meter?.show({ ...design });
  return { design, elements: [...sliders, meter?.element] };
}

/**
 * @param {Player} player
 * @param {PlayTable} table
 */
export function openDesigner(player, table) {
  const { room } = player;
  const { boids = 1, traits = [] } = table;
  const species = setChoices(h("select", { onchange: () => choose() }), table.species);
  const sliders = h("div");
  const fault = new FaultLine();
  /** @type {Design} */
  let design = {};
  const choose = () => {
    const form = designForm(room, species.value);
    design = form.design;
    fill(sliders, form.elements);
  };
  const release = async () => {
    if (player.barred) return fault.show(player.barred);
    if (await fault.attempt(player.enter({ species: species.value, traits: design }))) close();
  };
  choose();
  const close = openDialog(
    traits.length > 0 ? "Design your species" : "What will you be?",
    note(room.status.description),
    table.species.length > 1 && labeled("Species", species),
    sliders,
    player.boids.length > 0 && note("The new boids take the place of those that you have."),
    fault.element,
    button(player.flies ? "Play" : `Release ${counted(boids, "boid")}`, release, { icon: "play", class: "button go" }),
  );
}
