// Live charts of one room's metrics, or of two rooms' laid over each other.

import { penOf } from "../draw/flat-painter.js";
import { drawPlot } from "../draw/plot.js";
import { preferences } from "../ui/preferences.js";
import { t } from "../ui/text.js";
import { afterDrawing, component, h } from "../ui/view.js";
import { ChartData } from "./chart-data.js";
import { Plots } from "./plots.js";
import { flockOf } from "./scenario.js";

/** @import { Plot } from "../draw/plot-types.js" */
/** @import { Room } from "../net/room.js" */
/** @import { Life, View } from "../ui/view.js" */
/** @import { Tracks } from "./real-lines.js" */

/**
 * What a screen reader is told of a chart.
 * @param {Plot} plot
 */
function nameOf({ kind, title }) {
  if (kind === "time") return t("{title} over time", { title });
  return kind === "phase" ? t("{title}, over the recent past", { title }) : t("{title}, as a histogram", { title });
}

/** @param {Plot} plot */
function figure(plot) {
  const key = plot.lines.map(({ name, color, dash, reading }) => {
    const [width, dashes] = plot.kind === "histogram" ? [8, []] : [2, dash];
    const stroke = h("path", {
      d: "M0 4h22",
      stroke: color,
      "stroke-width": width,
      "stroke-dasharray": dashes.join(" "),
    });
    return h(
      "li",
      {},
      h("svg", { viewBox: "0 0 22 8", "aria-hidden": true }, stroke),
      `${name} `,
      h("strong", {}, reading),
    );
  });
  const canvas = h("canvas", { role: "img", "aria-label": nameOf(plot) });
  return h("figure", {}, h("figcaption", {}, plot.title), canvas, h("ul", { class: "chart-key" }, key));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Plot} plot
 */
function drawOn(canvas, plot) {
  // A larger type size, as on a projector, enlarges the whole chart.
  const { fontFamily, fontSize } = getComputedStyle(canvas);
  const zoom = Number.parseFloat(fontSize) / 15;
  const { width, height } = canvas.getBoundingClientRect();
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = penOf(canvas);
  pen.scale(zoom * devicePixelRatio, zoom * devicePixelRatio);
  drawPlot(pen, plot, { width: width / zoom, height: height / zoom, theme: preferences.theme, font: fontFamily });
}

/**
 * @typedef {object} ChartsProps
 * @property {ChartData[]} histories
 * @property {number} [most]
 * @property {string[]} [first] the names of some that come before the scenario's own
 * @property {string} [species]
 * @property {Tracks} [tracks]
 */

/** @param {Room[]} rooms */
export const historiesOf = (rooms) => rooms.map((room) => new ChartData(room));

/** The charts alone. They fetch only while they are on show. */
export const liveCharts = component((/** @type {Life} */ life, /** @type {ChartsProps} */ { histories }) => {
  const fetched = life.poll(1000, () => Promise.all(histories.map((history) => history.refresh())));
  /** @type {{ from: unknown[], view: View }} */
  let last = { from: [], view: null };
  return ({ most = Infinity, first, species = flockOf(histories[0].room.status.scenario), tracks }) => {
    const from = [fetched.value, most, species, tracks?.samples, tracks?.frameRate, preferences.theme];
    if (from.every((part, index) => part === last.from[index])) return last.view;
    const plots = new Plots(histories, species, preferences.theme, tracks).list(most, first);
    last = { from, view: h("div", { class: "charts" }, plots.map(figure)) };
    afterDrawing(() =>
      life.element.querySelectorAll("canvas").forEach((canvas, nth) => void drawOn(canvas, plots[nth])),
    );
    return last.view;
  };
});
