// Live charts of one room's metrics, or of two rooms' laid over each other.

import { penOf } from "../draw/flat-painter.js";
import { seriesColor } from "../draw/palette.js";
import { apiUrl } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { fill, h, onChange, svg } from "../ui/dom.js";
import { DASHES, drawPlot, poster, reading } from "../ui/plot.js";
import { preferences } from "../ui/preferences.js";
import { button, deedItem, group, labeled, linkButton, note, row, setChoices } from "../ui/widgets.js";
import { flockOf, rulesOf } from "./scenario.js";

/** @import { Theme } from "../draw/palette.js" */
/** @import { Room } from "../net/room.js" */
/** @import { Deed, Metrics, MetricsReport, Sample } from "../net/types.js" */
/** @import { Line, Plot } from "../ui/plot.js" */

/** With more samples than this, the history is fetched afresh: the server thins its own as it grows. */
const MOST_SAMPLES = 3000;

/** A room's metrics in its present run, fetched a piece at a time. */
class Record {
  /** @type {Sample[]} */
  samples = [];
  /** @type {Deed[]} */
  changes = [];
  /** @type {Sample | null} */
  now = null;
  #run = -1;

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
  }

  async refresh() {
    const isCurrent = this.#run === this.room.status.run && this.samples.length < MOST_SAMPLES;
    // One tick of overlap, since more changes can come at the tick of the last sample while the world is paused.
    const since = isCurrent ? (this.samples.at(-1)?.tick ?? 0) - 1 : -1;
    /** @type {MetricsReport} */
    const report = await this.room.request("GET", since < 0 ? "metrics" : `metrics?since=${since}`);
    if (since >= 0 && report.run !== this.#run) return;
    this.samples = this.samples.filter(({ tick }) => tick <= since).concat(report.history);
    this.changes = this.changes.filter(({ tick }) => tick <= since).concat(report.changes);
    [this.#run, this.now] = [report.run, report];
  }

  /**
   * @param {string} species
   * @param {(metrics: Metrics) => number | null | undefined} measure
   * @returns {Line["points"]}
   */
  points(species, measure) {
    return [...this.samples, ...(this.now ? [this.now] : [])].map(({ tick, species: all }) => [
      tick,
      (all[species] && measure(all[species])) ?? null,
    ]);
  }
}

/**
 * @param {Record[]} records
 * @param {string} species
 * @param {Theme} theme
 * @returns {Plot[]}
 */
function plotsOf(records, species, theme) {
  const marks = records.flatMap((record) => record.changes.map(({ tick }) => tick));
  const [{ room }] = records;
  const names = Object.keys(room.status.scenario.species);
  const rules = new Set(
    records.flatMap(({ room }) => rulesOf(room.status.scenario.species[species]).map(({ name }) => name)),
  );
  /** @type {(title: string, isShare: boolean, series: [string, string, Parameters<Record["points"]>[1]][]) => Plot} */
  const plot = (title, isShare, series) => {
    const lines = series.flatMap(([name, of, measure], index) =>
      records.map((record, side) => ({
        name: records.length === 1 ? name : `${name} in ${record.room.name}`,
        color: seriesColor(theme, series.length === 1 ? side : index),
        dash: DASHES[(index * records.length + side) % DASHES.length],
        points: record.points(of, measure),
      })),
    );
    return { title, isShare, marks, lines: lines.filter(({ points }) => points.some(([, value]) => value !== null)) };
  };
  return [
    plot(
      "Rule shares",
      true,
      [...rules].sort().map((rule) => [rule, species, (metrics) => metrics.rules[rule]]),
    ),
    plot("Polarization", true, [[species, species, (metrics) => metrics.polarization]]),
    plot("Hungry share", true, [[species, species, (metrics) => metrics.hungry]]),
    plot(
      "Population",
      false,
      names.map((name) => [name, name, (metrics) => metrics.population]),
    ),
  ].filter(({ lines }) => lines.length > 0);
}

/**
 * @param {HTMLElement} figure
 * @param {Plot} plot
 */
function drawFigure(figure, plot) {
  const canvas = figure.querySelector("canvas") ?? h("canvas", { role: "img" });
  canvas.setAttribute("aria-label", `${plot.title} over time`);
  const key = plot.lines.map(({ name, color, dash, points }) => {
    const stroke = svg("path", { d: "M0 4h22", stroke: color, "stroke-width": 2, "stroke-dasharray": dash.join(" ") });
    const value = points.at(-1)?.[1];
    const sample = svg("svg", { viewBox: "0 0 22 8", "aria-hidden": "true" }, stroke);
    return h("li", {}, sample, `${name} `, h("strong", {}, value == null ? "none" : reading(plot, value)));
  });
  fill(figure, h("figcaption", {}, plot.title), canvas, h("ul", { class: "chart-key" }, key));

  // A larger type size, as on a projector, enlarges the whole chart.
  const { fontFamily, fontSize } = getComputedStyle(canvas);
  const zoom = Number.parseFloat(fontSize) / 15;
  const { width, height } = canvas.getBoundingClientRect();
  [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  const pen = penOf(canvas);
  pen.scale(zoom * devicePixelRatio, zoom * devicePixelRatio);
  drawPlot(pen, plot, { width: width / zoom, height: height / zoom, theme: preferences.theme, font: fontFamily });
}

/**
 * The charts alone. They fetch only while they are on show.
 * @param {Room[]} rooms
 * @param {{ most?: number, species?: () => string, drawn?: () => void }} options
 */
export function liveCharts(rooms, { most = 4, species = () => flockOf(rooms[0].status.scenario), drawn }) {
  const records = rooms.map((room) => new Record(room));
  const element = h("div", { class: "charts" });
  const draw = () => {
    const plots = plotsOf(records, species(), preferences.theme).slice(0, most);
    while (element.children.length < plots.length) element.append(h("figure"));
    while (element.children.length > plots.length) element.lastChild?.remove();
    for (const [index, plot] of plots.entries()) drawFigure(/** @type {HTMLElement} */ (element.children[index]), plot);
    drawn?.();
  };
  whileShown(element, 1000, () => Promise.all(records.map((record) => record.refresh())).then(draw));
  preferences.on("change", draw);
  return { element, records, draw };
}

/**
 * The charts with their choice of species, downloads and list of changes.
 * @param {Room[]} rooms
 */
export function chartsSection(rooms) {
  const [room] = rooms;
  const species = h("select", { onchange: () => charts.draw() });
  const changes = h("ol", { class: "deeds" });
  const listChanges = onChange(
    () =>
      charts.records
        .flatMap((record) => record.changes)
        .sort((a, b) => b.tick - a.tick)
        .slice(0, 8),
    (latest) => fill(changes, latest.map(deedItem)),
  );
  /** @type {ReturnType<typeof liveCharts>} */
  const charts = liveCharts(rooms, { species: () => species.value, drawn: listChanges });

  const savePicture = () => {
    const names = rooms.map(({ name }) => name);
    const heading = `${names.join(" and ")}: ${room.status.scenario_name}, seed ${room.status.seed}`;
    const picture = poster(
      heading,
      plotsOf(charts.records, species.value, "light"),
      getComputedStyle(species).fontFamily,
    );
    picture.toBlob((blob) => {
      if (!blob) return;
      const href = URL.createObjectURL(blob);
      h("a", { href, download: `${names.join("-")}-charts.png` }).click();
      // Safari reads it only once the person has agreed to the download.
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  };
  const tables = rooms.map(({ name, path }) =>
    linkButton("download", rooms.length > 1 ? `CSV of ${name}` : "CSV", apiUrl(`${path}/metrics.csv`), {
      download: `${name}-metrics.csv`,
    }),
  );

  const listSpecies = onChange(
    () => Object.keys(room.status.scenario.species),
    (names) => {
      const chosen = names.includes(species.value) ? species.value : flockOf(room.status.scenario);
      setChoices(species, names).value = chosen;
    },
  );
  room.on("status", listSpecies);
  listSpecies();
  return h(
    "div",
    { class: "section" },
    row(labeled("Species", species), tables, button("PNG", savePicture, { icon: "download" })),
    charts.element,
    group("Changes", note("A triangle on the charts marks each one."), changes),
  );
}
