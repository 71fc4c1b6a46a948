// Removing a species or a behavior, along with whatever in the scenario would be left pointing at it.

import { rulesOf } from "../room/scenario.js";
import { pathInWords } from "../ui/words.js";

/** @import { Scenario } from "../net/types.js" */

/**
 * @typedef {object} Removal
 * @property {string[]} uses what else has to change, in words
 * @property {{ species: Record<string, object | null>, sliders?: object[], groups?: object, formulas?: object }} patch a merge patch that does it all
 */

/** @type {(condition: string | null | undefined, species: string) => boolean} */
const senses = (condition, species) =>
  [...(condition ?? "").matchAll(/(?:distance|sees|neighbors)\s*\(\s*([^(),\s]+)/g)].some(
    ([, name]) => name === species,
  );

/**
 * @param {Scenario} scenario
 * @param {string} species
 * @param {string} [behavior] one of that species', to remove in place of the species
 * @returns {Removal}
 */
export function removalOf(scenario, species, behavior) {
  const goneSpecies = behavior === undefined ? species : null;
  /** @type {string[]} */
  const uses = [];
  const gonePaths = [goneSpecies ? `species.${species}` : `species.${species}.behaviors.${behavior}`];

  /** @param {string} owner */
  const patchOf = (owner) => {
    const values = scenario.species[owner];
    /** @type {Map<string, object | null>} */
    const behaviors = new Map(owner === species && behavior ? [[behavior, null]] : []);
    for (const [name, { target, with: neighbors = [] }] of Object.entries(values.behaviors)) {
      if (!goneSpecies || (target !== goneSpecies && !neighbors.includes(goneSpecies))) continue;
      const others = neighbors.filter((other) => other !== goneSpecies);
      behaviors.set(name, others.length > 0 ? { with: others } : null);
      if (others.length === 0) gonePaths.push(`species.${owner}.behaviors.${name}`);
      uses.push(
        others.length > 0 ? `its place in the behavior ${name} of ${owner}` : `the behavior ${name} of ${owner}`,
      );
    }

    const rules = rulesOf(values).flatMap((rule) => {
      if (goneSpecies && senses(rule.when, goneSpecies)) {
        uses.push(`the rule ${rule.name} of ${owner}`);
        return [];
      }
      const kept = rule.do.filter((name) => behaviors.get(name) !== null);
      if (behavior && values.rules && kept.length < rule.do.length) uses.push(`its place in the rule ${rule.name}`);
      return [{ ...rule, do: kept }];
    });

    const losesPrey = goneSpecies !== null && values.catching?.target === goneSpecies;
    if (losesPrey) {
      gonePaths.push(`species.${owner}.catching`);
      uses.push(`catching by ${owner}`);
    }
    return {
      behaviors: Object.fromEntries(behaviors),
      ...(values.rules && { rules }),
      ...(losesPrey && { catching: null }),
    };
  };

  const patches = Object.keys(scenario.species).map((name) => [name, name === goneSpecies ? null : patchOf(name)]);
  const isGone = (/** @type {string} */ path) => gonePaths.some((gone) => path.startsWith(`${gone}.`));
  const sliders = scenario.sliders.filter(({ path }) => !isGone(path));
  const formulas = Object.keys(scenario.formulas ?? {}).filter(isGone);
  const groups = Object.entries(scenario.groups ?? {}).filter(([, members]) => members.includes(goneSpecies ?? ""));
  uses.push(
    ...scenario.sliders.filter(({ path }) => isGone(path)).map(({ label }) => `the slider ${label}`),
    ...formulas.map((path) => `the formula for ${pathInWords(path)}`),
    ...groups.map(([name]) => `its place in the group ${name}`),
  );
  const patch = {
    species: Object.fromEntries(patches),
    sliders,
    formulas: Object.fromEntries(formulas.map((path) => [path, null])),
    groups: Object.fromEntries(groups.map(([name, members]) => [name, members.filter((other) => other !== species)])),
  };
  return { uses, patch };
}
