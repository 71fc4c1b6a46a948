// Sending goals: few enough for a whole class, and without waiting for the answer to the last one.

import { asRefusal } from "../net/api.js";
import { toastRefusal } from "../ui/toast.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Room } from "../net/room.js" */

/** The fewest milliseconds from one `steer` to the next. */
const GAP_MS = 100;
/** On a link that has stalled, more would only pile up. */
const MOST_IN_FLIGHT = 5;
/** A boid may be caught at any moment, and a lost link has a notice of its own. */
const QUIET_REFUSALS = ["not_found", "offline"];

export class Steering {
  /** The goal that each boid was last sent, with the boid that has waited longest first. @type {Map<number, string>} */
  #sent = new Map();
  #sentAt = -Infinity;
  #inFlight = 0;

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
  }

  /** For when the server may have dropped the goals. */
  forget() {
    this.#sent.clear();
  }

  /**
   * Sends the goal to one boid that lacks it, if it is time. Several boids take turns.
   * @param {number[]} boids
   * @param {Point} goal
   */
  offer(boids, goal) {
    const now = performance.now();
    if (now - this.#sentAt < GAP_MS || this.#inFlight >= MOST_IN_FLIGHT || !this.room.seat.transport) return;
    const written = `${goal.x} ${goal.y}`;
    for (const id of this.#sent.keys()) if (!boids.includes(id)) this.#sent.delete(id);
    const id = boids.find((id) => !this.#sent.has(id)) ?? [...this.#sent].find(([, last]) => last !== written)?.[0];
    if (id === undefined) return;
    this.#sent.delete(id);
    this.#sent.set(id, written);
    this.#sentAt = now;
    this.#send(id, goal);
  }

  /** @type {(id: number, goal: Point) => Promise<void>} */
  async #send(id, goal) {
    this.#inFlight++;
    try {
      await this.room.seat.transport?.command({ type: "steer", id, ...goal });
    } catch (error) {
      const { code, retryAfter } = asRefusal(error);
      if (retryAfter > 0) {
        this.#sent.delete(id);
        this.#sentAt = performance.now() + 1000 * retryAfter;
      } else if (!QUIET_REFUSALS.includes(code)) toastRefusal(error);
    } finally {
      this.#inFlight--;
    }
  }
}
