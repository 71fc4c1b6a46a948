// How a trait or a variable is spread over the boids that this page is sent. In a huge world those are a sample.

import { colorOfValue, hex } from "../draw/palette.js";
import { traitValue, variableValue } from "../stream/decoder.js";

/** @import { Theme } from "../draw/palette.js" */
/** @import { Species } from "../net/types.js" */
/** @import { Chain } from "../stream/chain.js" */
/** @import { Decoder } from "../stream/decoder.js" */

const BARS = 16;

/**
 * The range over which a species' variable is sent, or nothing if it is not.
 * @type {(world: Decoder, species: string, variable: string) => number[]}
 */
export function drawnSpan({ legend }, species, variable) {
  const sent = legend?.species.find(({ name }) => name === species)?.variables.find(({ name }) => name === variable);
  return sent ? [sent.low, sent.high] : [];
}

/**
 * The share of a species in each bar, unless this page is not sent that trait or variable.
 * @param {Decoder} world
 * @param {string} species
 * @param {string} property
 * @param {number[]} span
 */
export function barsOf(world, species, property, [low, high]) {
  const place = world.legend?.species.findIndex(({ name }) => name === species) ?? -1;
  const { traits = [], variables = [] } = world.legend?.species[place] ?? {};
  const trait = traits.findIndex(({ name }) => name === property);
  const variable = variables.find(({ name }) => name === property);
  const chains = [...world.chains.values()].filter((chain) => chain.species === place);
  if ((trait < 0 && !variable) || chains.length === 0) return null;
  /** @type {(chain: Chain, index: number) => number} */
  const valueAt = (chain, index) =>
    variable ? variableValue(variable, chain.variables[index]) : traitValue(traits[trait], chain.traits[trait][index]);
  const bars = new Array(BARS).fill(0);
  for (const chain of chains) {
    for (let i = 0; i < chain.count; i++) {
      bars[Math.max(Math.min(Math.floor((BARS * (valueAt(chain, i) - low)) / (high - low)), BARS - 1), 0)]++;
    }
  }
  const boids = bars.reduce((sum, bar) => sum + bar);
  return { boids, isWhole: chains[0].isWhole, shares: bars.map((bar) => bar / Math.max(boids, 1)) };
}

/**
 * The color of the boids in each bar, for a species that is colored by what the bars show.
 * @type {(theme: Theme, species: Species) => string[]}
 */
export const barColors = (theme, species) =>
  Array.from({ length: BARS }, (_, bar) => hex(colorOfValue(theme, species, (bar + 0.5) / BARS)));
