// The Class tab: what students may do, and who is here.

import { pageUrl } from "../net/api.js";
import { fill, h, onChange, setText } from "../ui/dom.js";
import { slider } from "../ui/slider.js";
import { attempt } from "../ui/toast.js";
import { button, deedItem, dot, fold, group, note, openDialog, row, toggle } from "../ui/widgets.js";
import { counted } from "../ui/words.js";
import { invitation } from "./invite.js";

/** @import { Room } from "../net/room.js" */
/** @import { GuestAction, RosterEntry } from "../net/types.js" */

/** @type {[GuestAction, string, string][]} */
const ACTIONS = [
  ["move_food", "Move food", "Wait between food moves"],
  ["spawn", "Add predators", "Wait between predators"],
  ["set", "Move sliders", "Wait between slider moves"],
];

/** @param {Room} room */
function policyControls(room) {
  const setPolicy = (/** @type {object} */ policy) => room.command({ type: "set_policy", policy });
  /** @type {(key: GuestAction | "frozen" | "closed", label: string, help?: string) => HTMLElement} */
  const policySwitch = (key, label, help) => {
    const show = () => Object.assign(input, { checked: room.status.policy[key] });
    const { element, input } = toggle(label, async (on) => (await attempt(setPolicy({ [key]: on }))) ?? show(), help);
    room.on(
      "status",
      onChange(() => room.status.policy[key], show),
    );
    show();
    return element;
  };
  /** @type {(path: string[], label: string, unit: string, most: number) => HTMLElement} */
  const limit = (path, label, unit, most) => {
    const read = () => path.reduce((table, key) => table[key], /** @type {any} */ (room.status.policy));
    const write = (/** @type {any} */ value) => setPolicy(path.reduceRight((inner, key) => ({ [key]: inner }), value));
    const { element, update } = slider({ label, unit, span: [0, Math.max(most, read())], whole: true, read, write });
    room.on("status", update);
    return element;
  };
  return [
    policySwitch("frozen", "Freeze students’ input", "The world runs on. They can still look around and ask why."),
    policySwitch("closed", "Close the room", "Keeps out newcomers, and scripts that have not joined."),
    fold(
      "What students may do",
      "allowed",
      ACTIONS.map(([action, label]) => policySwitch(action, label)),
      limit(["predator_quota"], "Predator quota", "at once", 50),
      limit(["predator_seconds"], "A predator stays", "seconds; 0 is for good", 120),
      ACTIONS.map(([action, , label]) => limit(["cooldowns", action], label, "seconds", 60)),
    ),
  ];
}

/** @param {Room} room */
function roster(room) {
  const [summary, list] = [note(), h("ul", { class: "list roster" })];
  /** @param {RosterEntry} entry */
  const item = ({ id, name, color, present, removed }) => {
    const [verb, type] = removed ? ["Readmit", "readmit"] : ["Remove", "remove_participant"];
    const action = button(verb, () => attempt(room.command({ type, id })), {
      "aria-label": `${verb} ${name}`,
      "data-key": id,
    });
    const state = removed ? "removed" : present ? "" : "away";
    return h("li", {}, dot(color), h("span", { class: "grow" }, `${name} `, h("small", {}, state)), action);
  };
  const update = onChange(
    () => room.roster,
    (entries) => {
      const here = entries.filter(({ present, removed }) => present && !removed).length;
      setText(
        summary,
        entries.length > 0 ? `${here} here, of ${entries.length} who have joined.` : "Nobody has joined yet.",
      );
      fill(list, [...entries].sort((a, b) => a.name.localeCompare(b.name)).map(item));
    },
  );
  room.on("roster", update);
  update();
  const caveat = note("Removal holds against a fresh browser only while the room is closed.");
  return group("Roster", summary, list, caveat);
}

/** @param {Room} room */
function recentActivity(room) {
  const list = h("ol", { class: "deeds" });
  const update = () => fill(list, room.activity.slice(-6).reverse().map(deedItem));
  room.on("activity", update);
  update();
  return group("Just now", list);
}

/** @param {Room} room */
export function classSection(room) {
  const clear = button("", () => attempt(room.command({ type: "clear_predators" })), { icon: "erase" });
  const update = () => {
    const { guest_predators: present } = room.status;
    setText(clear.children[1], present > 0 ? `Clear ${counted(present, "student predator")}` : "No student predators");
    clear.setAttribute("aria-disabled", String(present === 0));
  };
  room.on("status", update);
  update();
  const preview = () =>
    openDialog(
      "What a student sees",
      h("iframe", { title: "A student’s view", src: pageUrl({ room: room.name, view: "student" }) }),
    );
  const joining = fold("Joining", "joining", invitation(room));
  joining.open = room.roster.length === 0;
  return h(
    "div",
    { class: "section" },
    h("div", {}, policyControls(room), joining),
    row(clear, button("Student’s view", preview, { icon: "phone" })),
    recentActivity(room),
    roster(room),
  );
}
