// An experiment in the reader's language, from its design.

import { METRICS } from "../net/metrics.js";
import { metricLabel } from "../room/metric-names.js";
import { served, t, worded } from "../ui/text.js";
import { capitalized, exact, listed, named, pathInWords } from "../ui/words.js";

/** @import { Experiment, ExperimentSummary, Factor } from "../net/types.js" */

/** @param {string} text */
const inSentence = (text) => text.replace(/^\p{Lu}(?!\p{Lu})/u, (first) => first.toLowerCase());

/** @param {Factor} factor */
function factorName({ path, slider }) {
  if (!path) return t("Scenario");
  const [, species, rule] = /^species\.([^.]+)\.rules\.([^.]+)\.when$/.exec(path) ?? [];
  if (rule) return t("The “{rule}” rule of {species}", { rule: named(rule), species: named(species) });
  return slider ? served(slider) : capitalized(pathInWords(path));
}

/** @param {string} value */
function valueInWords(value) {
  if (value === "on" || value === "off") return value === "on" ? t("on") : t("off");
  return /^-?[\d.]+$/.test(value) ? exact(Number(value)) : named(value);
}

/**
 * The label of one combination of values.
 * @param {string} label
 */
export const labelInWords = (label) => label.split(", ").map(valueInWords).join(" / ");

/** @param {ExperimentSummary} experiment */
export const measuredIn = ({ design }) => metricLabel(design.metric, listed(design.species.map(named), "disjunction"));

/** @param {ExperimentSummary} experiment */
export const changedIn = ({ design }) => listed(design.factors.map(factorName));

/** @param {ExperimentSummary} experiment */
export function titleIn(experiment) {
  const { title, design } = experiment;
  if (design.has_title) return title;
  if (design.entries) return t("Tournament");
  const [measured, [first, ...others]] = [measuredIn(experiment), design.factors];
  if (!first.path && first.values.length === 1 && others.length === 0)
    return t("{measured}, with nothing changed", { measured });
  return t("{measured} by {changed}", { measured, changed: inSentence(changedIn(experiment)) });
}

/**
 * The values that it tries, where they are few enough to tell it from others.
 * @param {ExperimentSummary} experiment
 */
export const valuesIn = ({ design }) =>
  design.factors
    .map(({ values }) =>
      (values.length > 6 ? [values[0], "…", values[values.length - 1]] : values).map(valueInWords).join(" · "),
    )
    .join("; ");

/** @param {Experiment} experiment */
export function methodOf({ design, state, done, runs }) {
  const { seeds: count, ticks, skip, last, from_tick: tick, metric } = design;
  if (design.entries) {
    const played = {
      entries: t("{count} entries", { count: design.entries }),
      count: state === "canceled" ? done : count,
    };
    return t("{entries} played {count} rounds of {ticks} ticks together.", { ...played, ticks });
  }
  const isTotal = METRICS.get(metric)?.kind === "total";
  const span = { first: skip + 1, last: ticks };
  const sentences = [
    state === "canceled"
      ? t("It was stopped after {done} of {runs} runs.", { done, runs })
      : t("{count} repeats of each.", { count }),
    tick > 0 && t("Each run starts from tick {tick} of the room.", { tick }),
    isTotal
      ? t("Total over ticks {first} to {last}.", span)
      : last
        ? t("Taken at tick {last}.", span)
        : t("Mean over ticks {first} to {last}.", span),
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {Experiment} experiment */
export const questionOf = (experiment) =>
  t("Which gives the highest {measured}?", { measured: inSentence(measuredIn(experiment)) });

/** @param {Experiment} experiment */
export function verdictOf(experiment) {
  const { verdict, outcomes, design } = experiment;
  /** @type {(text: string, name: string) => string} */
  const shown = (text, name) => {
    if (design.entries) return text;
    if (name === "what") return inSentence(measuredIn(experiment));
    const outcome = outcomes.find(({ setting }) => setting === text);
    if (!outcome) return valueInWords(text);
    const label = labelInWords(outcome.label);
    return design.factors.some(({ path }) => path)
      ? `${changedIn(experiment).replace(/[“”«»]/g, "")} = ${label}`
      : label;
  };
  const findings = verdict?.findings.map((finding) => worded(finding, shown)) ?? [];
  return findings.includes(undefined) ? verdict?.sentence : findings.join(" ");
}
