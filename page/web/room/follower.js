// Following one boid: asking the server why it steers as it does, and marking it and the host's spotlight on stage.

import { drawAnatomy, drawRing } from "../draw/anatomy.js";
import { drawTag, offset } from "../draw/props.js";
import { asRefusal } from "../net/api.js";
import { Emitter } from "../net/emitter.js";
import { Throttle } from "../net/pacing.js";
import { t } from "../ui/text.js";
import { redraw } from "../ui/view.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Stage } from "../draw/stage.js" */
/** @import { Sheet } from "../draw/types.js" */
/** @import { Explanation } from "../net/types.js" */

/** Milliseconds between questions. A whole class may be asking at once. */
const ASK_MS = 300;

/** @extends {Emitter<"chosen" | "change">} */
export class Follower extends Emitter {
  /** @type {number | null} */
  id = null;
  /** @type {Explanation | null} */
  boid = null;
  /** The boid that was being followed until it left the world. @type {number | null} */
  goneId = null;
  /** The explanation whose forces are drawn: none while a class is guessing, and then the one that it guessed at. */
  forcesOf = (/** @type {Explanation} */ boid) => /** @type {Explanation | null} */ (boid);
  /** The camera's count of pans when it became ours to move. A later pan by the viewer takes it back. */
  #pansAtCentering = -1;
  /** Ids start again in each run, so one means nothing outside the run in which it was chosen. */
  #run = -1;
  #asking = new Throttle(
    () => this.#ask(),
    () => {},
    ASK_MS,
  );

  /** @param {Stage} stage */
  constructor(stage) {
    super();
    this.stage = stage;
    // Every change to a paused world brings a frame, so nothing is asked while nothing happens.
    for (const signal of /** @type {const} */ (["frame", "status"])) {
      stage.room.on(signal, () => this.#refresh());
    }
    stage.signals.on("advanced", () => this.#keepInView());
    stage.signals.on("painted", () => (this.id ?? stage.room.status.spotlight) != null && stage.redrawMarks());
    stage.marks.add((sheet) => this.#draw(sheet));
  }

  /**
   * @param {number | null} id
   * @param {{ centers?: boolean }} [options] whether a zoomed view keeps it in the middle
   */
  follow(id, { centers = true } = {}) {
    this.id = id;
    this.boid = null;
    this.goneId = null;
    this.#run = this.stage.room.status.run;
    this.#pansAtCentering = centers ? this.stage.camera.pans : -1;
    if (id !== null) this.#asking.push(undefined);
    this.#changed();
    if (id !== null && centers) this.emit("chosen");
  }

  /** Whether the viewer has panned away from the boid. */
  get isLeftBehind() {
    const { camera } = this.stage;
    return this.id !== null && camera.isZoomedIn && this.#pansAtCentering !== camera.pans;
  }

  /** Keeps the boid in the middle again. */
  recenter() {
    this.#pansAtCentering = this.stage.camera.pans;
  }

  /**
   * Follows the boid nearest to a point or, if one is being followed, the one after it.
   * @param {Point} point
   */
  followNext(point) {
    const { playback } = this.stage;
    const { current } = playback;
    if (!current?.count) return;
    const index = this.id === null ? -1 : current.find(this.id);
    this.follow(index < 0 ? playback.nearest(point, Infinity) : current.ids[(index + 1) % current.count]);
  }

  #refresh() {
    if (this.#run !== this.stage.room.status.run) this.follow(null);
    else if (this.id !== null) this.#asking.push(undefined);
  }

  async #ask() {
    const { id } = this;
    const run = this.#run;
    if (id === null) return;
    let boid = null;
    try {
      boid = await this.stage.room.request("GET", `boids/${id}`);
    } catch (error) {
      if (asRefusal(error).code !== "not_found") throw error;
    }
    if (id !== this.id || run !== this.#run) return;
    this.boid = boid;
    if (!boid) {
      this.id = null;
      this.goneId = id;
    }
    this.#changed();
  }

  #changed() {
    this.emit("change");
    redraw();
    this.stage.redrawMarks();
  }

  /** A sampled or controls-only stream may not carry the boid; then its last explanation says where it is. */
  #place() {
    return this.id === null ? null : (this.stage.playback.locate(this.id) ?? this.boid);
  }

  #keepInView() {
    const { camera } = this.stage;
    const place = this.#pansAtCentering === camera.pans && this.#place();
    if (place) camera.centerOn(place);
  }

  /** @param {Sheet} sheet */
  #draw(sheet) {
    const { playback, room, camera } = this.stage;
    const place = this.#place();
    if (place && this.boid) {
      const explained = this.forcesOf(this.boid);
      const options = { wrap: room.world.legend?.wrap ?? false, showsForces: explained !== null };
      drawAnatomy(sheet, playback, explained ?? this.boid, place, options);
    }
    if (place) drawRing(sheet, place, sheet.colors.ink, 11);

    const { spotlight } = room.status;
    const lit = spotlight === this.id ? place : spotlight != null && playback.locate(spotlight);
    if (!lit) return;
    drawRing(sheet, lit, sheet.colors.spotlight, 18);
    if (spotlight !== this.id)
      drawTag(sheet, offset(camera.toScreen(lit), 0, -34), t("Spotlight"), sheet.colors.spotlight);
  }
}
