// What a tap or a drag does in the world.

import { circle, drawRock } from "../draw/props.js";
import { sleep, Throttle } from "../net/pacing.js";
import { attempt, toast, toastRefusal } from "../ui/toast.js";
import { distance } from "./gestures.js";
import { predatorsOf } from "./scenario.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Mark, Stage } from "../draw/stage.js" */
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
 * @property {(at: Point, reach: number) => unknown} tap
 */

/** The radius of an obstacle that is tapped into place, as a share of the world's shorter side. */
const ROCK_SHARE = 0.05;
const RIPPLE_MS = 450;
/** Milliseconds that a dropped food stays under the finger, for the frame that confirms it to arrive. */
const CONFIRM_MS = 150;

export class Tools {
  /** The id of the tool in hand. If it is not on offer, the first is. */
  chosen = "";

  /**
   * @param {Stage} stage
   * @param {Follower} follower
   */
  constructor(stage, follower) {
    this.stage = stage;
    this.room = stage.room;
    this.follower = follower;
  }

  /** The tools that make sense in this world, for this viewer. */
  get offered() {
    const { room } = this;
    const predators = predatorsOf(room.status.scenario);
    const hasFood = room.world.food.size > 0;
    /** @type {Tool[]} */
    const tools = predators.map((species) => ({
      id: `spawn ${species}`,
      label: predators.length === 1 ? "Predator" : species,
      icon: "predator",
      hint: `Tap to drop a predator.${hasFood ? " Drag the food to move it." : ""}`,
      action: "spawn",
      tap: (at) => this.#send({ type: "spawn", species, ...at }, at),
    }));
    if (hasFood) {
      const hint = "Drag the food, or tap where it should go.";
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
    return room.isHost ? tools.concat(this.#hostTools) : tools;
  }

  get current() {
    const { offered } = this;
    return offered.find(({ id }) => id === this.chosen) ?? offered[0];
  }

  /** @type {(at: Point, reach: number) => void} */
  tap(at, reach) {
    // A tap on the food is a drag that never started, not a wish for a predator there.
    if (this.current.action === "spawn" && nearest(this.room.world.food, at, reach / 2) !== null) return;
    this.current.tap(at, reach);
  }

  /** @type {(at: Point, reach: number) => Drag | null} */
  grab(at, reach) {
    const { room, current } = this;
    const food = nearest(room.world.food, at, reach);
    const mayMoveBoids = room.isHost && room.status.paused && current.id === "why";
    const boid = mayMoveBoids ? this.stage.playback.nearest(at, reach) : null;
    if (boid !== null) {
      this.follower.follow(boid, { centers: false });
      return this.#dragging((to) => ({ type: "move_boid", id: boid, ...to }));
    }
    if (food !== null) return this.#dragFood(food);
    return current.id === "rock" ? this.#dragRock(at) : null;
  }

  /** @type {(at: Point, reach: number) => string} */
  cursor(at, reach) {
    return nearest(this.room.world.food, at, reach) === null ? "crosshair" : "grab";
  }

  /** @type {Tool[]} */
  #hostTools = [
    {
      id: "rock",
      label: "Obstacle",
      icon: "rock",
      hint: "Drag to draw an obstacle, or to move one.",
      tap: (at) => {
        const { width, height } = this.stage.camera.world;
        this.#send({ type: "add_obstacle", ...at, radius: ROCK_SHARE * Math.min(width, height) }, at);
      },
    },
    {
      id: "erase",
      label: "Remove",
      icon: "erase",
      hint: "Tap a food, an obstacle or a boid to remove it.",
      tap: (at, reach) => {
        const found = Object.entries({
          remove_food: nearest(this.room.world.food, at, reach),
          remove_obstacle: this.#rockAt(at),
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
      () => hold(null),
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
  #dragRock(from) {
    const { stage } = this;
    const id = this.#rockAt(from);
    const rock = id !== null && this.room.world.obstacles.get(id);
    if (rock) {
      const centerFor = (/** @type {Point} */ to) => ({ x: rock.x + to.x - from.x, y: rock.y + to.y - from.y });
      return this.#dragging((to) => ({ type: "move_obstacle", id, ...stage.camera.inside(centerFor(to)) }));
    }
    const center = stage.camera.inside(from);
    let radius = 0;
    /** @type {Mark} */
    const preview = (sheet) => drawRock(sheet, center, radius);
    stage.marks.add(preview);
    return {
      move: (to) => {
        radius = Math.round(distance(center, to) * 10) / 10;
        stage.redrawMarks();
      },
      end: async () => {
        await attempt(this.room.command({ type: "add_obstacle", ...center, radius }));
        stage.marks.delete(preview);
        stage.redrawMarks();
      },
    };
  }

  /**
   * A drag that sends a command for each place, until one is refused. `move` and `end` tell whether it still holds.
   * @param {(to: Point) => Command} commandFor
   * @param {() => void} [refused]
   */
  #dragging(commandFor, refused) {
    let holds = true;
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
        throttle.push(to);
        return holds;
      },
      end: () => throttle.settled().then(() => holds),
    };
  }

  /** @param {Point} at */
  #rockAt(at) {
    return [...this.room.world.obstacles].findLast(([, rock]) => distance(rock, at) <= rock.size)?.[0] ?? null;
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
  let [best, least] = [/** @type {number | null} */ (null), reach];
  for (const [id, prop] of props) if (distance(prop, at) < least) [best, least] = [id, distance(prop, at)];
  return best;
}
