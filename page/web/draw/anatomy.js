// What a boid senses and which way each behavior pulls it, drawn around the boid.

import { named, rounded } from "../ui/words.js";
import { seriesColor } from "./palette.js";
import { circle, drawTag, offset } from "./props.js";

/** @import { Explanation, Force } from "../net/types.js" */
/** @import { Point } from "./camera.js" */
/** @import { Playback } from "./playback.js" */
/** @import { Sheet } from "./types.js" */

/** The length of the strongest force's arrow, in pixels. The others are in proportion. */
const ARROW = 84;

/**
 * Its forces and then its totals, in the order of their colors.
 * @type {(boid: Explanation) => Partial<Force>[]}
 */
const zonesOf = ({ forces, totals = [] }) => [...forces, ...totals];

/**
 * @param {Sheet} sheet
 * @param {Point} place in the world
 * @param {string} color
 * @param {number} radius in pixels
 */
export function drawRing({ pen, camera, textScale }, place, color, radius) {
  pen.strokeStyle = color;
  pen.lineWidth = 2 * textScale;
  circle(pen, camera.toScreen(place), Math.max(radius * textScale, 0.8 * radius * camera.scale));
  pen.stroke();
}

/**
 * @param {Sheet} sheet
 * @param {Playback} playback
 * @param {Explanation} boid
 * @param {Point} place where it is drawn, which is a little later than the explanation
 * @param {{ wrap: boolean, showsForces: boolean }} options
 */
export function drawAnatomy(sheet, playback, boid, place, { wrap, showsForces }) {
  const { pen, camera, colors, theme } = sheet;
  const center = camera.toScreen(place);
  const isAtRest = boid.vx === 0 && boid.vy === 0;
  const heading = Math.atan2(boid.vy, boid.vx);
  /** @type {(radius: number, degrees: number) => void} */
  const sector = (radius, degrees) => {
    const half = isAtRest ? Math.PI : (degrees * Math.PI) / 180;
    pen.beginPath();
    pen.arc(center.x, center.y, radius * camera.scale, heading - half, heading + half);
  };

  sector(boid.sight, boid.view_angle);
  if (boid.view_angle < 180 && !isAtRest) pen.lineTo(center.x, center.y);
  pen.closePath();
  pen.fillStyle = `${colors.ink}14`;
  pen.strokeStyle = `${colors.ink}55`;
  pen.lineWidth = 1;
  pen.fill();
  pen.stroke();
  drawReadings(sheet, center, boid);
  if (!showsForces) return;

  drawNeighbors(sheet, playback, boid, place, wrap);

  pen.setLineDash([5, 5]);
  zonesOf(boid).forEach(({ radius, inner_radius, view_angle = 180, target }, index) => {
    pen.strokeStyle = seriesColor(theme, index);
    for (const reach of [radius, inner_radius]) {
      if (!reach) continue;
      sector(reach, view_angle);
      pen.stroke();
    }
    if (target) line(pen, center, offset(center, target.offset[0] * camera.scale, target.offset[1] * camera.scale));
  });
  pen.setLineDash([]);
  drawForces(sheet, center, boid);
}

/**
 * A ring at each point away from the boid at which it reads a field. Its value is beside it, once there is room.
 * @type {(sheet: Sheet, center: Point, boid: Explanation) => void}
 */
function drawReadings(sheet, center, { fields = [] }) {
  const { pen, camera, colors, textScale } = sheet;
  for (const reading of fields) {
    const [[x, y], [value]] = [reading.offset ?? [0, 0], reading.value];
    const length = Math.hypot(x, y) * camera.scale;
    if (length === 0) continue;
    const at = (/** @type {number} */ pixels) =>
      offset(center, (x * camera.scale * pixels) / length, (y * camera.scale * pixels) / length);
    Object.assign(pen, { strokeStyle: colors.ink, lineWidth: textScale });
    line(pen, center, at(length));
    circle(pen, at(length), 3.5 * textScale);
    pen.stroke();
    const words = `${named(reading.definition ?? reading.field)} ${value == null ? "?" : rounded(value)}`;
    if (length > 24 * textScale) drawTag(sheet, at(length + 62 * textScale), words, colors.ink);
  }
}

/**
 * A line to each boid that counts as a neighbor, and around it an arc in the color of each behavior or total that counts it.
 * @param {Sheet} sheet
 * @param {Playback} playback
 * @param {Explanation} boid
 * @param {Point} place
 * @param {boolean} wrap
 */
function drawNeighbors({ pen, camera, theme, textScale }, playback, boid, place, wrap) {
  const zones = zonesOf(boid);
  const center = camera.toScreen(place);
  const places = new Map(boid.neighbors.map((id) => [id, playback.locate(id)]));
  pen.beginPath();
  for (const other of places.values()) {
    if (!other) continue;
    const dx = shortest(other.x - place.x, wrap && camera.world.width) * camera.scale;
    const dy = shortest(other.y - place.y, wrap && camera.world.height) * camera.scale;
    pen.moveTo(center.x, center.y);
    pen.lineTo(center.x + dx, center.y + dy);
  }
  pen.stroke();

  const flocking = zones.filter((force) => force.neighbors);
  const radius = Math.max(6 * textScale, 6 * camera.scale);
  const turn = (2 * Math.PI) / flocking.length;
  pen.lineWidth = 1.5 * textScale;
  for (const [nth, force] of flocking.entries()) {
    pen.strokeStyle = seriesColor(theme, zones.indexOf(force));
    for (const other of force.neighbors?.map((id) => places.get(id)) ?? []) {
      if (!other) continue;
      const { x, y } = camera.toScreen(other);
      pen.beginPath();
      pen.arc(x, y, radius, nth * turn, (nth + 1) * turn);
      pen.stroke();
    }
  }
  pen.lineWidth = 1;
}

/**
 * @param {Sheet} sheet
 * @param {Point} center
 * @param {Explanation} boid
 */
function drawForces(sheet, center, { forces }) {
  const { pen, theme, textScale } = sheet;
  const strongest = Math.max(...forces.map(({ force }) => Math.hypot(...force)));
  /** @type {Point[]} */
  const taken = [];
  forces.forEach(({ behavior, force }, index) => {
    const strength = Math.hypot(...force);
    if (strength === 0) return;
    const [x, y] = [force[0] / strength, force[1] / strength];
    const length = (14 + ((ARROW - 14) * strength) / strongest) * textScale;
    const tip = offset(center, x * length, y * length);
    const head = 7 * textScale;
    const color = seriesColor(theme, index);
    pen.strokeStyle = color;
    pen.lineWidth = 2.5 * textScale;
    line(pen, center, tip);
    for (const side of [-0.6, 0.6]) line(pen, tip, offset(tip, (side * y - x) * head, (-side * x - y) * head));

    const reach = (4 * behavior.length + 14) * textScale;
    let label = offset(tip, x * reach, y * 18 * textScale);
    const covers = (/** @type {Point} */ other) =>
      Math.abs(other.x - label.x) < 2 * reach && Math.abs(other.y - label.y) < 22 * textScale;
    while (taken.some(covers)) label = offset(label, 0, (y < 0 ? -6 : 6) * textScale);
    taken.push(label);
    drawTag(sheet, label, named(behavior), color);
  });
}

/** @type {(pen: CanvasRenderingContext2D, from: Point, to: Point) => void} */
export function line(pen, from, to) {
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
  pen.stroke();
}

/** @type {(difference: number, side: number | false) => number} */
const shortest = (difference, side) => (side ? difference - side * Math.round(difference / side) : difference);
