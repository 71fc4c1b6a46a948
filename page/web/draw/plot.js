// Charts on a 2D canvas: lines over time, one count against another, and histograms.

import { t } from "../ui/text.js";
import { clock, compact, count, percent, rounded } from "../ui/words.js";
import { clamp } from "./camera.js";
import { THEMES } from "./palette.js";

/** @import { Theme } from "./palette.js" */
/** @import { Histogram, Paper, PhasePlot, Plot, TimePlot } from "./plot-types.js" */

/** Lines differ in these as well as in color. */
export const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3], [4, 4], [12, 5]];

export const MARGIN = { left: 42, top: 10, right: 14, bottom: 20 };
/** Ticks between the labels on the time axis. The shortest that leaves room is used. */
const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600].map((seconds) => seconds * 60);

/** Marks get lines across the chart while there are this many pixels for each. */
const PIXELS_PER_LINE = 30;
/** The width of a mark's triangle, in pixels. */
const TRIANGLE = 7;
/** The height of a second row of labels under a chart, in pixels. */
const LABEL_ROW = 13;

/** @type {(unit: TimePlot["unit"], value: number) => string} */
export function reading(unit, value) {
  if (unit === "share") return percent(value);
  return unit === "count" || Math.abs(value) >= 1000 ? count(value) : rounded(value);
}

/** @type {(unit: TimePlot["unit"], value: number) => string} */
const label = (unit, value) => (Math.abs(value) >= 10_000 ? compact(value) : reading(unit, value));

/**
 * The least round and even number that is at least `value`, and at least `least`.
 * @param {number} value
 */
function ceiling(value, least = 10) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, least)));
  return unit * ([1, 2, 3, 4, 6, 8, 10].find((factor) => factor * unit >= Math.max(value, least)) ?? 10);
}

/**
 * Draws the upright axis with its three lines across. Returns the places of values on the paper.
 * @param {CanvasRenderingContext2D} pen
 * @param {Paper} paper
 * @param {{ across: number[], up: number[], unit: TimePlot["unit"] }} axes the ends of each
 */
function drawFrame(pen, { width, height, theme, font }, { across, up, unit }) {
  const colors = THEMES[theme];
  const right = width - MARGIN.right;
  const bottom = height - MARGIN.bottom;
  /** @type {(value: number, ends: number[]) => number} */
  const share = (value, [low, high]) => (value - low) / (high - low);
  const x = (/** @type {number} */ value) => MARGIN.left + (right - MARGIN.left) * share(value, across);
  const y = (/** @type {number} */ value) => bottom - (bottom - MARGIN.top) * clamp(share(value, up), 0, 1);
  pen.font = `11px ${font}`;
  pen.textAlign = "right";
  pen.textBaseline = "middle";
  for (const value of endsAndMiddle(up)) {
    pen.fillStyle = colors.grid;
    pen.fillRect(MARGIN.left, Math.round(y(value)), right - MARGIN.left, 1);
    pen.fillStyle = colors.faint;
    pen.fillText(label(unit, value), MARGIN.left - 6, y(value));
  }
  pen.textAlign = "center";
  pen.lineJoin = "round";
  return { x, y, right, bottom };
}

/** @param {number[]} ends */
const endsAndMiddle = ([low, high]) => [low, (low + high) / 2, high];

/**
 * A few marks are each a triangle with a line. In a crowd only the major ones are, and the others are dots on the rim.
 * @param {CanvasRenderingContext2D} pen
 * @param {{ x: number, isMajor: boolean }[]} marks
 * @param {{ width: number, height: number, theme: Theme }} area the plotted one
 */
function drawMarks(pen, marks, { width, height, theme }) {
  const colors = THEMES[theme];
  const columnsOf = (/** @type {typeof marks} */ some) => [...new Set(some.map(({ x }) => x))].sort((a, b) => a - b);
  const areFew = (/** @type {number[]} */ columns) => columns.length * PIXELS_PER_LINE <= width;
  const all = columnsOf(marks);
  const major = areFew(all) ? all : columnsOf(marks.filter(({ isMajor }) => isMajor));

  pen.fillStyle = `${colors.faint}90`;
  for (const x of areFew(all) ? [] : new Set(all.map((x) => x - (x % 4)))) pen.fillRect(x, MARGIN.top - 4, 2, 2);
  pen.fillStyle = `${colors.faint}50`;
  for (const x of areFew(major) ? major : []) pen.fillRect(x, MARGIN.top, 1, height);
  pen.fillStyle = colors.ink;
  let free = -Infinity;
  for (const x of major) {
    if (x < free) continue;
    pen.fill(new Path2D(`M${x + 0.5} ${MARGIN.top}l${-TRIANGLE / 2} -6h${TRIANGLE}Z`));
    free = x + TRIANGLE;
  }
}

/**
 * The ends of the upright axis.
 * @param {TimePlot} plot
 */
function heightOf({ unit, span, lines }) {
  if (unit === "share") return [0, 1];
  const values = lines.flatMap(({ points }) => points.map(([, value, spread = 0]) => (value ?? 0) + spread));
  const low = values.reduce((least, value) => Math.min(least, value), 0);
  const high = values.reduce((most, value) => Math.max(most, value), 0);
  const least = unit === "count" ? 10 : 0.01;
  // A range that starts near 0 is shown from 0, and only as far up as has been reached.
  if (span) return span[0] < 0 || span[0] > span[1] / 3 ? span : [0, Math.min(span[1], ceiling(high, span[1] / 4))];
  return [low < 0 ? -ceiling(-low, least) : 0, ceiling(high, least)];
}

/**
 * The real animals' time in a row under the model's, and a word before each row that says whose it is.
 * @param {CanvasRenderingContext2D} pen
 * @param {string[]} labels
 * @param {{ right: number, bottom: number, theme: Theme }} frame
 */
function drawRealTimes(pen, labels, { right, bottom, theme }) {
  pen.textAlign = "left";
  pen.fillText(t("model"), 0, bottom + 12);
  pen.fillStyle = THEMES[theme].ink;
  pen.fillText(t("real"), 0, bottom + 12 + LABEL_ROW);
  for (const [nth, text] of labels.entries()) {
    const share = labels.length > 1 ? nth / (labels.length - 1) : 0.5;
    pen.textAlign = share === 0 ? "left" : share === 1 ? "right" : "center";
    pen.fillText(text, MARGIN.left + share * (right - MARGIN.left), bottom + 12 + LABEL_ROW);
  }
}

/** @type {(pen: CanvasRenderingContext2D, plot: TimePlot, paper: Paper) => void} */
function drawOverTime(pen, plot, paper) {
  const { theme } = paper;
  const colors = THEMES[theme];
  const points = plot.lines.flatMap((line) => (line.isReal ? [] : line.points));
  const first = points.reduce((least, [tick]) => Math.min(least, tick), points[0]?.[0] ?? 0);
  const last = points.reduce((most, [tick]) => Math.max(most, tick), first + 300);
  const above = { ...paper, height: paper.height - (plot.realTimes ? LABEL_ROW : 0) };
  const { x, y, right, bottom } = drawFrame(pen, above, { across: [first, last], up: heightOf(plot), unit: plot.unit });
  const least = ((last - first) * 56) / (right - MARGIN.left);
  const step = TIME_STEPS.find((ticks) => ticks >= least) ?? Math.ceil(least / 216_000) * 216_000;
  for (let tick = Math.ceil(first / step) * step; tick <= last; tick += step) {
    // The word before the row takes the first label's place.
    if (!plot.realTimes || x(tick) > MARGIN.left + 8) pen.fillText(clock(tick), x(tick), bottom + 12);
  }

  if (plot.realTimes) drawRealTimes(pen, plot.realTimes, { right, bottom, theme });

  if (plot.forkedAt !== undefined && plot.forkedAt > first) {
    pen.fillStyle = `${colors.faint}1c`;
    pen.fillRect(MARGIN.left, MARGIN.top, x(plot.forkedAt) - MARGIN.left, bottom - MARGIN.top);
  }
  const marks = plot.marks
    .filter(({ tick }) => tick >= first && tick <= last)
    .map(({ tick, isMajor }) => ({ x: Math.round(x(tick)), isMajor }));
  drawMarks(pen, marks, { width: right - MARGIN.left, height: bottom - MARGIN.top, theme });

  for (const { color, points } of plot.lines) {
    const spread = points.filter(([, value, spread]) => value !== null && spread !== undefined);
    pen.beginPath();
    for (const side of [1, -1]) {
      for (const [tick, value, by = 0] of spread) pen.lineTo(x(tick), y((value ?? 0) + side * by));
      spread.reverse();
    }
    pen.fillStyle = `${color}38`;
    pen.fill();
  }
  pen.lineWidth = 1.75;
  for (const line of plot.lines) {
    pen.strokeStyle = line.color;
    pen.setLineDash(line.dash);
    pen.beginPath();
    line.points.forEach(([time, value], index) => {
      if (value === null) return;
      const tick = line.isReal ? first + time * (last - first) : time;
      if (line.points[index - 1]?.[1] == null) pen.moveTo(x(tick), y(value));
      else pen.lineTo(x(tick), y(value));
    });
    pen.stroke();
  }
  pen.setLineDash([]);
}

/**
 * Round ends for an axis that holds some counts. It need not start at 0.
 * @param {number[]} counts
 */
function around(counts) {
  const [low, high] = [Math.min(...counts), Math.max(...counts)];
  const step = 2 * 10 ** Math.floor(Math.log10(Math.max((high - low) / 4, 1)));
  return [step * Math.floor(low / step), step * (Math.floor(high / step) + 1)];
}

/**
 * The path fades into the past, and ends in a dot at the present.
 * @type {(pen: CanvasRenderingContext2D, plot: PhasePlot, paper: Paper) => void}
 */
function drawPhase(pen, { axes, lines }, paper) {
  const all = lines.flatMap(({ points }) => points);
  const [across, up] = [0, 1].map((axis) => around(all.map((point) => point[axis])));
  const { x, y, right, bottom } = drawFrame(pen, paper, { across, up, unit: "count" });
  for (const value of endsAndMiddle(across)) pen.fillText(label("count", value), x(value), bottom + 12);
  pen.textAlign = "left";
  pen.fillText(`↑ ${axes[1]}`, MARGIN.left + 4, MARGIN.top + 9);
  pen.textAlign = "right";
  pen.fillText(`${axes[0]} →`, right, bottom - 8);

  pen.lineWidth = 1.75;
  for (const { color, points } of lines) {
    pen.strokeStyle = pen.fillStyle = color;
    const places = points.map(([a, b]) => [x(a), y(b)]);
    // Each sample gets the bend between the middles of its two steps, so that sparse samples still make a curve.
    for (const [index, [atX, atY]] of places.entries()) {
      const [before = [atX, atY], after = [atX, atY]] = [places[index - 1], places[index + 1]];
      pen.globalAlpha = 0.15 + 0.85 * 0.96 ** (places.length - 1 - index);
      pen.beginPath();
      pen.moveTo((before[0] + atX) / 2, (before[1] + atY) / 2);
      pen.quadraticCurveTo(atX, atY, (after[0] + atX) / 2, (after[1] + atY) / 2);
      pen.stroke();
    }
    const [nowX, nowY] = places[places.length - 1];
    pen.beginPath();
    pen.arc(nowX, nowY, 4, 0, 2 * Math.PI);
    pen.fill();
  }
}

/**
 * Several species' bars stand side by side.
 * @type {(pen: CanvasRenderingContext2D, plot: Histogram, paper: Paper) => void}
 */
function drawHistogram(pen, { span, lines }, paper) {
  const tallest = Math.max(...lines.flatMap(({ shares }) => shares));
  const up = [0, [0.2, 0.5].find((top) => top >= tallest) ?? 1];
  const { x, y, right, bottom } = drawFrame(pen, paper, { across: span, up, unit: "share" });
  for (const value of endsAndMiddle(span)) pen.fillText(label("number", value), x(value), bottom + 12);
  for (const [nth, { color, colors, shares }] of lines.entries()) {
    const pitch = (right - MARGIN.left) / shares.length;
    const width = (pitch - 2) / lines.length;
    for (const [bar, share] of shares.entries()) {
      // Even one boid in thousands shows.
      const height = share > 0 ? Math.max(bottom - y(share), 1) : 0;
      pen.fillStyle = colors?.[bar] ?? color;
      pen.fillRect(MARGIN.left + bar * pitch + 1 + nth * width, bottom - height, width, height);
    }
  }
}

/** @type {(pen: CanvasRenderingContext2D, plot: Plot, paper: Paper) => void} */
export function drawPlot(pen, plot, paper) {
  if (plot.kind === "time") drawOverTime(pen, plot, paper);
  else if (plot.kind === "phase") drawPhase(pen, plot, paper);
  else drawHistogram(pen, plot, paper);
}
