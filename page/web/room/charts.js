// Live charts of one room's metrics, or of two rooms' laid over each other.

import { penOf } from "../draw/flat-painter.js";
import { drawPlot } from "../draw/plot.js";
import { poster } from "../draw/poster.js";
import { apiUrl } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { fill, h, onChange, svg } from "../ui/dom.js";
import { saveFile } from "../ui/download.js";
import { preferences } from "../ui/preferences.js";
import { attempt } from "../ui/toast.js";
import { button, eventItem, group, labeled, linkButton, note, row, setChoices } from "../ui/widgets.js";
import { latestChanges, mergedChanges } from "./changes.js";
import { ChartData } from "./chart-data.js";
import { Plots } from "./plots.js";
import { flockOf } from "./scenario.js";
import { tracksPicker } from "./tracks.js";

/** @import { Plot } from "../draw/plot-types.js" */
/** @import { Room } from "../net/room.js" */
/** @import { Tracks } from "./real-lines.js" */

/** What a screen reader is told of a chart, after its title. */
const KINDS = { time: " over time", phase: ", over the recent past", histogram: ", as a histogram" };

/**
 * @param {HTMLElement} figure
 * @param {Plot} plot
 */
function fillFigure(figure, plot) {
  const canvas = figure.querySelector("canvas") ?? h("canvas", { role: "img" });
  canvas.setAttribute("aria-label", plot.title + KINDS[plot.kind]);
  const key = plot.lines.map(({ name, color, dash, reading }) => {
    const style = plot.kind === "histogram" ? { width: 8, dash: [] } : { width: 2, dash };
    const stroke = svg("path", {
      d: "M0 4h22",
      stroke: color,
      "stroke-width": style.width,
      "stroke-dasharray": style.dash.join(" "),
    });
    const sample = svg("svg", { viewBox: "0 0 22 8", "aria-hidden": "true" }, stroke);
    return h("li", {}, sample, `${name} `, h("strong", {}, reading));
  });
  fill(figure, h("figcaption", {}, plot.title), canvas, h("ul", { class: "chart-key" }, key));
  return canvas;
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
 * The charts alone. They fetch only while they are on show.
 * @param {Room[]} rooms
 * @param {object} options
 * @param {() => number} [options.most]
 * @param {string[]} [options.first]
 * @param {() => string} [options.species]
 * @param {() => Tracks | undefined} [options.tracks]
 * @param {() => void} [options.drawn]
 */
export function liveCharts(
  rooms,
  { most = () => Infinity, first, species = () => flockOf(rooms[0].status.scenario), tracks, drawn },
) {
  const histories = rooms.map((room) => new ChartData(room));
  const element = h("div", { class: "charts" });
  const draw = () => {
    const plots = new Plots(histories, species(), preferences.theme, tracks?.()).list(most(), first);
    while (element.children.length < plots.length) element.append(h("figure"));
    while (element.children.length > plots.length) element.lastChild?.remove();
    // Each chart's size may depend on the others' keys.
    const canvases = plots.map((plot, index) => fillFigure(/** @type {HTMLElement} */ (element.children[index]), plot));
    for (const [index, canvas] of canvases.entries()) drawOn(canvas, plots[index]);
    drawn?.();
  };
  const refresh = () => Promise.all(histories.map((history) => history.refresh()));
  whileShown(element, 1000, () => refresh().then(draw));
  preferences.on("change", draw);
  return { element, histories, refresh, draw };
}

/**
 * The charts with their choice of species, downloads and list of changes.
 * @param {Room[]} rooms
 */
export function chartsSection(rooms) {
  const [room] = rooms;
  // Measuring for another species' sight also draws.
  /** @type {HTMLSelectElement} */
  const species = h("select", { onchange: () => real.measure() });
  const real = tracksPicker(
    room,
    () => species.value,
    () => charts.draw(),
  );
  const changes = h("ol", { class: "events" });
  const listChanges = onChange(
    () => latestChanges(mergedChanges(charts.histories)),
    (latest) => fill(changes, latest.map(eventItem)),
  );
  /** @type {ReturnType<typeof liveCharts>} */
  const charts = liveCharts(rooms, { species: () => species.value, tracks: real.tracks, drawn: listChanges });

  const savePicture = async () => {
    if (!(await attempt(charts.refresh()))) return;
    const names = rooms.map(({ name }) => name);
    const heading = `${names.join(" and ")}: ${room.status.scenario_name}, seed ${room.status.seed}`;
    const picture = poster(
      heading,
      new Plots(charts.histories, species.value, "light", real.tracks()).list(Infinity),
      getComputedStyle(species).fontFamily,
    );
    picture.toBlob((blob) => blob && saveFile(blob, `${names.join("-")}-charts.png`));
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
    room.isHost && real.element,
    charts.element,
    rooms.length > 1 && note("Where a chart is shaded, the two rooms had not yet forked."),
    group("Changes", note("Triangles on the charts mark them. Among many, students’ changes are dots."), changes),
  );
}
