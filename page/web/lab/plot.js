// An experiment's figure on the screen: each run as a dot, and each mean with its 95% interval.

import { t } from "../ui/text.js";
import { afterDrawing, component, h } from "../ui/view.js";
import { exact } from "../ui/words.js";
import { changedIn, labelInWords, measuredIn } from "./wording.js";

/** @import { Experiment } from "../net/types.js" */
/** @import { Life, View } from "../ui/view.js" */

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

/** @type {(words: string, x: number, y: number, anchor?: string) => View} */
const text = (words, x, y, anchor = "middle") => h("text", { x, y, "text-anchor": anchor }, words);

/**
 * @param {Experiment} experiment
 * @param {{ width: number, height: number, chosen: number | null }} view
 */
function draw({ outcomes }, { width, height, chosen }) {
  const readings = outcomes.flatMap(({ low, high, points }) => [low, high, ...points.map(({ value }) => value)]);
  const steps = stepsOver(readings.flatMap((value) => value ?? []));
  const left = 12 + LETTER * Math.max(...steps.map((step) => exact(step).length));
  const [top, bottom, right] = [10, height - 26, width - 4];
  const [lowest, highest] = [steps[0], steps[steps.length - 1]];
  const yOf = (/** @type {number} */ value) => bottom - ((value - lowest) / (highest - lowest)) * (bottom - top);

  const isScale = outcomes.length > 1 && outcomes.every(({ x }) => x != null);
  const places = outcomes.map(({ x }, index) => (isScale ? Number(x) : index));
  const [first, last] = [Math.min(...places), Math.max(...places)];
  const margin = (right - left) / (2 * (isScale ? Math.max(outcomes.length, 5) : outcomes.length));
  const share = (/** @type {number} */ place) => (last > first ? (place - first) / (last - first) : 0.5);
  const columns = outcomes
    .map((outcome, index) => ({ ...outcome, at: left + margin + share(places[index]) * (right - left - 2 * margin) }))
    .sort((a, b) => a.at - b.at);

  const marks = steps.flatMap((step) => [
    h("path", { class: "grid", d: `M${left} ${yOf(step)}H${right}` }),
    ...(readings.some((value) => value != null) ? [text(exact(step), left - 7, yOf(step) + 4, "end")] : []),
  ]);
  const letters = Math.max(6, Math.floor((right - left) / outcomes.length / LETTER));
  let taken = -Infinity;
  for (const { label: written, at } of columns) {
    const label = labelInWords(written);
    const words = label.length > letters ? `${label.slice(0, letters - 1)}…` : label;
    if (at - (words.length * LETTER) / 2 < taken) continue;
    marks.push(text(words, at, bottom + 19));
    taken = at + (words.length * LETTER) / 2 + 2;
  }

  const dots = columns.flatMap(({ at, points }) =>
    points
      .filter(({ value }) => value != null)
      .map((point) => {
        // To both sides of the interval, so that equal values show and none hides it.
        const side = ((point.seed * 0.618) % 1) - 0.5;
        const x = at + Math.sign(side) * Math.min(6, margin / 4) + side * Math.min(36, margin);
        return { point, x, y: yOf(Number(point.value)) };
      }),
  );
  for (const { point, x, y } of dots) {
    const isChosen = point.run === chosen;
    marks.push(h("circle", { class: isChosen ? "run chosen" : "run", cx: x, cy: y, r: isChosen ? 6 : 3 }));
  }
  const means = columns.filter(({ mean }) => mean != null);
  const line = means.map(({ at, mean }) => `${at},${yOf(Number(mean))}`).join(" ");
  if (isScale) marks.push(h("polyline", { class: "trend", points: line }));
  for (const { at, mean, low, high } of means) {
    const [from, to] = [low, high].map((end) => yOf(Number(end ?? mean)));
    marks.push(h("path", { class: "interval", d: `M${at} ${from}V${to}m-6 0h12M${at - 6} ${from}h12` }));
    marks.push(h("circle", { class: "mean", cx: at, cy: yOf(Number(mean)), r: 5 }));
  }
  return { marks, dots };
}

/** @param {Experiment} experiment */
function inWords({ outcomes }) {
  const short = (/** @type {number} */ value) => exact(Number(value.toPrecision(4)));
  const each = outcomes.map(({ label, mean, low, high }) => {
    const interval =
      low == null || high == null ? "" : `, ${t("from {low} to {high}", { low: short(low), high: short(high) })}`;
    return `${labelInWords(label)}: ${mean == null ? t("no value") : short(mean) + interval}`;
  });
  return `${t("Means and their 95% intervals.")} ${each.join(". ")}.`;
}

export const experimentPlot = component(
  (
    /** @type {Life} */ life,
    /** @type {{ experiment: Experiment, chosen?: number | null, picked?: (run: number) => void }} */ _,
  ) => {
    let size = { width: 0, height: 0, zoom: 1 };
    const observer = new ResizeObserver(([{ target }]) => {
      // A larger type size, as on a projector, enlarges the whole figure.
      const zoom = (0.875 * Number.parseFloat(getComputedStyle(target).fontSize)) / TYPE;
      size = { width: target.clientWidth / zoom, height: target.clientHeight / zoom, zoom };
      life.redraw();
    });
    const ref = (/** @type {HTMLElement} */ area) => afterDrawing(() => observer.observe(area));
    life.onEnd(() => observer.disconnect());
    return ({ experiment, chosen = null, picked }) => {
      const { marks = [], dots = [] } = size.width > 0 ? draw(experiment, { ...size, chosen }) : {};
      const onclick = (
        /** @type {MouseEvent & { currentTarget: HTMLElement }} */ { clientX, clientY, currentTarget },
      ) => {
        const { left, top } = currentTarget.getBoundingClientRect();
        const distances = dots.map(({ x, y }) =>
          Math.hypot(x - (clientX - left) / size.zoom, y - (clientY - top) / size.zoom),
        );
        const least = Math.min(...distances);
        if (least < REACH) picked?.(dots[distances.indexOf(least)].point.run);
      };
      const picture = h(
        "svg",
        { role: "img", "aria-label": inWords(experiment), viewBox: `0 0 ${size.width} ${size.height}` },
        marks,
      );
      return h(
        "figure",
        { class: "plot" },
        h("figcaption", {}, measuredIn(experiment)),
        h("div", { class: picked ? "plot-area picking" : "plot-area", ref, onclick }, picture),
        h("p", { class: "across" }, changedIn(experiment)),
      );
    };
  },
);
