// The lines of real animals on a chart of the model.

import { seriesColor, THEMES } from "../draw/palette.js";
import { DASHES, reading } from "../draw/plot.js";
import { served, t } from "../ui/text.js";
import { count, rounded } from "../ui/words.js";

/** @import { Theme } from "../draw/palette.js" */
/** @import { Line, TimePlot } from "../draw/plot-types.js" */
/** @import { Metric, Metrics, TracksSample } from "../net/types.js" */

/**
 * @typedef {object} Tracks Real animals, to lay over the model.
 * @property {TracksSample[]} samples
 * @property {number} scale world units to one of their lengths
 * @property {number} [frameRate] how many of their times make a second, if that is known
 * @property {string} [timeUnit] what their times count
 * @property {boolean} isSample
 */

/**
 * The powers of length and time in the units that have any.
 * @type {Record<string, [length: number, time: number]>}
 */
const DIMENSIONS = { length: [1, 0], speed: [1, -1] };
/** The most species of tracks on one chart. */
const TRACKED_SPECIES = 4;
const TICKS_PER_SECOND = 60;
/** A longer line is drawn through the means of this many stretches of its time, so that its noise hides nothing. */
const STRETCHES = 80;
/** The longest of these that the tracks last three of labels their time. */
const TIME_UNITS = { days: 86_400, h: 3600, min: 60, s: 1 };

/**
 * A chart with the real animals in the world's units. Its key then gives the mean of each line, the model's too.
 * @param {TimePlot} plot
 * @param {Metric} metric
 * @param {Tracks} tracks
 * @param {string} chosen the species
 * @param {Theme} theme
 * @returns {TimePlot}
 */
export function withRealLines(plot, metric, tracks, chosen, theme) {
  const { samples, scale, frameRate, isSample } = tracks;
  const [lengths, times] = DIMENSIONS[metric.unit] ?? [0, 0];
  if (metric.needs || (times !== 0 && !frameRate)) return plot;
  const key = /** @type {Exclude<keyof Metrics, "rules" | "traits" | "variables" | "fields">} */ (metric.name);
  const factor = scale ** lengths * (TICKS_PER_SECOND / (frameRate ?? 1)) ** times;
  const [start, duration] = [samples[0].time, samples[samples.length - 1].time - samples[0].time];
  const all = [...new Set(samples.flatMap(({ species }) => Object.keys(species)))].sort();
  const names = all.includes(chosen) ? [chosen] : all.slice(0, TRACKED_SPECIES);
  /** @type {Line[]} */
  const real = names.map((name, index) => ({
    name: isSample ? t("sample {name}", { name }) : t("real {name}", { name }),
    color: index === 0 ? THEMES[theme].ink : seriesColor(theme, index),
    dash: DASHES[2],
    reading: "",
    isReal: true,
    // One moment is a level line.
    points: (duration > 0 ? samples : [samples[0], samples[0]]).map(({ time, species }, nth) => {
      const value = species[name]?.[key];
      return [duration > 0 ? (time - start) / duration : nth, value == null ? null : value * factor];
    }),
  }));
  const drawn = real.filter(({ points }) => points.some(([, value]) => value !== null));
  if (drawn.length === 0) return plot;
  const lines = [...plot.lines, ...drawn].map((line) => ({
    ...line,
    name: t("mean of {name}", { name: line.name }),
    points: line.isReal ? thinned(line.points) : line.points,
    reading: reading(plot.unit === "count" ? "number" : plot.unit, meanOf(line)),
  }));
  return { ...plot, lines, realTimes: timeLabels(duration, tracks) };
}

/** @type {(points: Line["points"]) => Line["points"]} */
function thinned(points) {
  if (points.length <= STRETCHES) return points;
  /** @type {Map<number, number[]>} */
  const stretches = new Map();
  for (const [time, value] of points) {
    const middle = Math.round(time * STRETCHES) / STRETCHES;
    stretches.set(middle, [...(stretches.get(middle) ?? []), ...(value === null ? [] : [value])]);
  }
  return [...stretches].map(([time, values]) => [time, values.length > 0 ? mean(values) : null]);
}

/** @param {number[]} values */
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/**
 * The mean of the samples that a line has. The model's older samples may be further apart, and then count for more.
 * @param {Line} line
 */
function meanOf({ points, isReal }) {
  let [sum, total] = [0, 0];
  for (const [nth, [time, value]] of points.entries()) {
    const weight = isReal ? 1 : Math.max((points[nth + 1]?.[0] ?? time) - (points[nth - 1]?.[0] ?? time), 1e-9);
    if (value !== null) [sum, total] = [sum + weight * value, total + weight];
  }
  return sum / total;
}

/**
 * @param {number} duration
 * @param {Tracks} tracks
 */
function timeLabels(duration, { frameRate, timeUnit }) {
  if (duration === 0) return [t("one moment")];
  const inSeconds = Object.entries(TIME_UNITS).map(([unit, seconds]) => ({ unit, size: seconds * (frameRate ?? 1) }));
  const { unit, size } = frameRate
    ? (inSeconds.find(({ size }) => duration >= 3 * size) ?? inSeconds[inSeconds.length - 1])
    : { unit: timeUnit ? `${timeUnit}s` : "", size: 1 };
  const label = (/** @type {number} */ value) => `${value >= 1000 ? count(value) : rounded(value)} ${served(unit)}`;
  return ["0", label(duration / size / 2), label(duration / size)];
}
