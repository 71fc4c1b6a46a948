// What students may do, and the locks that hold them back.

import { policySwitch } from "../room/policy-switch.js";
import { slider } from "../ui/slider.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { button, fold } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { GuestAction, Policy } from "../net/types.js" */
/** @import { Switch } from "../room/policy-switch.js" */
/** @import { View } from "../ui/view.js" */

/**
 * The switches that keep a class from doing what it expects to.
 * @param {Policy} policy
 */
export function locksOf(policy) {
  /** @type {[key: Switch, locked: boolean, words: string][]} */
  const all = [
    ["closed", true, t("The room is closed to newcomers.")],
    ["frozen", true, t("Students’ input is frozen.")],
    ["move_food", false, t("Students may not move food.")],
    ["spawn", false, t("Students may not add predators.")],
    ["set", false, t("Students may not move sliders.")],
    ["play", false, t("Students may not play.")],
  ];
  return all.filter(([key, locked]) => policy[key] === locked);
}

/** @param {Room} room */
export function lockNotice(room) {
  const locks = locksOf(room.status.policy);
  const unlock = () => attempt(room.setPolicy(Object.fromEntries(locks.map(([key, locked]) => [key, !locked]))));
  const words = h("p", { class: "grow" }, locks.map(([, , words]) => words).join(" "));
  return locks.length > 0 && h("div", { class: "callout locks" }, words, button(t("Unlock"), unlock, { icon: "lock" }));
}

/** @param {Room} room */
export function policyControls(room) {
  const { policy } = room.status;
  /** @type {[Exclude<GuestAction, "paint">, string, string][]} */
  const actions = [
    ["move_food", t("Move food"), t("Wait between food moves")],
    ["spawn", t("Add predators"), t("Wait between predators")],
    ["set", t("Move sliders"), t("Wait between slider moves")],
  ];
  /** @type {(label: string, unit: string, most: number, value: number | undefined, patch: (value: number | null) => Record<string, unknown>) => View} */
  const limit = (label, unit, most, value = 0, patch) =>
    slider({
      label,
      unit,
      span: [0, Math.max(most, value)],
      whole: true,
      value,
      write: (to) => room.setPolicy(patch(to)),
    });
  return h(
    "div",
    {},
    policySwitch(
      room,
      "frozen",
      t("Freeze students’ input"),
      t("The world runs on. They can still look around and ask why."),
    ),
    policySwitch(room, "closed", t("Close the room"), t("Keeps out newcomers, and scripts that have not joined.")),
    fold(t("What students may do"), () => [
      actions.map(([action, label]) => policySwitch(room, action, label)),
      policySwitch(room, "paint", t("Paint into fields, such as sugar")),
      policySwitch(room, "fly_predators", t("Fly the predators that they add")),
      policySwitch(room, "play", t("Play, where the scenario has a game")),
      limit(t("Predator quota"), t("at once"), 50, policy.predator_quota, (to) => ({ predator_quota: to })),
      limit(t("A predator stays"), t("seconds; 0 is forever"), 120, policy.predator_seconds, (to) => ({
        predator_seconds: to,
      })),
      actions.map(([action, , label]) =>
        limit(label, t("seconds"), 60, policy.cooldowns?.[action], (to) => ({ cooldowns: { [action]: to } })),
      ),
    ]),
  );
}
