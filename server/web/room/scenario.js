// Reading a scenario and its schema.

import { request } from "../net/api.js";

/** @import { Rule, Scenario, Species } from "../net/types.js" */

/**
 * The part of JSON Schema that the server's uses.
 * @typedef {{
 *   type?: string | string[], description?: string, const?: string, enum?: (string | null)[], $ref?: string,
 *   minimum?: number, maximum?: number, required?: string[], properties?: Record<string, Schema>,
 *   additionalProperties?: Schema | boolean, items?: Schema, anyOf?: Schema[], oneOf?: Schema[],
 *   $defs?: Record<string, Schema>, "x-unit"?: string, "x-usual"?: [number, number], "x-guest"?: boolean,
 *   "x-follows"?: string, "x-names"?: "species" | "targets" | "behaviors", "x-color"?: string[],
 * }} Schema
 */

/** @returns {Promise<Schema>} */
export const fetchSchema = () => request("GET", "scenario.schema.json");

/** @param {Schema} root */
export const behaviorKinds = (root) => root.$defs?.behavior.oneOf ?? [];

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
  return value && Object.hasOwn(value, step) ? value[step] : undefined;
}

/** @type {(scenario: Scenario, path: string) => any} */
export const valueAt = (scenario, path) => path.split(".").reduce(child, scenario);

/**
 * @param {Schema} root
 * @param {Scenario} scenario decides which kind a behavior is
 * @param {string} path
 */
export function schemaAt(root, scenario, path) {
  let [schema, value] = [root, /** @type {any} */ (scenario)];
  for (const step of path.split(".")) {
    value = child(value, step);
    const entry = typeof schema.additionalProperties === "object" ? schema.additionalProperties : undefined;
    const next = entry?.$ref
      ? behaviorKinds(root).find((variant) => variant.properties?.kind.const === value?.kind)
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
export const speciesByCount = ({ species }) => Object.keys(species).sort((a, b) => species[b].count - species[a].count);

/** @param {Scenario} scenario */
export const flockOf = (scenario) => speciesByCount(scenario)[0] ?? "";
