// The tools that paint into fields.

import { Throttle } from "../net/pacing.js";
import { t } from "../ui/text.js";
import { toastRefusal } from "../ui/toast.js";
import { named, titled } from "../ui/words.js";
import { distance } from "./gestures.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Stage } from "../draw/stage.js" */
/** @import { Tool } from "./types.js" */

/** As the server limits a guest: the radius as a share of the world's longer side, and the amount in a field with no range. */
const WIDEST = 0.099;
const MOST = 1000;
/** Milliseconds from one part of a stroke to the next, and the dabs in one. They keep a guest within the server's rate. */
const GAP_MS = 60;
const DABS = { host: 8, guest: 2 };

/**
 * A stroke, which adds an amount to each of some fields wherever it goes.
 * @type {(stage: Stage, amounts: [string, number][], from: Point, reach: number) => { move: (to: Point) => void, end: () => void }}
 */
function stroke({ room, camera }, amounts, from, reach) {
  const { width, height } = room.status.scenario.world;
  const radius = Math.min(0.8 * reach, WIDEST * Math.max(width, height));
  let last = /** @type {Point | null} */ (null);
  let holds = true;
  const paint = async (/** @type {Point} */ to) => {
    const start = last ?? to;
    const dabs = last
      ? Math.min(Math.floor(distance(last, to) / (0.7 * radius)), DABS[room.isHost ? "host" : "guest"])
      : 1;
    if (dabs === 0 || !holds) return;
    last = to;
    const points = Array.from({ length: dabs }, (_, nth) => ({
      x: to.x + ((start.x - to.x) * nth) / dabs,
      y: to.y + ((start.y - to.y) * nth) / dabs,
    }));
    await Promise.all(
      amounts.flatMap(([field, amount]) =>
        points.map((at) => room.command({ type: "paint", field, ...camera.inside(at), radius, amount })),
      ),
    );
  };
  const refused = (/** @type {Parameters<typeof toastRefusal>[0]} */ refusal) => {
    holds = false;
    toastRefusal(refusal);
  };
  const throttle = new Throttle(paint, refused, GAP_MS * amounts.length);
  throttle.push(from);
  return { move: (to) => throttle.push(to), end: () => {} };
}

/**
 * A brush for each field with cells that is drawn, and one that rubs out those with a range.
 * @param {Stage} stage
 * @returns {Tool[]}
 */
export function brushes(stage) {
  const { room } = stage;
  const fields = Object.entries(room.status.scenario.fields ?? {}).filter(([, it]) => it.cell && it.color !== "none");
  // Paint that lasts comes first.
  fields.sort(([, one], [, other]) => Number("next" in one) - Number("next" in other));
  const spanOf = (/** @type {string} */ name) => {
    const { low = 0, high = 1 } = room.world.fields.get(name) ?? {};
    const range = room.status.scenario.fields?.[name]?.range;
    return range ? range[1] - range[0] : Math.min(high - low, MOST);
  };
  /** @type {(amounts: () => [string, number][]) => Pick<Tool, "action" | "tap" | "grab">} */
  const painting = (amounts) => ({
    action: "paint",
    tap: (at, reach) => stroke(stage, amounts(), at, reach),
    grab: (at, reach) => stroke(stage, amounts(), at, reach),
  });
  /** @type {Tool[]} */
  const tools = fields.map(([name]) => ({
    id: `paint ${name}`,
    label: titled(name),
    icon: "brush",
    hint: t("Drag to paint {name}.", { name: named(name) }),
    ...painting(() => [[name, spanOf(name) / 2]]),
  }));
  const bounded = fields.filter(([, { range }]) => range).map(([name]) => name);
  if (bounded.length === 0) return tools;
  const hint = t("Drag to rub out {name}.", { name: bounded.map(named).join(", ") });
  return tools.concat({
    id: "rub out",
    label: t("Rub out"),
    icon: "erase",
    hint,
    ...painting(() => bounded.map((name) => [name, -spanOf(name)])),
  });
}
