// The metrics in words.

import { METRICS } from "../net/metrics.js";
import { served } from "../ui/text.js";
import { capitalized, named } from "../ui/words.js";

/**
 * @param {string} name such as `speed`, or `rules.flee` for the metric `rules.*`
 * @param {string} [species] whose it is, if the label should say so
 */
export function metricLabel(name, species) {
  const [kind, ...rest] = name.split(".");
  // A state's metric has its variable and its state, and a species' own has nothing but its name.
  const row =
    rest.length > 0 ? [kind, ...rest.map((step, nth) => (nth > 0 && step === "sd" ? step : "*"))].join(".") : name;
  const metric = METRICS.get(row) ?? (rest.length === 0 && METRICS.get("*"));
  if (!metric) return name;
  const subject = metric.name === "*" ? name : (rest[metric.name.split("*").length - 2] ?? "");
  const label = served(species === undefined ? metric.label : metric.label_of);
  return capitalized(label.replace(/\*|\{\}/g, (hole) => (hole === "*" ? named(subject) : (species ?? ""))));
}

/** @type {(label: string, name: string) => string} */
export function glossed(label, name) {
  const gloss = METRICS.get(name)?.gloss;
  return gloss ? `${label} (${served(gloss)})` : label;
}
