// The world in a few sentences, for a screen reader.

import { h, setText } from "../ui/dom.js";
import { count, direction, percent } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Chain } from "../stream/chain.js" */
/** @import { SpeciesNames } from "../stream/decoder.js" */

/** Speech is slow, so a running world is described seldom. A paused one is described whenever it changes. */
const RUNNING_MS = 15_000;
/** Boids looked at in each chain. */
const SAMPLE = 500;
const PLACES = ["top left", "top", "top right", "left", "middle", "right", "bottom left", "bottom", "bottom right"];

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
  const course = order < 0.4 ? "heading every way" : `${order < 0.8 ? "mostly " : ""}heading ${direction(x, y)}`;
  const most = Math.max(...followers);
  const rule = rules.length > 1 && rules[followers.indexOf(most) - 1];
  const about = chains.some(({ thinning }) => thinning > 0) ? "About " : "";
  return `${about}${count(population)} ${name}, ${course}${rule ? `; ${percent(most / seen)} follow ${rule}` : ""}.`;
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
    .map(({ x, y }) => PLACES[3 * third(y / legend.height) + third(x / legend.width)]);
  const sentences = [
    status.paused && "Paused.",
    ...species,
    food.length > 0 && `Food at the ${food.join(" and the ")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {Room} room */
export function narrator(room) {
  const element = h("p", { class: "unseen", role: "status", "aria-label": "The flock" });
  let spokenAt = -Infinity;
  setInterval(() => {
    if (document.hidden || (!room.status.paused && performance.now() - spokenAt < RUNNING_MS)) return;
    setText(element, describe(room));
    if (element.textContent) spokenAt = performance.now();
  }, 500);
  return element;
}
