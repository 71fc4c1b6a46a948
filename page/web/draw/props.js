// Food, obstacles and walls, and the names of the hands that hold them.

import { served, t } from "../ui/text.js";
import { clamp } from "./camera.js";

/** @import { Room } from "../net/room.js" */
/** @import { Legend, Prop, Wall } from "../stream/decoder.js" */
/** @import { Point } from "./camera.js" */
/** @import { Sheet } from "./types.js" */

const TURN = 2 * Math.PI;
/** A food that moves farther than this many pixels at once has been put there, not dragged, and does not glide. */
const LONGEST_GLIDE = 90;
const GLIDE_MS = 35;
/** With more foods than this, they are plain dots without a glow or a pointer from the edge. */
export const FEW_FOODS = 24;

export class Props {
  /** Where each food is drawn. @type {Map<number, Point>} */
  #drawn = new Map();
  /** The food in this viewer's hand, which follows the finger without waiting for the server. */
  held = /** @type {(Point & { id: number }) | null} */ (null);

  /**
   * @param {Room} room
   * @param {string[]} hidden what is left out, by the names of `flockd render --hide`
   */
  constructor(room, hidden) {
    this.room = room;
    this.hidden = hidden;
  }

  /**
   * @param {Sheet} sheet
   * @returns {boolean} whether anything is still on its way
   */
  draw(sheet) {
    /** @type {Room["world"]["food"]} */
    const food = this.hidden.includes("food") ? new Map() : this.room.world.food;
    this.#drawSolids(sheet);
    for (const id of this.#drawn.keys()) if (!food.has(id)) this.#drawn.delete(id);
    let moving = false;
    for (const [index, [id, { x, y, size }]] of [...food].entries()) {
      const target = this.held?.id === id ? this.held : { x, y };
      const last = this.#drawn.get(id) ?? target;
      const gap = Math.hypot(target.x - last.x, target.y - last.y) * sheet.camera.scale;
      const glides = target !== this.held && gap > 0.5 && gap < LONGEST_GLIDE && !sheet.calm;
      const lag = glides ? Math.exp(-sheet.elapsed / GLIDE_MS) : 0;
      const place = { x: target.x + (last.x - target.x) * lag, y: target.y + (last.y - target.y) * lag };
      this.#drawn.set(id, place);
      moving ||= glides;
      const share = clamp(size / (this.room.status.scenario.food[index]?.amount || 255), 0, 1);
      drawFood(sheet, place, share, food.size <= FEW_FOODS);
    }
    for (const { food: id, by } of this.room.status.holds) {
      const place = this.#drawn.get(id);
      const name = by.id === this.room.participant?.id ? t("You") : by.name;
      if (place) drawTag(sheet, offset(sheet.camera.toScreen(place), 0, -36 * sheet.textScale), name, by.color);
    }
    if (!this.hidden.includes("legend"))
      for (const sign of this.room.status.scenario.signs ?? []) drawSign(sheet, sign);
    return moving;
  }

  /** @param {Sheet} sheet */
  #drawSolids(sheet) {
    const { pen, camera } = sheet;
    const { obstacles, walls, legend } = this.room.world;
    const corner = camera.toScreen({ x: 0, y: 0 });
    pen.save();
    pen.beginPath();
    pen.rect(corner.x, corner.y, camera.world.width * camera.scale, camera.world.height * camera.scale);
    pen.clip();
    for (const obstacle of this.hidden.includes("obstacles") ? [] : obstacles.values()) {
      for (const place of placesOf(obstacle, legend)) drawObstacle(sheet, place, obstacle.size);
    }
    if (!this.hidden.includes("walls")) drawWalls(sheet, walls.values());
    pen.restore();
  }
}

/** Toward the right, and then clockwise. */
const ARROWS = "→↘↓↙←↖↑↗";
/** Pixels that a sign keeps from the edges of the screen, where notices lie. */
const SIGN_MARGIN = { x: 50, y: 90 };

/**
 * A sign that is out of view stays at the edge, with an arrow toward its place.
 * @type {(sheet: Sheet, sign: Point & { text: string }) => void}
 */
function drawSign(sheet, sign) {
  const { camera, colors, textScale } = sheet;
  const place = camera.toScreen(sign);
  const { width, height } = camera.screen;
  const edge = {
    x: clamp(place.x, SIGN_MARGIN.x, width - SIGN_MARGIN.x),
    y: clamp(place.y, SIGN_MARGIN.y, height - SIGN_MARGIN.y),
  };
  const arrow = ARROWS[(Math.round((8 * Math.atan2(place.y - height / 2, place.x - width / 2)) / TURN) + 8) % 8];
  const [at, text] = camera.shows(sign) ? [place, served(sign.text)] : [edge, `${served(sign.text)} ${arrow}`];
  drawTag({ ...sheet, textScale: 1.3 * textScale }, at, text, colors.spotlight);
}

/**
 * Where an obstacle is drawn. In a world that wraps, one that crosses an edge is also at the opposite edge.
 * @param {Prop} obstacle
 * @param {Legend | null} legend
 * @returns {Point[]}
 */
export function placesOf(obstacle, legend) {
  if (!legend?.wrap) return [obstacle];
  /** @type {(center: number, side: number) => number[]} */
  const along = (center, side) =>
    [center, center - side, center + side].filter((at) => at + obstacle.size > 0 && at - obstacle.size < side);
  return along(obstacle.x, legend.width).flatMap((x) => along(obstacle.y, legend.height).map((y) => ({ x, y })));
}

/** @type {(point: Point, dx: number, dy: number) => Point} */
export const offset = ({ x, y }, dx, dy) => ({ x: x + dx, y: y + dy });

/**
 * Starts a path that is a circle.
 * @param {CanvasRenderingContext2D} pen
 * @param {Point} center
 * @param {number} radius
 */
export function circle(pen, { x, y }, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
}

/**
 * @param {Sheet} sheet
 * @param {Point} place
 * @param {number} radius in world units
 */
export function drawObstacle({ pen, camera, colors }, place, radius) {
  const center = camera.toScreen(place);
  const reach = radius * camera.scale;
  circle(pen, center, Math.max(reach, 1));
  pen.fillStyle = colors.obstacle;
  pen.fill();
  if (reach < 4) return;
  pen.strokeStyle = colors.obstacleRim;
  pen.lineWidth = 1.5;
  pen.stroke();
  if (reach < 16) return;
  // Contour lines, as on a map, rising toward the upper left.
  pen.lineWidth = 1;
  for (const share of [0.74, 0.5, 0.27]) {
    const shift = -0.22 * (1 - share) * reach;
    pen.globalAlpha = 0.2 + 0.45 * share;
    circle(pen, offset(center, shift, shift), share * reach);
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

/**
 * @param {Sheet} sheet
 * @param {Iterable<Wall>} walls
 */
export function drawWalls({ pen, camera, colors }, walls) {
  pen.beginPath();
  for (const wall of walls) {
    for (const [index, point] of wall.entries()) {
      const { x, y } = camera.toScreen(point);
      if (index === 0) pen.moveTo(x, y);
      else pen.lineTo(x, y);
    }
  }
  pen.strokeStyle = colors.wall;
  pen.lineWidth = clamp(4 * camera.scale, 1.5, 8);
  pen.lineJoin = "round";
  pen.stroke();
}

/**
 * @param {Sheet} sheet
 * @param {Point} place
 * @param {number} share how much of it is left, 0 to 1
 * @param {boolean} isOneOfFew
 */
function drawFood({ pen, camera, colors }, place, share, isOneOfFew) {
  const center = camera.toScreen(place);
  const { width, height } = camera.screen;
  const radius = clamp(8 * camera.scale, isOneOfFew ? 7 : 2, 40);
  pen.fillStyle = pen.strokeStyle = colors.food;
  if (center.x < -radius || center.y < -radius || center.x > width + radius || center.y > height + radius) {
    // A half ring at the edge says which way it lies.
    pen.lineWidth = 2;
    circle(pen, { x: clamp(center.x, 0, width), y: clamp(center.y, 0, height) }, 9);
    if (isOneOfFew) pen.stroke();
    return;
  }
  pen.globalAlpha = 0.25 + 0.75 * share;
  circle(pen, center, radius * (0.55 + 0.45 * share));
  pen.fill();
  if (isOneOfFew) {
    const glow = pen.createRadialGradient(center.x, center.y, 0, center.x, center.y, 5.5 * radius);
    glow.addColorStop(0, `${colors.food}59`);
    glow.addColorStop(0.4, `${colors.food}1c`);
    glow.addColorStop(1, `${colors.food}00`);
    pen.fillStyle = glow;
    circle(pen, center, 5.5 * radius);
    pen.fill();
    // The ring empties with the food, for those who cannot judge a fade.
    pen.globalAlpha = 0.9;
    pen.lineWidth = 2;
    pen.beginPath();
    pen.arc(center.x, center.y, radius * 1.75, -TURN / 4, TURN * (share - 0.25));
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

/**
 * A few words on a plate, kept on screen.
 * @param {Sheet} sheet
 * @param {Point} center on screen
 * @param {string} text
 * @param {string} color of its border
 */
export function drawTag({ pen, camera, colors, textScale, font }, center, text, color) {
  pen.font = `600 ${12 * textScale}px ${font}`;
  const halfWidth = pen.measureText(text).width / 2 + 8 * textScale;
  const halfHeight = 10 * textScale;
  const x = clamp(center.x, halfWidth, camera.screen.width - halfWidth);
  const y = clamp(center.y, halfHeight, camera.screen.height - halfHeight);
  pen.beginPath();
  pen.arc(x - halfWidth + halfHeight, y, halfHeight, TURN / 4, -TURN / 4);
  pen.arc(x + halfWidth - halfHeight, y, halfHeight, -TURN / 4, TURN / 4);
  pen.closePath();
  pen.fillStyle = `${colors.ground}e0`;
  pen.fill();
  pen.strokeStyle = color;
  pen.lineWidth = 1.5;
  pen.stroke();
  pen.fillStyle = colors.ink;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillText(text, x, y + 0.5);
}
