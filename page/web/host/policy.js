// A switch of the room's policy.

import { onChange } from "../ui/dom.js";
import { attempt } from "../ui/toast.js";
import { toggle } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { GuestAction } from "../net/types.js" */

/** @typedef {GuestAction | "frozen" | "closed" | "play" | "fly_predators" | "leaderboard"} Switch */

/** @type {(room: Room, key: Switch, label: string, help?: string) => HTMLElement} */
export function policySwitch(room, key, label, help) {
  const isOn = () => room.status.policy[key];
  const show = () => Object.assign(input, { checked: isOn() });
  const send = (/** @type {boolean} */ on) => attempt(room.command({ type: "set_policy", policy: { [key]: on } }));
  const { element, input } = toggle(label, async (on) => (await send(on)) ?? show(), help);
  room.on("status", onChange(isOn, show));
  show();
  return element;
}
