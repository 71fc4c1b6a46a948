// The Teach tab: rounds, what students may do, and who is here.

import { pageUrl } from "../net/api.js";
import { confirm, openDialog } from "../ui/dialog.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { bound, button, dot, eventItem, eventList, group, labeled, note, row, section } from "../ui/widgets.js";
import { entryGroups } from "./entries.js";
import { gameGroups } from "./game.js";
import { policyControls } from "./policy.js";
import { openSharing } from "./share.js";

/** @import { Room } from "../net/room.js" */
/** @import { RosterEntry } from "../net/types.js" */
/** @import { Scores } from "../play/scores.js" */

const roster = component((_, /** @type {{ room: Room }} */ { room }) => {
  const state = { sought: "" };
  /** @param {RosterEntry} entry */
  const item = ({ id, name, color, present, removed }) => {
    const act = () => attempt(room.command({ type: removed ? "readmit" : "remove_participant", id }));
    const [label, whole] = removed
      ? [t("Readmit"), t("Readmit {name}", { name })]
      : [t("Remove"), t("Remove {name}", { name })];
    const state = removed ? t("removed") : !present && t("away");
    return h(
      "li",
      { key: id },
      dot(color),
      h("span", { class: "grow" }, `${name} `, h("small", {}, state)),
      button(label, act, { "aria-label": whole }),
    );
  };
  const clear = (/** @type {number} */ count) =>
    confirm(
      {
        question: t("Clear {count} names from the roster?", { count }),
        yes: t("Clear them"),
        act: () => attempt(room.request("DELETE", "participants")),
      },
      t("Anyone who comes back gets a new name. Those who are here, and those whom you removed, stay."),
    );
  return () => {
    const all = room.roster;
    if (all.length === 0) return group(t("Roster"), note(t("Nobody has joined yet.")));
    const [here, away] = [true, false].map(
      (is) => all.filter(({ present, removed }) => present === is && !removed).length,
    );
    const found = all.filter(({ name }) => name.toLowerCase().includes(state.sought.trim().toLowerCase()));
    const search = bound(state, "sought", { type: "search", autocapitalize: "off", autocomplete: "off" });
    return group(
      t("Roster"),
      note(t("{here} here, of {joined} who have joined.", { here, joined: all.length })),
      row(labeled(t("Find a name"), search), away > 0 && button(t("Clear those who are away"), () => clear(away))),
      found.length === 0 && note(t("No name matches.")),
      h("ul", { class: "list roster" }, found.sort((a, b) => a.name.localeCompare(b.name)).map(item)),
      note(t("Someone who is removed can join again from another browser, unless the room is closed.")),
    );
  };
});

/** @param {Scores} scores */
export function teachSection(scores) {
  const { room } = scores;
  const { guest_predators: count, scenario } = room.status;
  const clear = () => attempt(room.command({ type: "clear_predators" }));
  const preview = () =>
    openDialog(t("What a student sees"), () =>
      h("iframe", { title: t("A student’s view"), src: pageUrl({ room: room.name, view: "student" }) }),
    );
  return section(
    scenario.play && gameGroups(scores),
    scenario.play?.rules && entryGroups({ room }),
    policyControls(room),
    row(
      button(t("Student’s view"), preview, { icon: "phone" }),
      button(t("Share this world"), () => openSharing(room), { icon: "share" }),
      count > 0 && button(t("Clear {count} student predators", { count }), clear, { icon: "erase" }),
    ),
    group(t("Just now"), eventList(room.activity.slice(-6).reverse().map(eventItem))),
    roster({ room }),
  );
}
