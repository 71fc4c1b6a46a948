// Requests about experiments, as whoever this page is in its room.

import { request } from "../net/api.js";

/** @import { Room } from "../net/room.js" */

/**
 * @param {Room} room
 * @param {string} method
 * @param {string} route what follows `experiments`
 * @param {unknown} [body]
 */
export const ask = (room, method, route, body) => request(method, `experiments${route}`, { secret: room.secret, body });

/**
 * Puts an experiment on the projector and the phones, or with null takes it off.
 * @param {Room} room
 * @param {number | null} id
 */
export const showToClass = (room, id) => room.send({ type: "set_policy", policy: { shown_experiment: id } });
