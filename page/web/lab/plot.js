// An experiment's figure on the screen: each run as a dot, and each mean with its 95% interval.

import { h, svg } from "../ui/dom.js";

/** @import { Experiment, Point } from "./types.js" */

/** The type size in the figure's own units, and about the width of a letter. */
const TYPE = 13;
const LETTER = 7.4;
/** How near a tap must come to a dot. */
const REACH = 24;

/**
 * Round numbers that take in all values.
 * @param {number[]} values
 */
function stepsOver(values) {
  const [least, most] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const room = most > least ? 0 : Math.min(Math.abs(most), 1) / 2 || 0.5;
  const [low, high] = [least === 0 ? 0 : least - room, most + room];
  const unit = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = unit * ([1, 2, 5].find((times) => (high - low) / (times * unit) <= 6) ?? 10);
  const first = Math.floor(low / step + 1e-9);
  const count = Math.ceil(high / step - 1e-9) - first;
  return Array.from({ length: count + 1 }, (_, nth) => Number(((first + nth) * step).toPrecision(12)));
}

/** @type {(words: string, x: number, y: number, anchor?: string) => SVGElement} */
const text = (words, x, y, anchor = "middle") =>
  svg("text", { x, y, "text-anchor": anchor }, document.createTextNode(words));

/**
 * @param {Experiment} experiment
 * @param {{ width: number, height: number, chosen: number | null }} view
 */
function draw({ outcomes }, { width, height, chosen }) {
  const readings = outcomes.flatMap(({ low, high, points }) => [low, high, ...points.map(({ value }) => value)]);
  const steps = stepsOver(readings.filter((value) => value !== null));
  const left = 12 + LETTER * Math.max(...steps.map((step) => String(step).length));
  const [top, bottom, right] = [10, height - 26, width - 4];
  const [lowest, highest] = [steps[0], steps[steps.length - 1]];
  const yOf = (/** @type {number} */ value) => bottom - ((value - lowest) / (highest - lowest)) * (bottom - top);

  const isScale = outcomes.length > 1 && outcomes.every(({ x }) => x !== null);
  const places = outcomes.map(({ x }, index) => (isScale ? Number(x) : index));
  const [first, last] = [Math.min(...places), Math.max(...places)];
  const margin = (right - left) / (2 * (isScale ? Math.max(outcomes.length, 5) : outcomes.length));
  const share = (/** @type {number} */ place) => (last > first ? (place - first) / (last - first) : 0.5);
  const columns = outcomes
    .map((outcome, index) => ({ ...outcome, at: left + margin + share(places[index]) * (right - left - 2 * margin) }))
    .sort((a, b) => a.at - b.at);

  const marks = steps.flatMap((step) => [
    svg("path", { class: "grid", d: `M${left} ${yOf(step)}H${right}` }),
    ...(readings.some((value) => value !== null) ? [text(String(step), left - 7, yOf(step) + 4, "end")] : []),
  ]);
  const letters = Math.max(6, Math.floor((right - left) / outcomes.length / LETTER));
  let taken = -Infinity;
  for (const { label, at } of columns) {
    const words = label.length > letters ? `${label.slice(0, letters - 1)}…` : label;
    if (at - (words.length * LETTER) / 2 < taken) continue;
    marks.push(text(words, at, bottom + 19));
    taken = at + (words.length * LETTER) / 2 + 2;
  }

  const dots = columns.flatMap(({ at, points }) =>
    points
      .filter(({ value }) => value !== null)
      .map((point) => {
        // To both sides of the interval, so that equal values show and none hides it.
        const side = ((point.seed * 0.618) % 1) - 0.5;
        const x = at + Math.sign(side) * Math.min(6, margin / 4) + side * Math.min(36, margin);
        return { point, x, y: yOf(Number(point.value)) };
      }),
  );
  for (const { point, x, y } of dots) {
    const isChosen = point.run === chosen;
    marks.push(svg("circle", { class: isChosen ? "run chosen" : "run", cx: x, cy: y, r: isChosen ? 6 : 3 }));
  }
  const means = columns.filter(({ mean }) => mean !== null);
  const line = means.map(({ at, mean }) => `${at},${yOf(Number(mean))}`).join(" ");
  if (isScale) marks.push(svg("polyline", { class: "trend", points: line }));
  for (const { at, mean, low, high } of means) {
    const [from, to] = [low, high].map((end) => yOf(Number(end ?? mean)));
    marks.push(svg("path", { class: "interval", d: `M${at} ${from}V${to}m-6 0h12M${at - 6} ${from}h12` }));
    marks.push(svg("circle", { class: "mean", cx: at, cy: yOf(Number(mean)), r: 5 }));
  }
  return { marks, dots };
}

/** @param {Experiment} experiment */
function inWords({ outcomes }) {
  const short = (/** @type {number | null} */ value) => Number(value?.toPrecision(4));
  const each = outcomes.map(({ label, mean, low, high }) => {
    const interval = low === null ? "" : `, from ${short(low)} to ${short(high)}`;
    return mean === null ? `${label}: no value` : `${label}: ${short(mean)}${interval}`;
  });
  return `Means and their 95% intervals. ${each.join(". ")}.`;
}

/** @param {((point: Point) => void) | null} picked */
export function experimentPlot(picked) {
  const picture = svg("svg", { role: "img" });
  const area = h("div", { class: picked ? "plot-area picking" : "plot-area" }, picture);
  const [measured, changed] = [h("figcaption"), h("p", { class: "across" })];
  /** @type {{ experiment: Experiment, chosen: number | null } | null} */
  let shown = null;
  /** @type {ReturnType<typeof draw>["dots"]} */
  let dots = [];
  // A larger type size, as on a projector, enlarges the whole figure.
  const zoom = () => (0.875 * Number.parseFloat(getComputedStyle(area).fontSize)) / TYPE;

  const redraw = () => {
    if (!shown || area.clientWidth === 0) return;
    const [width, height] = [area.clientWidth / zoom(), area.clientHeight / zoom()];
    const drawn = draw(shown.experiment, { width, height, chosen: shown.chosen });
    dots = drawn.dots;
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    picture.replaceChildren(...drawn.marks);
  };
  new ResizeObserver(redraw).observe(area);
  area.addEventListener("click", ({ clientX, clientY }) => {
    const { left, top } = area.getBoundingClientRect();
    const [x, y] = [(clientX - left) / zoom(), (clientY - top) / zoom()];
    const distances = dots.map((dot) => Math.hypot(dot.x - x, dot.y - y));
    const least = Math.min(...distances);
    if (least < REACH) picked?.(dots[distances.indexOf(least)].point);
  });

  return {
    element: h("figure", { class: "plot" }, measured, area, changed),
    /** @type {(experiment: Experiment, chosen: number | null) => void} */
    show(experiment, chosen) {
      shown = { experiment, chosen };
      measured.textContent = experiment.measured;
      changed.textContent = experiment.changed;
      picture.setAttribute("aria-label", inWords(experiment));
      redraw();
    },
  };
}
