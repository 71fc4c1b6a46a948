// What this viewer may do just now. The server has the last word.

import { t } from "../ui/text.js";

/** @import { Room } from "../net/room.js" */
/** @import { GuestAction } from "../net/types.js" */

/** @returns {Record<GuestAction, string>} */
const turnedOff = () => ({
  move_food: t("The host has turned off moving food."),
  spawn: t("The host has turned off predators."),
  set: t("The host has turned off the sliders."),
  paint: t("The host has turned off painting."),
});

/**
 * Why this viewer may not do `action`, or with none why they may not act at all.
 * @param {Room} room
 * @param {GuestAction} [action]
 */
export function barred({ status, isHost, participant, joins }, action) {
  const { policy, removed, round } = status;
  if (isHost) return null;
  if (participant && removed.includes(participant.id)) return t("The host has removed you. You can watch.");
  if (policy.closed && joins && !participant) return t("The room is closed to newcomers. You can watch.");
  if (policy.frozen) return t("The host has frozen the controls.");
  if (action && status.scenario.play?.rules) return t("In a game of rules only the host changes the world.");
  if (action === "spawn" && policy.predator_quota === 0) return turnedOff().spawn;
  if (action && !policy[action]) return turnedOff()[action];
  return action && round && !round.over ? t("A round is under way. Wait until it is over.") : null;
}
