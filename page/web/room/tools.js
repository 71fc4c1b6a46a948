// What a tap or a drag does in the world.

import { circle } from "../draw/props.js";
import { Emitter } from "../net/emitter.js";
import { sleep, Throttle } from "../net/pacing.js";
import { dragOf } from "../ui/presses.js";
import { t } from "../ui/text.js";
import { attempt, toast, toastRefusal } from "../ui/toast.js";
import { redraw } from "../ui/view.js";
import { titled } from "../ui/words.js";
import { distance } from "./gestures.js";
import { predatorsOf } from "./scenario.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Stage } from "../draw/stage.js" */
/** @import { Mark } from "../draw/types.js" */
/** @import { Command } from "../net/types.js" */
/** @import { Prop } from "../stream/decoder.js" */
/** @import { Follower } from "./follower.js" */
/** @import { Drag } from "./gestures.js" */
/** @import { Tool } from "./types.js" */

const RIPPLE_MS = 450;
/** Milliseconds that a dropped food stays under the finger, for the frame that confirms it to arrive. */
const CONFIRM_MS = 150;

/** @extends {Emitter<"chosen">} */
export class Tools extends Emitter {
  /** The id of the tool in hand. If it is not on offer, the first is. */
  chosen = "";
  /** The tools of a game. @type {() => Tool[]} */
  offerFirst = () => [];
  /** The host's tools while building, in place of those for playing. @type {() => Tool[] | null} */
  offerInstead = () => null;
  /** @type {Promise<void> | undefined} */
  #painting;
  /** @type {(stage: Stage) => Tool[]} */
  #brushesOf = () => [];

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

  /** The tools that make sense in this world, for this viewer. @returns {Tool[]} */
  get offered() {
    const hint = t("Tap a boid to ask why it turns.");
    /** @type {Tool} */
    const why = {
      id: "why",
      label: t("Ask why"),
      icon: "why",
      hint: this.room.isHost ? `${hint} ${t("While paused, you can drag it.")}` : hint,
      tap: (at, reach) => this.#ask(at, reach),
      grab: (at, reach) => this.grabBoid(at, reach, true) ?? this.grabFood(at, reach),
    };
    if (this.room.status.scenario.play?.rules && !this.room.isHost) return [why, ...this.offerFirst()];
    return [...this.offerFirst(), ...(this.offerInstead() ?? [...this.#forPlaying, ...this.#brushes]), why];
  }

  /** Their code is loaded once a world has fields. */
  get #brushes() {
    const { status, isHost } = this.room;
    if (!status.scenario.fields || !(isHost || status.policy.paint)) return [];
    this.#painting ??= import("./brushes.js").then(({ brushes }) => {
      this.#brushesOf = brushes;
      redraw();
    });
    return this.#brushesOf(this.stage);
  }

  get #forPlaying() {
    const { room } = this;
    const predators = predatorsOf(room.status.scenario);
    const seesFood = [...room.world.food.values()].some((food) => this.stage.camera.shows(food));
    /** @type {Tool[]} */
    const tools = predators.map((species) => ({
      id: `spawn ${species}`,
      label: predators.length === 1 ? t("Predator") : titled(species),
      icon: "predator",
      hint: seesFood ? t("Tap to drop a predator. Drag the food to move it.") : t("Tap to drop a predator."),
      action: "spawn",
      // A tap on the food is a drag that never started, not a wish for a predator there.
      tap: (at, reach) =>
        nearest(room.world.food, at, reach / 2) === null && this.send({ type: "spawn", species, ...at }, at),
    }));
    if (room.world.food.size === 0) return tools;
    const hint = seesFood ? t("Drag the food, or tap where it should go.") : t("Tap where the food should go.");
    const callFood = (/** @type {Point} */ at) => {
      const drag = this.grabFood(at, Infinity);
      drag?.move(at);
      drag?.end();
    };
    return tools.concat({ id: "food", label: t("Food"), icon: "food", hint, action: "move_food", tap: callFood });
  }

  /** @param {string} id */
  choose(id) {
    this.chosen = id;
    this.emit("chosen");
    redraw();
  }

  get current() {
    const { offered } = this;
    return offered.find(({ id }) => id === this.chosen) ?? offered[0];
  }

  /** @type {(at: Point, reach: number, isRepeat: boolean) => void} */
  tap(at, reach, isRepeat) {
    if (!isRepeat || !this.current.actsOnce) this.current.tap(at, reach);
  }

  /** @type {(at: Point, reach: number) => Drag | null} */
  grab(at, reach) {
    const { steers, grab } = this.current;
    if (steers) return { move: () => {}, end: () => {} };
    return grab ? grab(at, reach) : this.grabFood(at, reach);
  }

  /** @type {(at: Point, reach: number) => boolean} */
  holds(at, reach) {
    const { id, steers, grab } = this.current;
    return Boolean(steers || (grab && id !== "why")) || nearest(this.room.world.food, at, reach) !== null;
  }

  /** @type {(at: Point, reach: number) => string} */
  cursor(at, reach) {
    return this.current.steers || nearest(this.room.world.food, at, reach) === null ? "crosshair" : "grab";
  }

  /** @type {(at: Point, reach: number) => void} */
  #ask(at, reach) {
    const id = this.stage.playback.nearest(at, 2 * reach);
    if (id === null) toast(t("No boid is there. Tap closer to one."));
    else this.follower.follow(id);
  }

  /**
   * Only the host moves boids, and only in a paused world.
   * @type {(at: Point, reach: number, follows?: boolean) => Drag | null}
   */
  grabBoid(at, reach, follows = false) {
    const id = this.room.isHost && this.room.status.paused ? this.stage.playback.nearest(at, reach) : null;
    if (id === null) return null;
    if (follows) this.follower.follow(id, { centers: false });
    return this.dragging((to) => ({ type: "move_boid", id, ...to }));
  }

  /** @type {(at: Point, reach: number) => Drag | null} */
  grabFood(at, reach) {
    const { stage, room } = this;
    const id = nearest(room.world.food, at, reach);
    if (id === null) return null;
    const hold = (/** @type {Point | null} */ at) => {
      stage.props.held = at && { id, ...at };
      stage.redrawMarks();
    };
    // Food that is eaten up moves on, and a hold lapses, unless the server is told that the finger is still there.
    const drag = this.dragging((to) => ({ type: "move_food", id, ...to }), {
      refused: () => hold(null),
      repeats: true,
    });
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
   * A drag that sends a command for each place, until one is refused. `move` and `end` tell whether it still holds.
   * @param {(to: Point) => Command} commandFor
   * @param {{ refused?: () => void, repeats?: boolean }} [options] `repeats` also sends while the finger rests
   */
  dragging(commandFor, { refused, repeats = false } = {}) {
    const drag = dragOf("world");
    let holds = true;
    let isDown = true;
    const throttle = new Throttle(
      async (/** @type {Point} */ to) => holds && this.room.command(commandFor(to), drag),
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

  /**
   * Sends a command, with a ripple where it was aimed, so that the tap is felt before the answer comes.
   * @param {Command} command
   * @param {Point} at
   */
  send(command, at) {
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
export function nearest(props, at, reach) {
  let best = /** @type {number | null} */ (null);
  let least = reach;
  for (const [id, prop] of props) if (distance(prop, at) < least) [best, least] = [id, distance(prop, at)];
  return best;
}
