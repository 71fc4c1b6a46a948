// Reading a scenario and its schema.

import { request } from "../net/api.js";

/** @import { Metric, Rule, Scenario, Species, Trait } from "../net/types.js" */

/**
 * The part of JSON Schema that the server's uses.
 * @typedef {{
 *   type?: string | string[], description?: string, const?: string, enum?: (string | null)[], $ref?: string,
 *   minimum?: number, maximum?: number, required?: string[], properties?: Record<string, Schema>,
 *   additionalProperties?: Schema | boolean, items?: Schema, anyOf?: Schema[], oneOf?: Schema[],
 *   $defs?: Record<string, Schema>, "x-unit"?: string, "x-usual"?: [number, number], "x-guest"?: boolean,
 *   "x-follows"?: string, "x-names"?: "species" | "targets" | "behaviors" | "traits", "x-color"?: string[],
 *   "x-expression"?: boolean, "x-language"?: Record<string, string[]>, default?: unknown,
 * }} Schema
 */

/** A trait or a variable with one of these names takes the place of that value of its species. */
export const BODY_TRAITS = /** @type {const} */ (["max_speed", "max_force", "sight", "size"]);

/** It is filled before a field is drawn. @type {Schema} */
const SCHEMA = {};

export async function loadSchema() {
  if (!SCHEMA.properties) Object.assign(SCHEMA, await request("GET", "scenario.schema.json"));
}

export const behaviorKinds = () => SCHEMA.$defs?.behavior.oneOf ?? [];

/** What an expression can use, by kind. */
export const language = () => SCHEMA["x-language"] ?? {};

/**
 * The names that an expression can use: the language's, and the scenario's own.
 * @param {Scenario} scenario
 */
export function namesIn(scenario) {
  const species = Object.values(scenario.species);
  const properties = species.flatMap(({ traits, variables }) => Object.keys({ ...traits, ...variables }));
  return [
    ...Object.keys({ ...scenario.parameters, ...scenario.definitions, ...scenario.fields }),
    ...properties.flatMap((name) => [name, `other.${name}`]),
    ...species.flatMap(({ variables = {} }) => Object.values(variables).flatMap(({ states = [] }) => states)),
    ...targetsIn(scenario, true),
    ...Object.values(language()).flat(),
  ];
}

/**
 * The schema without its `null` alternative.
 * @param {Schema} schema
 * @returns {Schema}
 */
const unwrapped = ({ anyOf, ...schema }) => ({ ...anyOf?.[0], ...schema });

/** @type {(schema: Schema, type: string) => boolean} */
export const allows = (schema, type) => [schema.type].flat().includes(type);

/** @type {(value: any, step: string) => any} */
function child(value, step) {
  if (Array.isArray(value)) return value.find((item) => item?.name === step) ?? value[Number(step)];
  return value ? Object.getOwnPropertyDescriptor(value, step)?.value : undefined;
}

/**
 * The keys along a path. That of a formula is itself a path.
 * @param {string} path
 */
const stepsOf = (path) =>
  path.startsWith("formulas.") ? ["formulas", path.slice("formulas.".length)] : path.split(".");

/** @type {(scenario: Scenario, path: string) => any} */
export const valueAt = (scenario, path) => stepsOf(path).reduce(child, scenario);

/**
 * What to send for an expression that was typed. A plain number stays one, so that a slider can move it, and so do the
 * two of `[low, high]`.
 * @param {string} text
 * @returns {string | number | (string | number | null)[] | null}
 */
export function asExpression(text) {
  const ends = /^\[([^,]+),([^,]+)\]$/.exec(text);
  if (ends) return ends.slice(1).flatMap((end) => asExpression(end.trim()));
  return text === "" ? null : /^-?\d*\.?\d+$/.test(text) ? Number(text) : text;
}

/**
 * A trait's range, written or defaulted.
 * @param {Trait} trait
 */
export const spanOf = ({ start, range }) => range ?? (Array.isArray(start) ? start : [start, start]);

/**
 * The species that a name stands for.
 * @type {(scenario: Scenario, name: string) => string[]}
 */
export const membersOf = ({ groups }, name) => child(groups, name) ?? [name];

/**
 * The species that some hunter catches, or one that `counts`.
 * @type {(scenario: Scenario, counts?: (catching: NonNullable<Species["catching"]>) => boolean) => string[]}
 */
export const preyIn = (scenario, counts = () => true) => [
  ...new Set(
    Object.values(scenario.species).flatMap(({ catching }) =>
      catching && counts(catching) ? membersOf(scenario, catching.target) : [],
    ),
  ),
];

/**
 * The names that can pick out other boids, and with `orPlaces` also the food and any grass.
 * @param {Scenario} scenario
 * @param {boolean} orPlaces
 */
export function targetsIn({ species, groups = {}, grass }, orPlaces) {
  const places = orPlaces ? ["food", ...(grass ? ["grass"] : [])] : [];
  return [...new Set([...Object.keys(species), ...Object.keys(groups), ...places])];
}

/**
 * @param {Scenario} scenario decides which kind a behavior is
 * @param {string} path
 */
export function schemaAt(scenario, path) {
  let schema = SCHEMA;
  let value = /** @type {any} */ (scenario);
  for (const step of stepsOf(path)) {
    value = child(value, step);
    const entry = typeof schema.additionalProperties === "object" ? schema.additionalProperties : undefined;
    const next = entry?.$ref
      ? behaviorKinds().find((variant) => variant.properties?.kind.const === value?.kind)
      : (child(schema.properties, step) ?? entry ?? schema.items);
    schema = unwrapped(next ?? {});
  }
  return schema;
}

/**
 * A species' rules, written or defaulted.
 * @param {Species | undefined} species
 * @returns {Rule[]}
 */
export const rulesOf = (species) =>
  species ? (species.rules ?? [{ name: "all", do: Object.keys(species.behaviors) }]) : [];

/** @param {Scenario} scenario */
export const predatorsOf = ({ species }) => Object.keys(species).filter((name) => species[name].predator);

/**
 * The species' names, the most numerous first: that is the one that people mean by "the flock".
 * @param {Scenario} scenario
 */
const speciesByCount = ({ species }) => Object.keys(species).sort((a, b) => species[b].count - species[a].count);

/** @param {Scenario} scenario */
export const flockOf = (scenario) => speciesByCount(scenario)[0] ?? "";

/**
 * Whether a metric means something for a species.
 * @param {Metric} metric
 * @param {Scenario} scenario
 * @param {string} name
 */
export function appliesTo({ needs }, scenario, name) {
  const species = scenario.species[name];
  switch (needs) {
    case undefined:
    case null:
      return true;
    case "hunters":
      return preyIn(scenario).includes(name);
    case "grass":
      return Boolean(scenario.grass);
    case "fields":
      return Boolean(scenario.fields);
    case "age":
      return Boolean(species.death || species.breeding);
    case "rules":
      return rulesOf(species).length > 1;
    default:
      return Boolean(species[needs]);
  }
}
