// A line chart of one measurement over time, on a 2D canvas.

import { THEMES } from "../draw/palette.js";
import { clock, count, percent } from "./words.js";

/** @import { Theme } from "../draw/palette.js" */

/**
 * @typedef {{ name: string, color: string, dash: number[], points: [tick: number, value: number | null][] }} Line
 * @typedef {{ title: string, isShare: boolean, lines: Line[], marks: number[] }} Plot `marks` are ticks
 */

/** Lines differ in these as well as in color. */
export const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3], [4, 4], [12, 5]];

const MARGIN = { left: 42, top: 10, right: 14, bottom: 20 };
/** Ticks between the labels on the time axis. The shortest that leaves room is used. */
const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600].map((seconds) => seconds * 60);

/** @type {(plot: Plot, value: number) => string} */
export const reading = ({ isShare }, value) => (isShare ? percent(value) : count(value));

/**
 * The least round and even number that is at least `value`.
 * @param {number} value
 */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 10)));
  return unit * ([1, 2, 4, 6, 8, 10].find((factor) => factor * unit >= value) ?? 10);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Plot} plot
 * @param {{ width: number, height: number, theme: Theme, font: string }} sheet
 */
export function drawPlot(pen, plot, { width, height, theme, font }) {
  const colors = THEMES[theme];
  const points = plot.lines.flatMap((line) => line.points);
  const first = points.reduce((least, [tick]) => Math.min(least, tick), points[0]?.[0] ?? 0);
  const last = points.reduce((most, [tick]) => Math.max(most, tick), first + 300);
  const top = plot.isShare ? 1 : ceiling(points.reduce((most, [, value]) => Math.max(most, value ?? 0), 0));
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const x = (/** @type {number} */ tick) => MARGIN.left + ((right - MARGIN.left) * (tick - first)) / (last - first);
  const y = (/** @type {number} */ value) => bottom - ((bottom - MARGIN.top) * value) / top;

  pen.font = `11px ${font}`;
  pen.textAlign = "right";
  pen.textBaseline = "middle";
  for (const value of [0, top / 2, top]) {
    pen.fillStyle = colors.grid;
    pen.fillRect(MARGIN.left, Math.round(y(value)), right - MARGIN.left, 1);
    pen.fillStyle = colors.faint;
    pen.fillText(value >= 10_000 ? `${count(value / 1000)}k` : reading(plot, value), MARGIN.left - 6, y(value));
  }
  pen.textAlign = "center";
  const least = ((last - first) * 56) / (right - MARGIN.left);
  const step = TIME_STEPS.find((ticks) => ticks >= least) ?? Math.ceil(least / 216_000) * 216_000;
  for (let tick = Math.ceil(first / step) * step; tick <= last; tick += step) {
    pen.fillText(clock(tick), x(tick), bottom + 12);
  }

  for (const tick of plot.marks.filter((mark) => mark >= first && mark <= last)) {
    pen.fillStyle = `${colors.faint}50`;
    pen.fillRect(Math.round(x(tick)), MARGIN.top, 1, bottom - MARGIN.top);
    pen.fillStyle = colors.ink;
    pen.fill(new Path2D(`M${Math.round(x(tick)) + 0.5} ${MARGIN.top}l-3.5 -6h7Z`));
  }

  pen.lineWidth = 1.75;
  pen.lineJoin = "round";
  for (const line of plot.lines) {
    pen.strokeStyle = line.color;
    pen.setLineDash(line.dash);
    pen.beginPath();
    line.points.forEach(([tick, value], index) => {
      if (value === null) return;
      if (line.points[index - 1]?.[1] == null) pen.moveTo(x(tick), y(value));
      else pen.lineTo(x(tick), y(value));
    });
    pen.stroke();
  }
  pen.setLineDash([]);
}

/**
 * Several plots as one picture for a report: on white, each with its title and key.
 * @param {string} heading
 * @param {Plot[]} plots in the light theme's colors
 * @param {string} font
 */
export function poster(heading, plots, font) {
  const [width, height, ratio, margin, keyRow] = [720, 170, 2, 24, 18];
  const keyHeight = (/** @type {Plot} */ plot) => Math.ceil(plot.lines.length / 3) * keyRow;
  const canvas = document.createElement("canvas");
  canvas.width = (width + 2 * margin) * ratio;
  canvas.height = plots.reduce((sum, plot) => sum + height + 44 + keyHeight(plot), 64 + margin) * ratio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {(text: string, style: string, x: number, y: number) => void} */
  const write = (text, style, x, y) => {
    Object.assign(pen, {
      font: `${style} ${font}`,
      fillStyle: THEMES.light.ink,
      textAlign: "left",
      textBaseline: "middle",
    });
    pen.fillText(text, x, y);
  };
  pen.fillStyle = "#ffffff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(ratio, 0, 0, ratio, margin * ratio, margin * ratio);
  write(heading, "600 17px", 0, 8);
  write("Time is in minutes and seconds of the world. A triangle marks each change that someone made.", "12px", 0, 30);
  pen.translate(0, 56);
  for (const plot of plots) {
    write(plot.title, "600 14px", 0, 8);
    pen.translate(0, 22);
    drawPlot(pen, plot, { width, height, theme: "light", font });
    plot.lines.forEach(({ name, color, dash }, index) => {
      const [x, y] = [MARGIN.left + (index % 3) * 220, height + 12 + Math.floor(index / 3) * keyRow];
      pen.strokeStyle = color;
      pen.setLineDash(dash);
      pen.stroke(new Path2D(`M${x} ${y}h26`));
      write(name, "12px", x + 32, y);
    });
    pen.translate(0, height + 22 + keyHeight(plot));
  }
  return canvas;
}
