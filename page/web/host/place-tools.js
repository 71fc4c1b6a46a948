// The tools with which the host places food, obstacles and walls. What they place is part of the scenario.

import { drawObstacle, drawWalls, placesOf } from "../draw/props.js";
import { distance } from "../room/gestures.js";
import { nearest } from "../room/tools.js";
import { t } from "../ui/text.js";
import { attempt, toast } from "../ui/toast.js";
import { pointsOf, shifted, wallAt, wallOf } from "./walls.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Stage } from "../draw/stage.js" */
/** @import { Mark } from "../draw/types.js" */
/** @import { Command } from "../net/types.js" */
/** @import { Drag } from "../room/gestures.js" */
/** @import { Tools } from "../room/tools.js" */
/** @import { Tool } from "../room/types.js" */

/** The radius of an obstacle that is tapped into place, as a share of the world's shorter side. */
const OBSTACLE_SHARE = 0.05;
/** Pixels within which a wall is picked up, and within which its end joins another. */
const WALL_REACH = 15;

/**
 * The topmost obstacle at a point, with the center of the part of it that is there.
 * @param {Stage} stage
 * @param {Point} at
 */
function obstacleAt({ room: { world } }, at) {
  const under = [...world.obstacles].flatMap(([id, obstacle]) =>
    placesOf(obstacle, world.legend).flatMap((place) => (distance(place, at) <= obstacle.size ? { ...place, id } : [])),
  );
  return under.pop();
}

/**
 * A drag that shows what it would add, and adds that when it ends.
 * @param {Stage} stage
 * @param {{ extend: (to: Point) => unknown, preview: Mark, command: () => Command }} sketch
 * @returns {Drag}
 */
function drawing(stage, { extend, preview, command }) {
  stage.marks.add(preview);
  const cancel = () => {
    stage.marks.delete(preview);
    stage.redrawMarks();
  };
  return {
    move: (to) => {
      extend(to);
      stage.redrawMarks();
    },
    end: () => attempt(stage.room.command(command())).then(cancel),
    cancel,
  };
}

/** @type {(stage: Stage, from: Point) => Drag} */
function drawObstacleFrom(stage, from) {
  const center = stage.camera.inside(from);
  let radius = 0;
  return drawing(stage, {
    extend: (to) => {
      radius = Math.round(distance(center, to) * 10) / 10;
    },
    preview: (sheet) => drawObstacle(sheet, center, radius),
    command: () => ({ type: "add_obstacle", ...center, radius }),
  });
}

/** @type {(stage: Stage, from: Point) => Drag} */
function drawWallFrom(stage, from) {
  const { camera, room } = stage;
  const stroke = [camera.inside(from)];
  const wall = () => wallOf(stroke, room.world.walls, camera.world, WALL_REACH / camera.scale);
  return drawing(stage, {
    extend: (to) => stroke.push(to),
    preview: (sheet) => drawWalls(sheet, [wall()]),
    command: () => ({ type: "add_wall", points: pointsOf(wall()) }),
  });
}

/** @type {(tools: Tools) => Tool[]} */
export function placeTools(tools) {
  const { stage, room } = tools;
  const { camera } = stage;
  const wallIdAt = (/** @type {Point} */ at) => wallAt(room.world.walls, at, WALL_REACH / camera.scale)?.id ?? null;

  const grabObstacle = (/** @type {Point} */ from) => {
    const held = obstacleAt(stage, from);
    if (!held) return null;
    const centerFor = (/** @type {Point} */ to) =>
      camera.inside({ x: held.x + to.x - from.x, y: held.y + to.y - from.y });
    return tools.dragging((to) => ({ type: "move_obstacle", id: held.id, ...centerFor(to) }));
  };
  const grabWall = (/** @type {Point} */ from) => {
    const id = wallIdAt(from) ?? -1;
    const held = room.world.walls.get(id);
    if (!held) return null;
    const at = (/** @type {Point} */ to) => shifted(held, { x: to.x - from.x, y: to.y - from.y }, camera.world);
    return tools.dragging((to) => ({ type: "move_wall", id, points: pointsOf(at(to)) }));
  };
  /** @type {(at: Point, reach: number) => void} */
  const remove = (at, reach) => {
    const found = /** @type {const} */ ([
      ["remove_food", nearest(room.world.food, at, reach)],
      ["remove_wall", wallIdAt(at)],
      ["remove_obstacle", obstacleAt(stage, at)?.id ?? null],
      ["remove_boid", stage.playback.nearest(at, reach)],
    ]);
    const [type, id] = found.find(([, id]) => id !== null) ?? found[0];
    if (id !== null) tools.send({ type, id }, at);
  };
  const radius = () => OBSTACLE_SHARE * Math.min(camera.world.width, camera.world.height);

  return [
    {
      ...{ id: "move", label: t("Move"), icon: "move", hint: t("Drag a food, an obstacle or a wall to move it.") },
      tap: () => {},
      grab: (at, reach) =>
        tools.grabFood(at, reach) ?? grabWall(at) ?? grabObstacle(at) ?? tools.grabBoid(at, reach / 2),
    },
    {
      ...{ id: "add food", label: t("Add food"), icon: "food", hint: t("Tap to add a food."), actsOnce: true },
      tap: (at) => tools.send({ type: "add_food", ...at }, at),
    },
    {
      ...{
        id: "obstacle",
        label: t("Obstacle"),
        icon: "obstacle",
        hint: t("Drag to draw an obstacle, or to move one."),
        actsOnce: true,
      },
      tap: (at) => tools.send({ type: "add_obstacle", ...at, radius: radius() }, at),
      grab: (at) => grabObstacle(at) ?? drawObstacleFrom(stage, at),
    },
    {
      ...{ id: "wall", label: t("Wall"), icon: "wall", hint: t("Drag to draw a wall. Its ends snap to other walls.") },
      tap: () => toast(t("To draw a wall, drag along its way. With the keyboard, hold Shift and press the arrows.")),
      grab: (at) => drawWallFrom(stage, at),
    },
    {
      ...{
        id: "erase",
        label: t("Remove"),
        icon: "erase",
        hint: t("Tap a food, an obstacle, a wall or a boid to remove it."),
        actsOnce: true,
      },
      tap: remove,
      grab: () => null,
    },
  ];
}
