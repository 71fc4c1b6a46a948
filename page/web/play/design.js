// Choosing what to play: a species, and its traits with what they do and what they will cost.

import { clamp } from "../draw/camera.js";
import { whenChanged } from "../net/emitter.js";
import { Throttle } from "../net/pacing.js";
import { recall, remember } from "../net/storage.js";
import { spanOf } from "../room/scenario.js";
import { openDialog } from "../ui/dialog.js";
import { FaultLine } from "../ui/fault-line.js";
import { slider } from "../ui/slider.js";
import { served, t } from "../ui/text.js";
import { component, h, redraw } from "../ui/view.js";
import { button, labeled, note, select } from "../ui/widgets.js";
import { namedChoices, rounded, titled } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { PlayTable, Trait } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */
/** @import { Player } from "./player.js" */

/** @typedef {{ name: string, trait: Trait, span: number[], value: number, key: string }} Choice */

/**
 * Whether there is anything to choose before playing.
 * @param {PlayTable} table
 */
export const hasChoices = ({ species, traits = [] }) => species.length > 1 || traits.length > 0;

/**
 * The traits on offer, each where this browser last left it.
 * @type {(room: Room, species: string) => Choice[]}
 */
export function choicesOf({ status: { scenario, scenario_name } }, species) {
  const all = Object.entries(scenario.species[species]?.traits ?? {});
  const offered = (scenario.play?.traits ?? []).flatMap((name) => all.filter(([own]) => own === name));
  return offered.map(([name, trait]) => {
    const [span, starts, key] = [spanOf(trait), [trait.start].flat(), `design ${scenario_name} ${species} ${name}`];
    return {
      name,
      trait,
      span,
      key,
      value: clamp(Number(recall(key) ?? (starts[0] + starts[starts.length - 1]) / 2), span[0], span[1]),
    };
  });
}

/** @type {(choices: Choice[], pick: (choice: Choice) => number) => Record<string, number>} */
export const designOf = (choices, pick) => Object.fromEntries(choices.map((choice) => [choice.name, pick(choice)]));

/** The energy that a design costs, on a bar from the cheapest design to the dearest. It follows the scenario's changes too. */
const costMeter = component(
  (/** @type {Life} */ life, /** @type {{ room: Room, species: string }} */ { room, species }) => {
    let shown = { text: t("Working out the cost…"), share: 0 };
    /** The costs of the designs with every trait at one end, and the scenario in which they hold. */
    let extremes = { of: {}, costs: [0] };
    /** @type {(pick: (choice: Choice) => number) => Promise<number>} */
    const costOf = async (pick) => {
      const query = new URLSearchParams({ traits: JSON.stringify(designOf(choicesOf(room, species), pick)) });
      return (await room.request("GET", `species/${encodeURIComponent(species)}/cost?${query}`)).cost;
    };
    const show = (/** @type {string} */ text, share = 0) => {
      shown = { text, share };
      life.redraw();
    };
    const ask = async () => {
      const { scenario } = room.status;
      if (extremes.of !== scenario)
        extremes = { of: scenario, costs: await Promise.all([0, 1].map((end) => costOf(({ span }) => span[end]))) };
      const cost = await costOf(({ value }) => value);
      const [least, most] = [Math.min(cost, ...extremes.costs), Math.max(cost, ...extremes.costs)];
      show(
        t("Each burns {energy} energy a second.", { energy: rounded(60 * cost) }),
        (cost - least) / (most - least) || 0,
      );
    };
    const asking = new Throttle(ask, () => show(t("The cost cannot be worked out just now.")), 150);
    const askAnew = whenChanged(
      () => [room.status.scenario, ...choicesOf(room, species).map(({ value }) => value)],
      () => asking.push(undefined),
    );
    asking.push(undefined);
    return () => {
      askAnew();
      return h(
        "div",
        { class: "cost" },
        h("p", { role: "status" }, shown.text),
        h("div", { class: "meter", style: { "--share": shown.share } }),
        h("div", { class: "heading note", "aria-hidden": true }, h("span", {}, t("cheap")), h("span", {}, t("hungry"))),
      );
    };
  },
);

/** @param {Choice} choice */
export function traitSlider({ name, trait, span, value, key }) {
  const write = async (/** @type {number | null} */ to) => {
    remember(key, String(clamp(to ?? span[0], span[0], span[1])));
    redraw();
  };
  return h(
    "div",
    { key, class: "trait" },
    slider({ label: titled(name), span, value, write }),
    note(served(trait.description ?? "")),
  );
}

/**
 * @param {Player} player
 * @param {PlayTable} first the game as it is now
 */
export function openDesigner(player, first) {
  const { room } = player;
  const fault = new FaultLine();
  const state = { species: "" };
  const draw = (/** @type {() => void} */ close) => {
    const table = player.table ?? first;
    const species = table.species.includes(state.species) ? state.species : table.species[0];
    const choices = choicesOf(room, species);
    const release = async () => {
      if (player.barred) fault.show(player.barred);
      else if (await fault.attempt(player.enter({ species, traits: designOf(choices, ({ value }) => value) }))) close();
    };
    const choose = (/** @type {string} */ species) => Object.assign(state, { species });
    return [
      note(served(room.status.description)),
      table.species.length > 1 && labeled(t("Species"), select(namedChoices(table.species), species, choose)),
      h("div", { class: "traits" }, choices.map(traitSlider)),
      player.isIn && note(t("The new boids take the place of those that you have.")),
      h(
        "div",
        { class: "group buttons last" },
        room.status.scenario.species[species]?.feeding &&
          choices.length > 0 &&
          costMeter({ key: species, room, species }),
        fault.view(),
        button(player.flies ? t("Play") : t("Release {count} boids", { count: table.boids ?? 1 }), release, {
          icon: "play",
          class: "button go",
        }),
      ),
    ];
  };
  openDialog(first.traits?.length ? t("Design your species") : t("What will you be?"), draw, "designer");
}
