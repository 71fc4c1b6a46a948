// The metrics in words.

import { METRICS } from "../net/metrics.js";
import { served } from "../ui/text.js";
import { capitalized, named } from "../ui/words.js";

/**
 * @param {string} name such as `speed`, or `rules.flee` for the metric `rules.*`
 * @param {string} [species] whose it is, if the label should say so
 */
export function metricLabel(name, species) {
  const [kind, subject = "", ...rest] = name.split(".");
  const metric = METRICS.get(subject ? [kind, "*", ...rest].join(".") : name);
  if (!metric) return name;
  const label = served(species === undefined ? metric.label : metric.label_of);
  return capitalized(label.replace(/\*|\{\}/g, (hole) => (hole === "*" ? named(subject) : (species ?? ""))));
}

/** @type {(label: string, name: string) => string} */
export function glossed(label, name) {
  const gloss = METRICS.get(name)?.gloss;
  return gloss ? `${label} (${served(gloss)})` : label;
}
