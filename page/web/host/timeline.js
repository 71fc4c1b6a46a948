// The strip under the world on which the host drags the room back and forth in time.

import { asRefusal } from "../net/api.js";
import { Emitter } from "../net/emitter.js";
import { Throttle, whileShown } from "../net/pacing.js";
import { fill, h, onChange, setText } from "../ui/dom.js";
import { RangeInput } from "../ui/range.js";
import { toastRefusal } from "../ui/toast.js";
import { clock, count } from "../ui/words.js";
import { timelineMarks } from "./timeline-marks.js";

/** @import { Room } from "../net/room.js" */
/** @import { Destination, Moment, Timeline } from "../net/types.js" */

/** Each rewind makes a run and sends every viewer a keyframe, so a drag sends few. */
const SCRUB_MS = 150;

/**
 * Pauses a room for a request. If that is refused, the class is not left waiting.
 * @template T
 * @param {Room} room
 * @param {() => Promise<T>} send
 */
export async function pausedFor(room, send) {
  const wasRunning = !room.status.paused;
  if (wasRunning) await room.command({ type: "pause" });
  try {
    return await send();
  } catch (error) {
    if (wasRunning && asRefusal(error).code !== "superseded") await room.command({ type: "resume" });
    throw error;
  }
}

/** @extends {Emitter<"change">} */
export class Scrubber extends Emitter {
  element = h("div", { class: "timeline", role: "group", "aria-label": "Timeline" });
  /** The room's present run. @type {Timeline | null} */
  present = null;
  /** The run on the strip. @type {Timeline | null} */
  #shown = null;
  /**
   * While the room rests where a scrub left it: the run that was scrubbed, which stays on the strip so that its future
   * can be reached again, and the moment that the room was put at.
   * @type {{ source: number, resting: Moment | null } | null}
   */
  #scrub = null;
  #range = new RangeInput(
    { min: 0, max: 0, step: 1, "aria-label": "Moment" },
    {
      moved: (tick) => this.#shown && this.goTo({ run: this.#shown.run, tick }, { run: this.#shown.run, tick }),
      released: () => this.refresh(),
    },
  );
  #position = h("span", { class: "position" });
  #end = h("span", { class: "note" });
  #marks = h("div", { class: "marks", "aria-hidden": "true" });
  #throttle = new Throttle(
    (/** @type {{ destination: Destination, source: number }} */ wish) => this.#rewind(wish.destination, wish.source),
    toastRefusal,
    SCRUB_MS,
  );

  /** @param {Room} room */
  constructor(room) {
    super();
    this.room = room;
    this.element.append(this.#position, h("div", { class: "track" }, this.#marks, this.#range.element), this.#end);
    this.refresh = whileShown(this.element, 1000, () => this.#fetch());
    room.on("frame", () => this.#showPosition());
    addEventListener("resize", this.#showMarks);
  }

  /**
   * Pauses the room at a moment.
   * @param {Destination} destination
   * @param {Moment} place where that is on a run's strip
   */
  async goTo(destination, place) {
    this.#scrub = { source: place.run, resting: null };
    this.#throttle.push({ destination, source: place.run });
    this.#label(place.tick);
    await this.#throttle.settled();
    if (!this.#scrub?.resting) this.#scrub = null;
    this.#showPosition();
    this.refresh();
  }

  /** @type {(destination: Destination, source: number) => Promise<void>} */
  async #rewind(destination, source) {
    const { run, tick } = await pausedFor(this.room, () => this.room.request("POST", "rewind", destination));
    this.#scrub = { source, resting: { run, tick } };
  }

  async #fetch() {
    const scrub = this.#scrub;
    if (this.#throttle.busy || this.#range.isHeld) return;
    /** @type {Timeline} */
    const present = await this.room.request("GET", "timeline");
    const isResting =
      scrub?.resting?.run === present.run && scrub.resting.tick === present.last_tick && !present.changes;
    const shown = scrub && isResting ? await this.room.request("GET", `timeline?run=${scrub.source}`) : present;
    if (scrub !== this.#scrub || this.#range.isHeld) return;
    if (!isResting) this.#scrub = null;
    this.present = present;
    this.#shown = shown;
    this.#showMarks();
    this.#showPosition();
    this.emit("change");
  }

  #showMarks = onChange(
    () => ({ timeline: this.#shown, width: this.#marks.clientWidth }),
    ({ timeline, width }) => {
      if (!timeline) return;
      fill(this.#marks, timelineMarks(timeline, width));
      Object.assign(this.#range.input, { min: timeline.first_tick, max: timeline.last_tick });
      setText(this.#end, clock(timeline.last_tick));
    },
  );

  #showPosition() {
    if (this.#throttle.busy || this.#range.isHeld) return;
    // The rewind's own answer may be ahead of the frame that shows it.
    const resting = this.#scrub?.resting;
    const tick = resting && (this.room.world.legend?.run ?? 0) < resting.run ? resting.tick : this.room.world.tick;
    this.#label(tick);
  }

  /** @param {number} tick */
  #label(tick) {
    this.#range.show(tick);
    setText(this.#position, `${clock(tick)} · tick ${count(tick)}`);
  }
}
