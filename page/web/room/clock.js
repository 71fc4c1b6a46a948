// The controls for a room's clock: the host's, and a player's in their practice room.

import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { button, select } from "../ui/widgets.js";
import { rounded } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */

const SPEEDS = [0.05, 0.25, 0.5, 1, 2, 4, 16];

/** @param {Room} room */
export const pauseOrResume = (room) => attempt(room.command({ type: room.status.paused ? "resume" : "pause" }));

/** @param {Room} room */
export async function step(room) {
  if (room.status.paused || (await pauseOrResume(room))) await attempt(room.command({ type: "step" }));
}

/**
 * @param {Room} room
 * @param {number} [fastest] the highest speed on offer
 */
export function clockControls(room, fastest = Infinity) {
  const { paused, speed } = room.status;
  const speeds = [...new Set([...SPEEDS.filter((offered) => offered <= fastest), speed])].sort((a, b) => a - b);
  const setSpeed = (/** @type {string} */ to) => attempt(room.command({ type: "set_speed", speed: Number(to) }));
  return h(
    "div",
    { class: "clock", role: "group", "aria-label": t("Clock") },
    button(paused ? t("Resume") : t("Pause"), () => pauseOrResume(room), {
      icon: paused ? "play" : "pause",
      class: paused ? "tool waiting" : "tool",
    }),
    button(t("Step"), () => step(room), { icon: "step", class: "tool", "data-repeats": true }),
    select(
      speeds.map((value) => [String(value), `${rounded(value)}×`]),
      String(speed),
      setSpeed,
      { "aria-label": t("Speed"), title: t("Speed") },
    ),
  );
}
