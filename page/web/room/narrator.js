// The world in a few sentences, for a screen reader.

import { t } from "../ui/text.js";
import { component, h } from "../ui/view.js";
import { count, direction, listed, named, percent } from "../ui/words.js";

/** @import { Life } from "../ui/view.js" */
/** @import { Room } from "../net/room.js" */
/** @import { Chain } from "../stream/chain.js" */
/** @import { SpeciesNames } from "../stream/decoder.js" */

/** Speech is slow, so a running world is described seldom. A paused one is described whenever it changes. */
const RUNNING_MS = 15_000;
/** Boids looked at in each chain. */
const SAMPLE = 500;
const places = () => [
  ...[t("top left"), t("top"), t("top right")],
  ...[t("left"), t("middle"), t("right")],
  ...[t("bottom left"), t("bottom"), t("bottom right")],
];
/**
 * @param {SpeciesNames} species
 * @param {Chain[]} chains
 */
function describeSpecies({ name, rules }, chains) {
  const followers = new Array(rules.length + 1).fill(0);
  let population = 0;
  let seen = 0;
  let x = 0;
  let y = 0;
  for (const chain of chains) {
    population += chain.count * 2 ** chain.thinning;
    for (let i = 0; i < chain.count; i += Math.ceil(chain.count / SAMPLE), seen++) {
      x += Math.cos((chain.heading[i] * Math.PI) / 128);
      y += Math.sin((chain.heading[i] * Math.PI) / 128);
      followers[chain.rule[i]]++;
    }
  }
  if (seen === 0) return "";
  const order = Math.hypot(x, y) / seen;
  const way = direction(x, y);
  const course =
    order < 0.4
      ? t("heading every way")
      : order < 0.8
        ? t("mostly heading {way}", { way })
        : t("heading {way}", { way });
  const most = Math.max(...followers);
  const rule = rules.length > 1 && rules[followers.indexOf(most) - 1];
  const number = chains.some(({ thinning }) => thinning > 0)
    ? t("About {number}", { number: population })
    : count(population);
  const following = rule ? `; ${t("{share} follow {rule}", { share: percent(most / seen), rule: named(rule) })}` : "";
  return `${number} ${named(name)}, ${course}${following}.`;
}

/** @param {Room} room */
function describe({ world, status }) {
  const { legend } = world;
  if (!legend) return "";
  const chains = [...world.chains.values()];
  const species = legend.species.map((names, index) =>
    describeSpecies(
      names,
      chains.filter((chain) => chain.species === index),
    ),
  );
  const third = (/** @type {number} */ share) => Math.min(Math.floor(3 * share), 2);
  const food = [...world.food.values()]
    .slice(0, 3)
    .map(({ x, y }) => places()[3 * third(y / legend.height) + third(x / legend.width)]);
  const sentences = [
    status.paused && `${t("Paused")}.`,
    ...species,
    food.length > 0 && t("Food at the {places}.", { places: listed(food) }),
  ];
  return sentences.filter(Boolean).join(" ");
}

export const narrator = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  let text = "";
  let spokenAt = -Infinity;
  life.every(500, () => {
    if (document.hidden || (!room.status.paused && performance.now() - spokenAt < RUNNING_MS)) return;
    text = describe(room);
    if (text) spokenAt = performance.now();
    life.redraw();
  });
  return () => h("p", { class: "unseen", role: "status", "aria-label": t("The flock") }, text);
});
