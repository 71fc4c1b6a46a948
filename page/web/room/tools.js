// What a tap or a drag does in the world.

import { circle, drawObstacle, drawWalls, placesOf } from "../draw/props.js";
import { Emitter } from "../net/emitter.js";
import { sleep, Throttle } from "../net/pacing.js";
import { attempt, toast, toastRefusal } from "../ui/toast.js";
import { distance } from "./gestures.js";
import { predatorsOf } from "./scenario.js";
import { endAt, pointsOf, shifted, wallAt, wallOf } from "./walls.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Stage } from "../draw/stage.js" */
/** @import { Mark } from "../draw/types.js" */
/** @import { Command, GuestAction } from "../net/types.js" */
/** @import { Prop } from "../stream/decoder.js" */
/** @import { IconName } from "../ui/icons.js" */
/** @import { Follower } from "./follower.js" */
/** @import { Drag } from "./gestures.js" */

/**
 * @typedef {object} Tool
 * @property {string} id
 * @property {string} label
 * @property {IconName} icon
 * @property {string} hint
 * @property {GuestAction} [action] what the policy calls it
 * @property {boolean} [actsOnce] whether a double tap counts as one
 * @property {boolean} [steers] whether it takes every drag and the arrow keys for itself
 * @property {(at: Point, reach: number) => unknown} tap
 */

/** The radius of an obstacle that is tapped into place, as a share of the world's shorter side. */
const OBSTACLE_SHARE = 0.05;
/** Pixels within which a wall is picked up, and within which its end joins another. */
const WALL_REACH = 15;
const RIPPLE_MS = 450;
/** Milliseconds that a dropped food stays under the finger, for the frame that confirms it to arrive. */
const CONFIRM_MS = 150;

/** @extends {Emitter<"change" | "chosen">} */
export class Tools extends Emitter {
  /** The id of the tool in hand. If it is not on offer, the first is. */
  chosen = "";
  /** The tools of a game. @type {() => Tool[]} */
  offerFirst = () => [];

  /**
   * @param {Stage} stage
   * @param {Follower} follower
   */
  constructor(stage, follower) {
    super();
    this.stage = stage;
    this.room = stage.room;
    this.follower = follower;
  }

  /** The tools that make sense in this world, for this viewer. */
  get offered() {
    const { room } = this;
    const predators = predatorsOf(room.status.scenario);
    const hasFood = room.world.food.size > 0;
    const seesFood = [...room.world.food.values()].some((food) => this.stage.camera.shows(food));
    /** @type {Tool[]} */
    const tools = predators.map((species) => ({
      id: `spawn ${species}`,
      label: predators.length === 1 ? "Predator" : species,
      icon: "predator",
      hint: `Tap to drop a predator.${seesFood ? " Drag the food to move it." : ""}`,
      action: "spawn",
      tap: (at) => this.#send({ type: "spawn", species, ...at }, at),
    }));
    if (hasFood) {
      const hint = seesFood ? "Drag the food, or tap where it should go." : "Tap where the food should go.";
      tools.push({
        id: "food",
        label: "Food",
        icon: "food",
        hint,
        action: "move_food",
        tap: (at) => this.#callFood(at),
      });
    }
    const hint = `Tap a boid to ask why it turns.${room.isHost ? " While paused, you can drag it." : ""}`;
    tools.push({ id: "why", label: "Ask why", icon: "why", hint, tap: (at, reach) => this.#ask(at, reach) });
    return [...this.offerFirst(), ...tools, ...(room.isHost ? this.#hostTools : [])];
  }

  /** @param {string} id */
  choose(id) {
    this.chosen = id;
    this.emit("chosen");
    this.emit("change");
  }

  get current() {
    const { offered } = this;
    return offered.find(({ id }) => id === this.chosen) ?? offered[0];
  }

  /** @type {(at: Point, reach: number, isRepeat: boolean) => void} */
  tap(at, reach, isRepeat) {
    if (isRepeat && this.current.actsOnce) return;
    // A tap on the food is a drag that never started, not a wish for a predator there.
    if (this.current.action === "spawn" && nearest(this.room.world.food, at, reach / 2) !== null) return;
    this.current.tap(at, reach);
  }

  /** @type {(at: Point, reach: number) => Drag | null} */
  grab(at, reach) {
    const { room, current } = this;
    if (current.steers) return { move: () => {}, end: () => {} };
    const food = nearest(room.world.food, at, reach);
    const mayMoveBoids = room.isHost && room.status.paused && current.id === "why";
    const boid = mayMoveBoids ? this.stage.playback.nearest(at, reach) : null;
    if (boid !== null) {
      this.follower.follow(boid, { centers: false });
      return this.#dragging((to) => ({ type: "move_boid", id: boid, ...to }));
    }
    if (current.id === "wall") return this.#dragWall(at);
    if (food !== null) return this.#dragFood(food);
    return current.id === "obstacle" ? this.#dragObstacle(at) : null;
  }

  /** @type {(at: Point, reach: number) => string} */
  cursor(at, reach) {
    return this.current.steers || nearest(this.room.world.food, at, reach) === null ? "crosshair" : "grab";
  }

  /** @type {Tool[]} */
  #hostTools = [
    {
      id: "obstacle",
      label: "Obstacle",
      icon: "obstacle",
      hint: "Drag to draw an obstacle, or to move one.",
      actsOnce: true,
      tap: (at) => {
        const { width, height } = this.stage.camera.world;
        this.#send({ type: "add_obstacle", ...at, radius: OBSTACLE_SHARE * Math.min(width, height) }, at);
      },
    },
    {
      id: "wall",
      label: "Wall",
      icon: "wall",
      hint: "Drag to draw a wall. Drag a wall’s middle to move it.",
      tap: () => toast("To draw a wall, drag along its way. With the keyboard, hold Shift and press the arrows."),
    },
    {
      id: "erase",
      label: "Remove",
      icon: "erase",
      hint: "Tap a food, an obstacle, a wall or a boid to remove it.",
      actsOnce: true,
      tap: (at, reach) => {
        const found = Object.entries({
          remove_food: nearest(this.room.world.food, at, reach),
          remove_wall: wallAt(this.room.world.walls, at, WALL_REACH / this.stage.camera.scale),
          remove_obstacle: this.#obstacleAt(at),
          remove_boid: this.stage.playback.nearest(at, reach),
        }).find(([, id]) => id !== null);
        if (found) this.#send({ type: found[0], id: found[1] }, at);
      },
    },
  ];

  /** @type {(at: Point, reach: number) => void} */
  #ask(at, reach) {
    const id = this.stage.playback.nearest(at, 2 * reach);
    if (id === null) toast("No boid is there. Tap closer to one.");
    else this.follower.follow(id);
  }

  /** @param {Point} at */
  #callFood(at) {
    const id = nearest(this.room.world.food, at, Infinity);
    if (id === null) return;
    const drag = this.#dragFood(id);
    drag.move(at);
    drag.end();
  }

  /**
   * @param {number} id
   * @returns {Drag}
   */
  #dragFood(id) {
    const { stage, room } = this;
    const hold = (/** @type {Point | null} */ at) => {
      stage.props.held = at && { id, ...at };
      stage.redrawMarks();
    };
    const drag = this.#dragging(
      (to) => ({ type: "move_food", id, ...to }),
      // Food that is eaten up moves on, and a hold lapses, unless the server is told that the finger is still there.
      { refused: () => hold(null), repeats: true },
    );
    return {
      move: (to) => drag.move(to) && hold(to),
      end: async () => {
        const dropped = stage.props.held;
        // A hold that is not released lapses by itself.
        if (await drag.end()) await room.command({ type: "release_food", id }).catch(() => {});
        await sleep(CONFIRM_MS);
        if (stage.props.held === dropped) hold(null);
      },
    };
  }

  /**
   * Moves the obstacle that is there, or draws a new one outward from there.
   * @param {Point} from
   * @returns {Drag}
   */
  #dragObstacle(from) {
    const { stage } = this;
    const id = this.#obstacleAt(from);
    const obstacle = id !== null && this.room.world.obstacles.get(id);
    if (obstacle) {
      const held = this.#placeUnder(obstacle, from) ?? obstacle;
      const centerFor = (/** @type {Point} */ to) => ({ x: held.x + to.x - from.x, y: held.y + to.y - from.y });
      return this.#dragging((to) => ({ type: "move_obstacle", id, ...stage.camera.inside(centerFor(to)) }));
    }
    const center = stage.camera.inside(from);
    let radius = 0;
    return this.#drawing({
      extend: (to) => {
        radius = Math.round(distance(center, to) * 10) / 10;
      },
      preview: (sheet) => drawObstacle(sheet, center, radius),
      command: () => ({ type: "add_obstacle", ...center, radius }),
    });
  }

  /**
   * Moves the wall that is there, or draws a new one from there. At a wall's end it draws on.
   * @param {Point} from
   * @returns {Drag}
   */
  #dragWall(from) {
    const { camera } = this.stage;
    const { walls } = this.room.world;
    const reach = WALL_REACH / camera.scale;
    const id = endAt(walls.values(), from, reach) ? null : wallAt(walls, from, reach);
    const held = id !== null && walls.get(id);
    if (held) {
      const at = (/** @type {Point} */ to) => shifted(held, { x: to.x - from.x, y: to.y - from.y }, camera.world);
      return this.#dragging((to) => ({ type: "move_wall", id, points: pointsOf(at(to)) }));
    }
    const stroke = [camera.inside(from)];
    const wall = () => wallOf(stroke, walls, camera.world, reach);
    return this.#drawing({
      extend: (to) => stroke.push(to),
      preview: (sheet) => drawWalls(sheet, [wall()]),
      command: () => ({ type: "add_wall", points: pointsOf(wall()) }),
    });
  }

  /**
   * A drag that shows what it would add, and adds that when it ends.
   * @param {{ extend: (to: Point) => unknown, preview: Mark, command: () => Command }} sketch
   * @returns {Drag}
   */
  #drawing({ extend, preview, command }) {
    const { stage } = this;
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
      end: async () => {
        await attempt(this.room.command(command()));
        cancel();
      },
      cancel,
    };
  }

  /**
   * A drag that sends a command for each place, until one is refused. `move` and `end` tell whether it still holds.
   * @param {(to: Point) => Command} commandFor
   * @param {{ refused?: () => void, repeats?: boolean }} [options] `repeats` also sends while the finger rests
   */
  #dragging(commandFor, { refused, repeats = false } = {}) {
    let holds = true;
    let isDown = true;
    const throttle = new Throttle(
      async (/** @type {Point} */ to) => holds && this.room.command(commandFor(to)),
      (refusal) => {
        holds = false;
        toastRefusal(refusal);
        refused?.();
      },
    );
    return {
      move: (/** @type {Point} */ to) => {
        throttle.hold(to, () => repeats && isDown && holds);
        return holds;
      },
      end: () => {
        isDown = false;
        return throttle.settled().then(() => holds);
      },
    };
  }

  /** @param {Point} at */
  #obstacleAt(at) {
    return [...this.room.world.obstacles].reverse().find(([, obstacle]) => this.#placeUnder(obstacle, at))?.[0] ?? null;
  }

  /** @type {(obstacle: Prop, at: Point) => Point | undefined} */
  #placeUnder(obstacle, at) {
    return placesOf(obstacle, this.room.world.legend).find((place) => distance(place, at) <= obstacle.size);
  }

  /**
   * Sends a command, with a ripple where it was aimed, so that the tap is felt before the answer comes.
   * @param {Command} command
   * @param {Point} at
   */
  #send(command, at) {
    const { stage } = this;
    const startedAt = performance.now();
    /** @type {Mark} */
    const ripple = ({ pen, camera, colors, calm }) => {
      const age = (performance.now() - startedAt) / RIPPLE_MS;
      if (age >= 1 || calm) return void stage.marks.delete(ripple);
      Object.assign(pen, { globalAlpha: 1 - age, strokeStyle: colors.ink, lineWidth: 2 });
      circle(pen, camera.toScreen(at), 8 + 34 * Math.sqrt(age));
      pen.stroke();
      pen.globalAlpha = 1;
      return true;
    };
    stage.marks.add(ripple);
    stage.redrawMarks();
    attempt(this.room.command(command));
  }
}

/**
 * The id of the nearest, if one is within `reach`.
 * @param {Map<number, Prop>} props
 * @param {Point} at
 * @param {number} reach
 */
function nearest(props, at, reach) {
  let best = /** @type {number | null} */ (null);
  let least = reach;
  for (const [id, prop] of props) if (distance(prop, at) < least) [best, least] = [id, distance(prop, at)];
  return best;
}
