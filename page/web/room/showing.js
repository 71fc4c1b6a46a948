// What the host shows the class in place of the world. The room's policy holds it, so every screen follows.

import { request, roomPath } from "../net/api.js";
import { recall, remember } from "../net/storage.js";

/** @import { Room } from "../net/room.js" */
/** @import { Policy } from "../net/types.js" */

/** @typedef {Pick<Policy, "shown_room" | "compared_room" | "shown_experiment" | "shown_entry" | "hide_verdict">} Shown */

/**
 * Shows one thing, or with none the world. A room that was on show is paused, so that it waits for the next look, or
 * removed if it was made only to be shown.
 * @param {Room} room
 * @param {Shown} shown
 */
export async function showToClass(room, shown) {
  const { shown_room, compared_room, shown_experiment, shown_entry } = room.status.policy;
  const nothing = { shown_room: null, compared_room: null, shown_experiment: null, shown_entry: null };
  if (Object.keys(shown).length === 0 && (shown_room ?? compared_room ?? shown_experiment ?? shown_entry) == null)
    return;
  await room.setPolicy({ ...nothing, ...shown });
  const left = shown_room ?? compared_room;
  if (!left || left === room.name || left === (shown.shown_room ?? shown.compared_room)) return;
  const secret = room.key;
  const tidy = async () => {
    if (left === recall(`run of ${room.name}`)) return request("DELETE", roomPath(left), { secret });
    // Another room may be a group's, which plays on.
    if ((await request("GET", roomPath(left))).forked_from?.room !== room.name) return;
    return request("POST", `${roomPath(left)}/commands`, { secret, body: { type: "pause" } });
  };
  await tidy().catch(() => {});
}

/**
 * Shows a room that was made for a run of an experiment. Any figure that is on show stays beneath it.
 * @param {Room} room
 * @param {string} name
 */
export async function showRun(room, name) {
  await showToClass(room, { shown_room: name, shown_experiment: room.status.policy.shown_experiment ?? null });
  remember(`run of ${room.name}`, name);
}
