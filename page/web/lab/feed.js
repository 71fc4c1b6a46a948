// Requests about experiments, and keeping up with one.

import { asRefusal, request } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { redraw } from "../ui/view.js";

/** @import { Room } from "../net/room.js" */
/** @import { Experiment } from "../net/types.js" */

const POLL_MS = 700;

/**
 * @param {Room} room whoever this page is there asks
 * @param {string} method
 * @param {string} route what follows `experiments`
 * @param {unknown} [body]
 */
export const ask = (room, method, route, body) => request(method, `experiments${route}`, { secret: room.secret, body });

/** One experiment as it comes in. */
export class Feed {
  /** @type {number | null} */
  id = null;
  /** Null until it has been fetched. @type {Experiment | null} */
  experiment = null;
  #refresh;

  /**
   * @param {Room} room
   * @param {AbortSignal} [signal] ends it
   */
  constructor(room, signal) {
    const poll = async () => {
      const { id, experiment: before } = this;
      if (id === null || ["done", "canceled"].includes(before?.state ?? "")) return;
      /** @type {Experiment | null} */
      const experiment = await ask(room, "GET", `/${id}`).catch((error) => {
        if (asRefusal(error).code !== "not_found") throw error;
        return null;
      });
      // Another room's experiment is not this class's to see or to vote on.
      if (id === this.id && before === this.experiment) this.show(experiment?.room === room.name ? experiment : null);
    };
    this.#refresh = whileShown(document.body, POLL_MS, poll, signal);
  }

  /** @param {number | null} id */
  follow(id) {
    if (id === this.id) return;
    this.show(null);
    this.id = id;
    this.#refresh();
  }

  /** @param {Experiment | null} experiment */
  show(experiment) {
    this.experiment = experiment;
    this.id = experiment?.id ?? null;
    redraw();
  }
}
