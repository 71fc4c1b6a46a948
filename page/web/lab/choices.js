// What an experiment on a scenario can change and measure, the likeliest first.

import { METRICS } from "../net/metrics.js";
import { glossed, metricLabel } from "../room/metric-names.js";
import { appliesTo, flockOf, rulesOf, valueAt } from "../room/scenario.js";
import { served, t } from "../ui/text.js";
import { named } from "../ui/words.js";

/** @import { Metric, Scenario, Species } from "../net/types.js" */

/**
 * @typedef {object} Change
 * @property {string} key
 * @property {string} label
 * @property {object} fields what it adds to the request, unless it has a `path`
 * @property {string} [path] of a number
 * @property {number[]} [values] to try for that number
 */

/** Boid updates that the usual experiment stays under, which is some seconds on a laptop. */
const USUAL_UPDATES = 60_000_000;
export const USUAL_REPEATS = 10;

/** @type {(label: string, path: string, values: number[]) => Change} */
const number = (label, path, values) => ({ key: path, label, path, values, fields: {} });

/**
 * Each slider's two ends and its present value, or else its middle.
 * @param {Scenario} scenario
 */
export function numbersOf(scenario) {
  const free = scenario.sliders.filter(({ path }) => !scenario.formulas?.[path]);
  const sliders = free.map(({ label, path, range: [low, high] }) => {
    const now = valueAt(scenario, path);
    const middle = high - low >= 10 ? Math.round((low + high) / 2) : Number(((low + high) / 2).toPrecision(3));
    return number(served(label), path, [...new Set([low, now > low && now < high ? now : middle, high])]);
  });
  const speeds = Object.entries(scenario.species).map(([name, { max_speed: speed }]) =>
    number(t("Speed of {name}", { name: named(name) }), `species.${name}.max_speed`, [
      ...new Set([speed / 2, speed, speed * 1.5]),
    ]),
  );
  return sliders.length > 0 ? sliders : speeds;
}

/**
 * A rule is off while its condition is 0.
 * @param {Scenario} scenario
 * @returns {Change[]}
 */
export const switchesOf = ({ species }) =>
  Object.keys(species).flatMap((name) =>
    rulesOf(species[name]).map(({ name: rule, when }) => {
      const path = `species.${name}.rules.${rule}.when`;
      const values = [when && when !== "0" ? when : "1", "0"];
      const label = t("“{rule}” of {name}, on and off", { rule: named(rule), name: named(name) });
      return { key: path, label, fields: { vary: [{ path, values }] } };
    }),
  );

/**
 * What the stars in a metric's name can stand for.
 * @type {(metric: Metric, species: Species, scenario: Scenario) => string[]}
 */
function subjectsOf({ name, needs }, species, { fields = {} }) {
  if (needs === "fields") return Object.keys(fields);
  if (needs === "rules") return rulesOf(species).map((rule) => rule.name);
  if (needs === "traits" || needs === "metrics") return Object.keys(species[needs] ?? {});
  if (needs !== "variables") return [""];
  return Object.entries(species.variables ?? {}).flatMap(([variable, { states = [], wraps }]) => {
    if (name.endsWith("*.*")) return states.map((state) => `${variable}.${state}`);
    return states.length > 0 || wraps ? [] : variable;
  });
}

/**
 * The metrics that mean something for a species, as pairs of name and label.
 * @param {Scenario} scenario
 * @param {string} name
 * @returns {[string, string][]}
 */
export function metricsOf(scenario, name) {
  const species = scenario.species[name];
  if (!species) return [];
  /** @type {[string, string][]} */
  const all = [];
  for (const metric of METRICS.values()) {
    if (!appliesTo(metric, scenario, name) || metric.unit === "standard_deviation") continue;
    for (const subject of subjectsOf(metric, species, scenario)) {
      const key = metric.name.replace(/\*(\.\*)?/, subject);
      all.push([key, glossed(metricLabel(key), key)]);
    }
  }
  const population = species.death || species.breeding ? ["population"] : [];
  const likeliest = [
    ...(scenario.charts ?? []),
    ...Object.keys(species.metrics ?? {}),
    ...population,
    "caught",
    "catches",
    "polarization",
  ];
  const rank = (/** @type {string} */ metric) => likeliest.concat(metric).indexOf(metric);
  return all.sort(([one], [other]) => rank(one) - rank(other));
}

/**
 * Long enough for something to happen, which takes generations where boids breed.
 * @param {Scenario} scenario
 */
export function usualTicks({ species }) {
  const all = Object.values(species);
  const boids = all.reduce((sum, { count }) => sum + count, 1);
  const affordable = 100 * Math.floor(USUAL_UPDATES / (3 * USUAL_REPEATS * boids) / 100);
  const evolves = all.some(({ traits = {} }) => Object.values(traits).some(({ mutation }) => mutation));
  const wanted = evolves ? 6000 : all.some(({ breeding }) => breeding) ? 3000 : 1200;
  return Math.max(100, Math.min(affordable, wanted));
}

/**
 * The species that people would ask about: the one whose trait is charted, or else the flock.
 * @param {Scenario} scenario
 */
export function usualSpecies(scenario) {
  const trait = scenario.charts?.[0]?.split(".")[1] ?? "";
  return Object.keys(scenario.species).find((name) => scenario.species[name].traits?.[trait]) ?? flockOf(scenario);
}
