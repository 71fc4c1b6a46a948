// What the host's page has beyond a student's.

import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { attempt } from "../ui/toast.js";
import { button, iconButton, openDialog, setChoices } from "../ui/widgets.js";
import { rounded } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Tab } from "../room/panel.js" */

const SPEEDS = [0.05, 0.25, 0.5, 1, 2, 4, 16];

/** @param {Room} room */
export function hostConsole(room) {
  const pauseOrResume = () => attempt(room.command({ type: room.status.paused ? "resume" : "pause" }));
  const step = async () => {
    if (room.status.paused || (await pauseOrResume())) await attempt(room.command({ type: "step" }));
  };
  const play = button("", pauseOrResume, { class: "tool" });
  const speed = h("select", { "aria-label": "Speed", title: "Speed" });
  speed.addEventListener("change", () => attempt(room.command({ type: "set_speed", speed: Number(speed.value) })));

  let shown = "";
  const update = () => {
    const { paused, speed: pace } = room.status;
    if (shown === `${paused} ${pace}`) return;
    shown = `${paused} ${pace}`;
    play.replaceChildren(icon(paused ? "play" : "pause"), h("span", {}, paused ? "Resume" : "Pause"));
    const speeds = [...new Set([...SPEEDS, pace])].sort((a, b) => a - b);
    setChoices(
      speed,
      speeds.map((value) => [String(value), `${rounded(value)}×`]),
    ).value = String(pace);
  };
  room.on("status", update);
  update();

  const timeline = h("div", { class: "timeline-slot" });
  /** @type {Tab[]} */
  const tabs = [
    { label: "World", icon: "world", build: async () => (await import("./world.js")).worldSection(room) },
    { label: "Rules", icon: "rules", build: async () => (await import("./rules.js")).rulesSection(room) },
    { label: "Class", icon: "people", build: async () => (await import("./class.js")).classSection(room) },
    {
      label: "History",
      icon: "history",
      build: async () => (await import("./history.js")).historySection(room, timeline),
    },
  ];
  const invite = async () => openDialog("Invite the class", (await import("./invite.js")).invitation(room));
  return {
    tabs,
    timeline,
    clock: h(
      "div",
      { class: "clock", role: "group", "aria-label": "Clock" },
      play,
      button("Step", step, { icon: "step", class: "tool" }),
      speed,
    ),
    invite: iconButton("qr", "Invite the class", invite),
    shortcuts: { " ": pauseOrResume, ".": step },
  };
}
