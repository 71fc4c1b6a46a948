// Finding the wall under a finger, and shaping the one that it draws or moves.

import { clamp } from "../draw/camera.js";
import { distance } from "../room/gestures.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Wall } from "../stream/decoder.js" */

/** @typedef {{ width: number, height: number }} Size */

/**
 * A wall's points as a command takes them.
 * @param {Wall} wall
 */
export const pointsOf = (wall) => wall.map(({ x, y }) => [x, y]);

/** World units by which a wall that ends on another's side crosses it, so that rounding leaves no gap. */
const OVERLAP = 0.05;

/** @type {(point: Point, from: Point, to: Point) => Point} */
function nearestOnLine(point, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const share = clamp(((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return { x: from.x + share * dx, y: from.y + share * dy };
}

/**
 * The nearest point of any wall, with that wall's id, if one is within `reach`.
 * @param {Map<number, Wall>} walls
 * @param {Point} at
 * @param {number} reach
 */
export function wallAt(walls, at, reach) {
  let best = /** @type {(Point & { id: number }) | null} */ (null);
  for (const [id, wall] of walls) {
    for (let index = 1; index < wall.length; index++) {
      const point = nearestOnLine(at, wall[index - 1], wall[index]);
      if (distance(point, at) < (best ? distance(best, at) : reach)) best = { id, ...point };
    }
  }
  return best;
}

/**
 * The end of a wall that is at a point. A short wall keeps a middle from which another can branch.
 * @param {Iterable<Wall>} walls
 * @param {Point} at
 * @param {number} reach
 */
function endAt(walls, at, reach) {
  const isNear = (/** @type {Point} */ end, /** @type {Point} */ next) =>
    distance(end, at) < Math.min(reach, distance(end, next) / 3);
  for (const wall of walls) {
    const last = wall.length - 1;
    if (isNear(wall[0], wall[1])) return wall[0];
    if (isNear(wall[last], wall[last - 1])) return wall[last];
  }
  return undefined;
}

/**
 * A stroke with only the corners that it needs to stay within `slack` of what was drawn.
 * @type {(stroke: Point[], slack: number) => Point[]}
 */
function straightened(stroke, slack) {
  const ends = [stroke[0], stroke[stroke.length - 1]];
  const gaps = stroke.map((point) => distance(point, nearestOnLine(point, ends[0], ends[1])));
  const widest = gaps.reduce((best, gap, index) => (gap > gaps[best] ? index : best), 0);
  if (gaps[widest] <= slack) return ends;
  return [...straightened(stroke.slice(0, widest + 1), slack), ...straightened(stroke.slice(widest), slack).slice(1)];
}

/**
 * The wall for a stroke. An end that nearly meets the other end, a wall or the world's edge goes right there,
 * since boids find the smallest gap.
 * @param {Point[]} stroke
 * @param {Map<number, Wall>} walls
 * @param {Size} world
 * @param {number} reach
 * @returns {Wall}
 */
export function wallOf(stroke, walls, world, reach) {
  /** @type {(value: number, side: number) => number} */
  const toEdge = (value, side) => (value < reach ? 0 : value > side - reach ? side : value);
  /** @type {(end: Point, next: Point, others: Map<number, Wall>) => Point} */
  const joined = (end, next, others) => {
    const side = wallAt(others, end, reach);
    if (!side) return { x: toEdge(end.x, world.width), y: toEdge(end.y, world.height) };
    const share = OVERLAP / (distance(side, next) || 1);
    const [x, y] = [side.x + share * (side.x - next.x), side.y + share * (side.y - next.y)];
    return endAt(others.values(), end, reach) ?? { x: clamp(x, 0, world.width), y: clamp(y, 0, world.height) };
  };
  const corners = straightened(stroke, reach / 3);
  const last = corners[corners.length - 1];
  const start = [joined(corners[0], corners[1], walls), ...corners.slice(1, -1)];
  // A stroke may also end on its own earlier part.
  const earlier = start.length > 2 ? new Map([...walls, [-1, start.slice(0, -1)]]) : walls;
  return [...start, joined(last, start[start.length - 1], earlier)];
}

/**
 * A wall moved as far toward `by` as leaves all of it in the world.
 * @type {(wall: Wall, by: Point, world: Size) => Wall}
 */
export function shifted(wall, by, { width, height }) {
  const dx = wall.reduce((dx, { x }) => clamp(dx, -x, width - x), by.x);
  const dy = wall.reduce((dy, { y }) => clamp(dy, -y, height - y), by.y);
  return wall.map(({ x, y }) => ({ x: clamp(x + dx, 0, width), y: clamp(y + dy, 0, height) }));
}
