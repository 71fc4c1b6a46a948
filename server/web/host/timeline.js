// The strip under the world on which the host drags the room back and forth in time.

import { Emitter } from "../net/emitter.js";
import { Throttle, whileShown } from "../net/pacing.js";
import { fill, h, onChange, setText } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { fillTrack } from "../ui/slider.js";
import { toastRefusal } from "../ui/toast.js";
import { clock, count, sentence } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Moment, Timeline } from "../net/types.js" */

/** Each rewind makes a run and sends every viewer a keyframe, so a drag sends few. */
const SCRUB_MS = 150;

/** @extends {Emitter<"change">} */
export class Scrubber extends Emitter {
  element = h("div", { class: "timeline", role: "group", "aria-label": "Timeline" });
  /** The run on the strip. @type {Timeline | null} */
  timeline = null;
  /**
   * While the room rests where a scrub left it: the run that was scrubbed, which stays on the strip so that its future
   * can be reached again, and the moment that the room was put at.
   * @type {{ source: number, resting: Moment | null } | null}
   */
  #scrub = null;
  #isPressed = false;
  #range = h("input", { type: "range", min: 0, max: 0, step: 1, "aria-label": "Moment" });
  #position = h("span", { class: "position" });
  #end = h("span", { class: "note" });
  #marks = h("div", { class: "marks", "aria-hidden": "true" });
  #throttle = new Throttle((/** @type {Moment} */ moment) => this.#rewind(moment), toastRefusal, SCRUB_MS);

  /** @param {Room} room */
  constructor(room) {
    super();
    this.room = room;
    this.element.append(this.#position, h("div", { class: "track" }, this.#marks, this.#range), this.#end);
    this.refresh = whileShown(this.element, 1000, () => this.#fetch());
    room.on("frame", () => this.#showPosition());

    const range = this.#range;
    range.addEventListener(
      "input",
      () => this.timeline && this.goTo({ run: this.timeline.run, tick: range.valueAsNumber }),
    );
    range.addEventListener("pointerdown", () => {
      this.#isPressed = true;
    });
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => {
        this.#isPressed = false;
      });
    }
  }

  /**
   * Pauses the room at a moment.
   * @param {Moment} moment
   */
  async goTo(moment) {
    this.#scrub = { source: moment.run, resting: null };
    this.#throttle.push(moment);
    this.#label(moment.tick);
    await this.#throttle.settled();
    if (!this.#scrub?.resting) this.#scrub = null;
    this.#showPosition();
    this.refresh();
  }

  /** @param {Moment} moment */
  async #rewind({ run, tick }) {
    if (!this.room.status.paused) await this.room.command({ type: "pause" });
    const reply = await this.room.request("POST", "rewind", { run, tick });
    this.#scrub = { source: run, resting: { run: reply.run, tick: reply.tick } };
  }

  async #fetch() {
    const scrub = this.#scrub;
    if (this.#throttle.busy || this.#isPressed) return;
    /** @type {Timeline} */
    let timeline = await this.room.request("GET", "timeline");
    const isResting = scrub?.resting?.run === timeline.run && scrub.resting.tick === timeline.last_tick;
    if (scrub && isResting) timeline = await this.room.request("GET", `timeline?run=${scrub.source}`);
    if (scrub !== this.#scrub || this.#isPressed) return;
    if (!isResting) this.#scrub = null;
    this.timeline = timeline;
    this.#showMarks();
    this.#showPosition();
    this.emit("change");
  }

  #showMarks = onChange(
    () => this.timeline,
    (timeline) => {
      if (!timeline) return;
      const { run, from, first_tick: first, last_tick: last, events, bookmarks } = timeline;
      /** @type {(tick: number, title: string, child?: Node) => HTMLElement} */
      const mark = (tick, title, child) => {
        const element = h("span", { class: child ? "bookmark" : "event", title: `${clock(tick)} ${title}` }, child);
        const share = (tick - first) / Math.max(last - first, 1);
        element.style.left = `${100 * share}%`;
        element.classList.toggle("late", share > 0.7);
        return element;
      };
      const isOnStrip = (/** @type {{ tick: number }} */ { tick }) => tick >= first && tick <= last;
      const isShared = (/** @type {Moment} */ moment) =>
        moment.run === run || (moment.run === from?.run && moment.tick <= from.tick);
      fill(
        this.#marks,
        events.filter(isOnStrip).map((deed) => mark(deed.tick, sentence(deed))),
        bookmarks
          .filter(isOnStrip)
          .filter(isShared)
          .map(({ tick, name }) => mark(tick, name, h("span", {}, icon("bookmark"), name))),
      );
      Object.assign(this.#range, { min: first, max: last });
      setText(this.#end, clock(last));
    },
  );

  #showPosition() {
    if (this.#throttle.busy || this.#isPressed) return;
    // The rewind's own answer may be ahead of the frame that shows it.
    const resting = this.#scrub?.resting;
    const tick = resting && (this.room.world.legend?.run ?? 0) < resting.run ? resting.tick : this.room.world.tick;
    this.#range.value = String(tick);
    this.#label(tick);
  }

  /** @param {number} tick */
  #label(tick) {
    fillTrack(this.#range);
    setText(this.#position, `${clock(tick)} · tick ${count(tick)}`);
  }
}
