// The strip under the world on which the host drags the room back and forth in time.

import { asRefusal } from "../net/api.js";
import { Throttle } from "../net/pacing.js";
import { range } from "../ui/range.js";
import { t } from "../ui/text.js";
import { toastRefusal } from "../ui/toast.js";
import { component, h, redraw } from "../ui/view.js";
import { clock } from "../ui/words.js";
import { timelineMarks } from "./timeline-marks.js";

/** @import { Room } from "../net/room.js" */
/** @import { Destination, Moment, Timeline } from "../net/types.js" */
/** @import { Life, View } from "../ui/view.js" */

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

export class Scrubber {
  /** The room's present run. @type {Timeline | null} */
  present = null;
  /** The run on the strip. @type {Timeline | null} */
  shown = null;
  isHeld = false;
  /** Fetches the timeline now, while the strip is on show. */
  refresh = () => {};
  /**
   * While the room rests where a scrub left it: the run that was scrubbed, which stays on the strip so that its future
   * can be reached again, and the moment that the room was put at.
   * @type {{ source: number, resting: Moment | null } | null}
   */
  #scrub = null;
  /** The tick that was last asked for. */
  #wanted = 0;
  #throttle = new Throttle(
    (/** @type {{ destination: Destination, source: number }} */ wish) => this.#rewind(wish.destination, wish.source),
    toastRefusal,
    SCRUB_MS,
  );

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
  }

  /** Where the thumb is. */
  get tick() {
    if (this.#throttle.busy || (this.isHeld && this.#scrub)) return this.#wanted;
    // The rewind's own answer may be ahead of the frame that shows it.
    const resting = this.#scrub?.resting;
    return resting && (this.room.world.legend?.run ?? 0) < resting.run ? resting.tick : this.room.world.tick;
  }

  /**
   * Pauses the room at a moment.
   * @param {Destination} destination
   * @param {Moment} place where that is on a run's strip
   */
  async goTo(destination, place) {
    this.#scrub = { source: place.run, resting: null };
    this.#wanted = place.tick;
    this.#throttle.push({ destination, source: place.run });
    redraw();
    await this.#throttle.settled();
    if (!this.#scrub?.resting) this.#scrub = null;
    redraw();
    this.refresh();
  }

  /** @type {(destination: Destination, source: number) => Promise<void>} */
  async #rewind(destination, source) {
    const { run, tick } = await pausedFor(this.room, () => this.room.request("POST", "rewind", destination));
    this.#scrub = { source, resting: { run, tick } };
  }

  async fetch() {
    const scrub = this.#scrub;
    if (this.#throttle.busy || this.isHeld) return;
    /** @type {Timeline} */
    const present = await this.room.request("GET", "timeline");
    const isResting =
      scrub?.resting?.run === present.run && scrub.resting.tick === present.last_tick && !present.changes;
    const shown = scrub && isResting ? await this.room.request("GET", `timeline?run=${scrub.source}`) : present;
    if (scrub !== this.#scrub || this.isHeld) return;
    if (!isResting) this.#scrub = null;
    this.present = present;
    this.shown = shown;
  }
}

export const timeline = component((/** @type {Life} */ life, /** @type {{ scrubber: Scrubber }} */ { scrubber }) => {
  const polled = life.poll(1000, () => scrubber.fetch());
  scrubber.refresh = () => polled.refresh();
  life.on(scrubber.room, "frame");
  addEventListener("resize", life.redraw, { signal: life.signal });
  /** @type {HTMLElement | undefined} */
  let strip;
  const ref = (/** @type {HTMLElement} */ element) => {
    strip = element;
  };
  /** The marks are laid out anew only for another timeline or width, and not for every frame. */
  let marks = { of: scrubber.shown, width: -1, view: /** @type {View} */ (null) };
  const held = (/** @type {boolean} */ isHeld) => {
    scrubber.isHeld = isHeld;
    if (!isHeld) scrubber.refresh();
  };
  return () => {
    const { shown, tick } = scrubber;
    const { run = 0, first_tick: min = 0, last_tick: max = 0 } = shown ?? {};
    if (shown !== marks.of || (strip?.clientWidth ?? 0) !== marks.width) {
      const width = strip?.clientWidth ?? 0;
      marks = {
        of: shown,
        width,
        view: h("div", { class: "marks", "aria-hidden": true, ref }, shown && timelineMarks(shown, width)),
      };
    }
    const moved = (/** @type {number} */ tick) => shown && scrubber.goTo({ run, tick }, { run, tick });
    return h(
      "div",
      { class: "timeline", role: "group", "aria-label": t("Timeline") },
      h("span", { class: "position" }, `${clock(tick)} · ${t("tick {tick}", { tick })}`),
      h(
        "div",
        { class: "track" },
        marks.view,
        range({ input: { min, max, step: 1, value: tick, "aria-label": t("Moment") }, moved, held }),
      ),
      h("span", { class: "note" }, clock(max)),
    );
  };
});
