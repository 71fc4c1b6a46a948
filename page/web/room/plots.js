// Which charts a room has, in which order, and the numbers on each.

import {
  asLine,
  colorOfField,
  colorOfRule,
  colorOfState,
  lineColor,
  parseColor,
  seriesColor,
} from "../draw/palette.js";
import { DASHES, reading } from "../draw/plot.js";
import { METRICS } from "../net/metrics.js";
import { t } from "../ui/text.js";
import { count, exact, listed, named, titled } from "../ui/words.js";
import { isByHost } from "./changes.js";
import { barColors, barsOf, drawnSpan } from "./histogram.js";
import { glossed, metricLabel } from "./metric-names.js";
import { withRealLines } from "./real-lines.js";
import { appliesTo, preyIn, rulesOf, spanOf } from "./scenario.js";

/** @import { Rgb, Theme } from "../draw/palette.js" */
/** @import { Histogram, Line, PhasePlot, Plot, TimePlot } from "../draw/plot-types.js" */
/** @import { Metrics, Sample, Scenario, Species } from "../net/types.js" */
/** @import { ChartData } from "./chart-data.js" */
/** @import { Tracks } from "./real-lines.js" */

/** Ticks of their shared past that two rooms' charts show before the fork. */
const BEFORE_FORK = 300;
/** The latest samples that predators against prey is drawn through. More would be a tangle. */
const PHASE_SAMPLES = 600;
const GRASS_LINE = "#3f9e55";

/** @type {Record<string, TimePlot["unit"]>} */
const AXIS_UNITS = { share: "share", count: "count", boids: "count" };

/**
 * The names of the charts that say something about these worlds, the most telling first.
 * @param {Scenario[]} scenarios
 */
function chartsOf(scenarios) {
  const species = scenarios.flatMap((scenario) => Object.values(scenario.species));
  const traits = species.flatMap(({ traits = {} }) => Object.keys(traits));
  const changing = species.flatMap(({ variables = {}, rules }) =>
    Object.keys(variables).filter(
      (name) => variables[name].next != null || rules?.some(({ set }) => set?.[name] != null),
    ),
  );
  const isMortal = species.some(({ death, breeding }) => death || breeding);
  const names = [
    ...scenarios.flatMap(({ charts = [] }) => charts),
    ...species.flatMap(({ metrics = {} }) => Object.keys(metrics)),
    ...(isMortal ? ["population", "predators_against_prey"] : []),
    // A size is only for drawing.
    ...changing.filter((name) => name !== "size").flatMap((name) => [`variables.${name}`, `histogram.${name}`]),
    ...traits.flatMap((name) => [`traits.${name}`, `histogram.${name}`]),
    ...scenarios.flatMap(({ fields = {} }) =>
      Object.keys(fields)
        .filter((name) => fields[name].color !== "none")
        .map((name) => `fields.${name}`),
    ),
    "grass",
    ...(isMortal ? ["energy", "age", "births", "deaths", "caught"] : []),
    ...["rules", "polarization", "hungry", "catches", "population"],
  ];
  return [...new Set(names)];
}

/**
 * A species whose variable of this name has states, with its name. In each scenario, the `chosen` one comes first.
 * @type {(scenarios: Scenario[], variable: string, chosen: string) => [string, Species] | undefined}
 */
function bearerOfStates(scenarios, variable, chosen) {
  for (const { species } of scenarios) {
    const all = Object.entries(species).filter(([, { variables }]) => variables?.[variable]?.states?.length);
    if (all.length > 0) return all.find(([name]) => name === chosen) ?? all[0];
  }
}

/** @param {number[]} ends */
function spanOver(ends) {
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  return low < high ? [low, high] : [low - 1, high + 1];
}

/**
 * The tick at which two rooms diverged, if one is a fork of the other or both of a third, and both are past it.
 * @param {ChartData[]} histories
 */
function forkTickOf(histories) {
  if (histories.length < 2) return undefined;
  const [left, right] = histories.map(({ room }) => room.status.forked_from);
  const ticks = [
    left?.room === histories[1].name ? left.tick : Infinity,
    right?.room === histories[0].name ? right.tick : Infinity,
    left && right && left.room === right.room ? Math.min(left.tick, right.tick) : Infinity,
  ];
  const tick = Math.min(...ticks);
  return histories.every(({ samples }) => samples.some((sample) => sample.tick >= tick)) ? tick : undefined;
}

/** The charts of one room, or of two laid over each other. */
export class Plots {
  /**
   * @param {ChartData[]} histories
   * @param {string} species the chosen one
   * @param {Theme} theme
   * @param {Tracks} [tracks]
   */
  constructor(histories, species, theme, tracks) {
    this.tracks = tracks;
    this.histories = histories;
    this.species = species;
    this.theme = theme;
    this.scenarios = histories.map(({ room }) => room.status.scenario);
    this.forkedAt = forkTickOf(histories);
  }

  /**
   * The first that have anything to show.
   * @param {number} most
   * @param {string[]} [first] the names of some that come before the scenario's own
   */
  list(most, first = []) {
    /** @type {Plot[]} */
    const plots = [];
    const ofTracks = [...METRICS.values()].filter(({ needs }) => !needs).map(({ name }) => name);
    // The population of tracks says least about them.
    const compared = this.tracks
      ? ["polarization", ...ofTracks.filter((name) => name !== "population"), "population"]
      : [];
    for (const name of new Set([...first, ...compared, ...chartsOf(this.scenarios)])) {
      const plot = plots.length < most && this.#plot(name);
      if (plot && plot.lines.length > 0) plots.push(plot);
    }
    return plots;
  }

  /** @type {(name: string) => Plot | null} */
  #plot(name) {
    const { species } = this;
    const [kind, subject = "", state] = name.split(".");
    const bearer = bearerOfStates(this.scenarios, subject, species);
    if (kind === "variables" && bearer) return this.#states(bearer, subject, state);
    if (kind === "traits" || kind === "variables") return this.#mean(kind, subject);
    if (kind === "fields") return this.#field(subject);
    if (kind === "histogram") return bearer ? null : this.#histogram(subject);
    if (name === "predators_against_prey") return this.#predatorsAgainstPrey();
    if (name === "grass") return this.#overTime(t("Green grass"), "share", ["grass"], (all) => [all[species]?.grass]);
    if (name === "rules") {
      const rules = this.#namesIn((all) => rulesOf(all[species]).map(({ name }) => name));
      // A species with one rule follows it all the time.
      const names = rules.length > 1 ? rules : [];
      const title = t("Rule shares of {species}", { species: named(species) });
      const colorOf = (/** @type {string} */ rule) => {
        const given = colorOfRule(this.scenarios[0].species[species] ?? {}, rule);
        return given ? parseColor(given) : undefined;
      };
      return this.#overTime(title, "share", names, (all, rule) => [all[species]?.rules[rule]], colorOf);
    }
    const metric = METRICS.get(name);
    if (!metric) {
      const names = this.#namesIn((all) => Object.keys(all).filter((one) => all[one].metrics?.[name] != null));
      return this.#overTime(titled(name), "number", names, (all, one) => [Object(all[one])[name]]);
    }
    const isTotal = metric.kind === "total";
    const isOfAll = isTotal || metric.all_species;
    const counts = (/** @type {string} */ one) =>
      !isTotal || this.scenarios.some((scenario) => one in scenario.species && appliesTo(metric, scenario, one));
    const names = isOfAll ? this.#namesIn(Object.keys).filter(counts) : [species];
    const label = metricLabel(name, isOfAll ? undefined : named(species));
    const title = glossed(
      isTotal ? t("{label} so far", { label }) : metric.unit === "ticks" ? t("{label}, in ticks", { label }) : label,
      name,
    );
    const key = /** @type {Exclude<keyof Metrics, "rules" | "traits" | "variables" | "fields">} */ (name);
    const plot = this.#overTime(title, AXIS_UNITS[metric.unit] ?? "number", names, (all, one) => [all[one]?.[key]]);
    return this.tracks ? withRealLines(plot, metric, this.tracks, species, this.theme) : plot;
  }

  /** @param {(all: Scenario["species"]) => string[]} pick */
  #namesIn(pick) {
    return [...new Set(this.scenarios.flatMap(({ species }) => pick(species)))].sort();
  }

  /**
   * The name, color and dashes of the line for one of `names` in one of the rooms.
   * @param {string[]} names
   * @param {number} index
   * @param {number} side
   * @param {Rgb} [color] that of the boids that it stands for, if they are not a species
   */
  #series(names, index, side, color) {
    const { histories, theme } = this;
    const name = names[index];
    const isAlone = histories.length === 1;
    const all = this.scenarios[side].species;
    const isShared = !isAlone && names.length === 1;
    const own = color
      ? asLine(theme, color)
      : Object.keys(all).includes(name)
        ? lineColor(theme, all, name)
        : name === "grass" && GRASS_LINE;
    return {
      name: isAlone ? named(name) : t("{name} in {room}", { name: named(name), room: histories[side].name }),
      color: isShared ? seriesColor(theme, side) : own || seriesColor(theme, index),
      dash: DASHES[(index * histories.length + side) % DASHES.length],
    };
  }

  /**
   * @param {string} title
   * @param {TimePlot["unit"]} unit
   * @param {string[]} names of the lines
   * @param {(all: Sample["species"], name: string) => (number | null | undefined)[]} measure gives a value, and any spread
   * @param {(name: string) => Rgb | undefined} [colorOf]
   * @returns {TimePlot}
   */
  #overTime(title, unit, names, measure, colorOf) {
    const { histories, forkedAt } = this;
    const start = (forkedAt ?? 0) - BEFORE_FORK;
    const marks = histories.flatMap(({ changes }) =>
      changes.map((event) => ({ tick: event.tick, isMajor: isByHost(event) })),
    );
    const lines = names.flatMap((name, index) =>
      histories.map(({ samples }, side) => {
        /** @type {Line["points"]} */
        const points = samples
          .filter(({ tick }) => tick >= start)
          .map(({ tick, species }) => {
            const [value, spread] = measure(species, name);
            return [tick, value ?? null, spread ?? undefined];
          });
        const [, value = null, spread] = points[points.length - 1] ?? [];
        const around = spread === undefined ? "" : ` ± ${exact(Number(spread.toPrecision(2)))}`;
        return {
          ...this.#series(names, index, side, colorOf?.(name)),
          points,
          reading: value === null ? t("none") : reading(unit, value) + around,
        };
      }),
    );
    const drawn = lines.filter(({ points }) => points.some(([, value]) => value !== null));
    return { kind: "time", title, unit, marks, forkedAt, lines: drawn };
  }

  /**
   * The species that have a trait or a variable, and the range that holds all of theirs, if they each have one.
   * @param {string} property
   */
  #bearersOf(property) {
    const of = (/** @type {Species} */ { traits = {}, variables = {} }) => ({ ...traits, ...variables })[property];
    const all = this.scenarios.flatMap(({ species }) => Object.values(species).filter(of));
    const ends = all.flatMap((it) =>
      it.traits?.[property] ? spanOf(it.traits[property]) : (of(it).range ?? Number.NaN),
    );
    const names = this.#namesIn((species) => Object.keys(species).filter((name) => of(species[name])));
    return { names, span: ends.some(Number.isNaN) ? undefined : spanOver(ends) };
  }

  /** @type {(kind: "traits" | "variables", property: string) => TimePlot} */
  #mean(kind, property) {
    const { names, span } = this.#bearersOf(property);
    const plot = this.#overTime(t("Mean {trait}", { trait: named(property) }), "number", names, (all, name) =>
      [property, `${property}.sd`].map((key) => all[name]?.[kind]?.[key]),
    );
    return { ...plot, span };
  }

  /** @type {(name: string) => TimePlot} */
  #field(name) {
    const color = parseColor(colorOfField(this.theme, this.scenarios[0], name));
    const title = t("Mean {trait}", { trait: named(name) });
    return this.#overTime(
      title,
      "number",
      [name],
      (all) => [all[this.species]?.fields?.[name]],
      () => color,
    );
  }

  /**
   * The share in each state of a variable, or in `only` one.
   * @type {(bearer: [string, Species], variable: string, only?: string) => TimePlot}
   */
  #states([name, species], variable, only) {
    const states = species.variables?.[variable].states ?? [];
    const title = t("{variable} of {species}", { variable: titled(variable), species: named(name) });
    const colorOf = (/** @type {string} */ state) =>
      species.color === variable ? colorOfState(this.theme, species, states.indexOf(state)) : undefined;
    return this.#overTime(
      title,
      "share",
      only ? [only] : states,
      (all, state) => [all[name]?.variables?.[`${variable}.${state}`]],
      colorOf,
    );
  }

  /** @type {(property: string) => Histogram} */
  #histogram(property) {
    const bearers = this.#bearersOf(property);
    const { names } = bearers;
    const worlds = this.histories.map(({ room }) => room.world);
    const span =
      bearers.span ?? spanOver(worlds.flatMap((world) => names.flatMap((name) => drawnSpan(world, name, property))));
    const lines = names.flatMap((name, index) =>
      worlds.flatMap((world, side) => {
        const found = barsOf(world, name, property, span);
        if (!found) return [];
        const { boids, isWhole, shares } = found;
        const species = this.scenarios[side].species[name];
        const isColored = names.length * worlds.length === 1 && species.color === property;
        return {
          ...this.#series(names, index, side),
          reading: isWhole ? t("{count} boids", { count: boids }) : t("a sample of {number}", { number: boids }),
          shares,
          colors: isColored ? barColors(this.theme, species) : undefined,
        };
      }),
    );
    return { kind: "histogram", title: t("{trait} now", { trait: titled(property) }), span, lines };
  }

  /** @returns {PhasePlot} */
  #predatorsAgainstPrey() {
    const [scenario] = this.scenarios;
    const hunters = Object.keys(scenario.species).filter((name) => scenario.species[name].catching);
    const prey = preyIn(scenario).filter((name) => !hunters.includes(name));
    const axes = /** @type {[string, string]} */ ([prey, hunters].map((names) => listed(names.map(named))));
    /** @type {(sample: Sample, names: string[]) => number} */
    const total = ({ species }, names) => names.reduce((sum, name) => sum + (species[name]?.population ?? 0), 0);
    const lines = this.histories.flatMap(({ name, samples }, side) => {
      /** @type {[number, number][]} */
      const points = samples.slice(-PHASE_SAMPLES).map((sample) => [total(sample, prey), total(sample, hunters)]);
      const now = points[points.length - 1];
      if (!now || prey.length === 0) return [];
      return {
        name: this.histories.length === 1 ? t("now") : name,
        color: seriesColor(this.theme, 1 - side),
        dash: DASHES[0],
        reading: `${count(now[0])} ${axes[0]}, ${count(now[1])} ${axes[1]}`,
        points,
      };
    });
    return { kind: "phase", title: t("Predators against prey"), axes, lines };
  }
}
