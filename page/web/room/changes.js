// Picking, from all that a class has changed, the few changes that a list has room for.

import { t } from "../ui/text.js";

/** @import { RoomEvent } from "../net/types.js" */

const LISTED = 8;
/** A class moves the food all the time, and that must not push everything else off a list. */
const LISTED_FOOD_MOVES = 2;

/** @param {RoomEvent} event */
export const isByHost = ({ by }) => by === "host";

/**
 * The latest changes, newest first.
 * @template {RoomEvent} Event
 * @param {Event[]} events oldest first
 */
export function latestChanges(events) {
  const latest = [];
  let foodMoves = 0;
  for (let index = events.length - 1; index >= 0 && latest.length < LISTED; index--) {
    const event = events[index];
    if (event.kind !== "move_food" || ++foodMoves <= LISTED_FOOD_MOVES) latest.push(event);
  }
  return latest;
}

/**
 * Two rooms' changes as one list, oldest first, each with where it happened. One that both have is there once.
 * @param {{ name: string, changes: RoomEvent[] }[]} rooms
 * @returns {(RoomEvent & { where?: string })[]}
 */
export function mergedChanges([first, second]) {
  if (!second) return first.changes;
  const keyOf = (/** @type {RoomEvent} */ { tick, who, what }) => `${tick} ${who} ${what}`;
  const merged = first.changes.map((event) => ({ ...event, where: first.name }));
  /** @type {Map<string, typeof merged>} */
  const unmatched = new Map();
  for (const event of merged) unmatched.set(keyOf(event), [...(unmatched.get(keyOf(event)) ?? []), event]);
  for (const event of second.changes) {
    const twin = unmatched.get(keyOf(event))?.shift();
    if (twin) twin.where = t("both rooms");
    else merged.push({ ...event, where: second.name });
  }
  return merged.sort((a, b) => a.tick - b.tick);
}
