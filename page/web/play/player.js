// This viewer's part in a game: which boids are theirs, entering and leaving, and what became of a boid.

import { isFlown } from "../draw/looks.js";
import { WORDS, X, Y } from "../draw/snapshot.js";
import { Emitter } from "../net/emitter.js";
import { distance } from "../room/gestures.js";
import { barred } from "../room/rights.js";
import { preferences } from "../ui/preferences.js";
import { t } from "../ui/text.js";
import { redraw } from "../ui/view.js";
import { named } from "../ui/words.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Stage } from "../draw/stage.js" */
/** @import { Entry } from "../net/types.js" */
/** @import { Scores } from "./scores.js" */

/** Ticks for which a player with no boid is taken to be getting one. */
const PATIENCE = 180;
/** A boid this many units from theirs that is gone, or four times as far, in the next frame has likely been caught. */
const CLOSE = 30;
/** In a larger world nobody looks for that. */
const MOST_WATCHED = 5000;
/** Milliseconds between a hunter's questions while prey is that close. */
const HUNTING_MS = 250;

/** @extends {Emitter<"change" | "took off" | "loss" | "catch" | "miss">} */
export class Player extends Emitter {
  /** The ids of their boids in the newest frame. @type {number[]} */
  boids = [];
  /** The one that stands for them all, for as long as it lives. @type {number | null} */
  lead = null;
  /** What last became of their boids, as a sentence. */
  loss = "";
  /** The ticks between which their hunter rests from its last attack. */
  rest = { from: 0, until: 0 };
  #askedAt = 0;
  #waitsUntil = -1;
  #isLeaving = false;
  #run = -1;
  /** The tick at which they lost their last boid, until the scores have said how. @type {number | null} */
  #lostAt = null;
  /** Their totals at the last report. @type {{ caught: number, catches: number } | undefined} */
  #totals;
  /** Where the lead boid and those close to it were in the last frame, by id. @type {Map<number, Point>} */
  #close = new Map();

  /**
   * @param {Stage} stage
   * @param {Scores} scores
   */
  constructor(stage, scores) {
    super();
    this.stage = stage;
    this.room = stage.room;
    this.scores = scores;
    let serial = 0;
    stage.signals.on("painted", () => {
      const { newest } = stage.playback;
      // The stage may paint once before it has a size, which is too early for the camera to close in.
      if (!newest || newest.serial === serial || stage.camera.screen.width === 1) return;
      serial = newest.serial;
      this.#count();
    });
    this.room.on("status", () => this.emit("change"));
    this.on("change", redraw);
    scores.on("change", () => this.#learnFate());
  }

  get table() {
    return this.room.status.scenario.play;
  }

  /** Whether they have a boid, or are about to get one. */
  get isIn() {
    if (this.table?.rules) return Boolean(this.scores.report?.now);
    const isUnseen = preferences.controlsOnly && Boolean(this.scores.report?.now?.alive);
    return isUnseen || this.boids.length > 0 || this.room.world.tick < this.#waitsUntil;
  }

  /** Whether there is anything for them to fly, now or once they press Play. */
  get flies() {
    const { participant, status } = this.room;
    if (!participant || !isFlown(status.scenario)) return false;
    return Boolean(this.table || (status.policy.fly_predators && this.isIn));
  }

  /** Why they may not play just now. */
  get barred() {
    const isOff = this.table && !this.room.status.policy.play;
    return barred(this.room) ?? (isOff ? t("The host has turned off playing.") : null);
  }

  /** @param {Partial<Entry>} choice */
  async enter(choice) {
    // Nobody can play what they cannot see.
    if (preferences.controlsOnly) preferences.set("controlsOnly", false);
    const reply = await this.room.seat.command({ type: "play", ...choice });
    this.#isLeaving = false;
    if (this.boids.length === 0) this.#waitsUntil = reply.tick + PATIENCE;
    this.scores.refresh();
    this.emit("change");
    return reply;
  }

  async leave() {
    this.#isLeaving = true;
    try {
      await this.room.seat.command({ type: "leave" });
    } catch (error) {
      this.#isLeaving = false;
      throw error;
    }
    this.#waitsUntil = -1;
    this.scores.refresh();
    this.emit("change");
  }

  #count() {
    const { world, participant } = this.room;
    const { newest } = this.stage.playback;
    const had = { lead: this.lead, isIn: this.isIn, run: this.#run };
    const indexes = (participant && newest?.owned.get(participant.id)) || [];
    this.boids = indexes.map((index) => newest?.ids[index] ?? 0);
    this.#run = world.legend?.run ?? -1;
    if (had.run !== this.#run || this.boids.length > 0) this.#waitsUntil = -1;
    if (had.run !== this.#run) [this.#lostAt, this.rest] = [null, { from: 0, until: 0 }];
    if (this.lead === null || !this.boids.includes(this.lead)) this.lead = this.boids[0] ?? null;

    const isGone = had.lead !== null && this.lead === null && had.run === this.#run;
    if (isGone && this.table && !this.#isLeaving && !preferences.controlsOnly && !barred(this.room)) {
      this.#lostAt = world.tick;
      if (this.flies) this.#waitsUntil = world.tick + PATIENCE;
    }
    if (this.#sawCatch() || this.#mayHaveAttacked() || (this.lead !== had.lead && (this.flies || isGone)))
      this.scores.refresh();
    if (this.lead !== had.lead && this.lead !== null && (this.flies || had.lead === null)) this.emit("took off");
    const waitsNoMore = this.#waitsUntil >= 0 && !this.isIn;
    if (waitsNoMore) this.#waitsUntil = -1;
    if (this.lead !== had.lead || waitsNoMore || had.run !== this.#run) this.emit("change");
  }

  /** Whether the newest frame suggests a catch at their boid, of which they should hear sooner than in a second. */
  #sawCatch() {
    const { newest } = this.stage.playback;
    const before = this.#close;
    this.#close = new Map();
    if (!newest || !this.flies || this.lead === null || newest.count > MOST_WATCHED) return false;
    const { floats, ids } = newest;
    const placeOf = (/** @type {number} */ index) => ({ x: floats[index * WORDS + X], y: floats[index * WORDS + Y] });
    const own = placeOf(newest.find(this.lead));
    for (let index = 0; index < newest.count; index++) {
      if (distance(placeOf(index), own) < CLOSE) this.#close.set(ids[index], placeOf(index));
    }
    return [...before].some(([id, was]) => newest.find(id) < 0 || distance(placeOf(newest.find(id)), was) > 4 * CLOSE);
  }

  /** Only the server knows of a miss, so a hunter that is close to another boid asks more often. */
  #mayHaveAttacked() {
    const { scenario } = this.room.status;
    const hunts = Boolean(scenario.species[this.scores.own?.species ?? this.table?.species[0] ?? ""]?.catching);
    const isDue =
      hunts &&
      this.#close.size > 1 &&
      this.room.world.tick >= this.rest.until &&
      performance.now() - this.#askedAt > HUNTING_MS;
    if (isDue) this.#askedAt = performance.now();
    return isDue;
  }

  #learnFate() {
    const { now, tick = 0 } = this.scores.report ?? {};
    const before = this.#totals;
    this.#totals = now ?? undefined;
    const hasAttacked = now && now.rest > 0 && tick + now.rest > this.rest.until + 1;
    if (hasAttacked) this.rest = { from: tick, until: tick + now.rest };
    if (this.flies && now && before && now.catches > before.catches) this.emit("catch");
    else if (this.flies && before && hasAttacked) this.emit("miss");

    const wasLost = this.#lostAt !== null && tick >= this.#lostAt;
    if (wasLost) this.#lostAt = null;
    if (this.flies && now && before && now.caught > before.caught) {
      this.#lostAt = null;
      const name = now.caught_by_player?.name ?? (now.caught_by && named(now.caught_by));
      this.#tell(name ? t("Caught by {name}!", { name }) : t("Caught!"));
    } else if (wasLost && now && this.flies) this.#tell(t("Your boid is gone."));
    // A sample of the world may only have left the last of a family out.
    else if (wasLost && now?.alive === 0 && this.table?.steer === false) this.#tell(t("Your family has died out."));
    this.emit("change");
  }

  /** @param {string} loss */
  #tell(loss) {
    this.loss = loss;
    this.emit("loss");
  }
}
