// A room's metrics and changes in its present run, fetched a piece at a time.

/** @import { Room } from "../net/room.js" */
/** @import { MetricsReport, RoomEvent, Sample } from "../net/types.js" */

/** With more samples than this, the history is fetched afresh: the server thins its own as it grows. */
const MOST_SAMPLES = 3000;

export class ChartData {
  /** Oldest first. The last is the present. @type {Sample[]} */
  samples = [];
  /** @type {RoomEvent[]} */
  changes = [];
  /** The samples that the server keeps, which the present is not one of. @type {Sample[]} */
  #kept = [];
  #run = -1;

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
    this.name = room.name;
  }

  async refresh() {
    const isCurrent = this.#run === this.room.status.run && this.#kept.length < MOST_SAMPLES;
    // One tick of overlap, since more changes can come at the tick of the last sample while the world is paused.
    const since = isCurrent ? (this.#kept[this.#kept.length - 1]?.tick ?? 0) - 1 : -1;
    /** @type {MetricsReport} */
    const report = await this.room.request("GET", since < 0 ? "metrics" : `metrics?since=${since}`);
    if (since >= 0 && report.run !== this.#run) return;
    this.#run = report.run;
    this.#kept = this.#kept.filter(({ tick }) => tick <= since).concat(report.history);
    this.samples = [...this.#kept, report];
    this.changes = this.changes.filter(({ tick }) => tick <= since).concat(report.changes);
  }
}
