// A switch for one part of a room's policy.

import { attempt } from "../ui/toast.js";
import { toggle } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { GuestAction } from "../net/types.js" */
/** @import { View } from "../ui/view.js" */

/** @typedef {GuestAction | "frozen" | "closed" | "play" | "fly_predators" | "leaderboard" | "experiments" | "steered_entries"} Switch */

/** @type {(room: Room, key: Switch, label: string, help?: string) => View} */
export const policySwitch = (room, key, label, help) =>
  toggle(label, Boolean(room.status.policy[key]), (on) => attempt(room.setPolicy({ [key]: on })), help);
