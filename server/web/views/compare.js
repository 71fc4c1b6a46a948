// Two rooms side by side and in step, with their charts laid over each other.

import { Stage } from "../draw/stage.js";
import { pageUrl, request } from "../net/api.js";
import { Room } from "../net/room.js";
import { chartsSection } from "../room/charts.js";
import { Follower } from "../room/follower.js";
import { listenForGestures } from "../room/gestures.js";
import { listenForKeys } from "../room/keyboard.js";
import { narrator } from "../room/narrator.js";
import { notices } from "../room/notices.js";
import { Tools } from "../room/tools.js";
import { h, setText } from "../ui/dom.js";
import { arrival, showMain } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";
import { attempt } from "../ui/toast.js";
import { button, note, row } from "../ui/widgets.js";
import { count, counted } from "../ui/words.js";

/** @import { Command, RoomSummary } from "../net/types.js" */

/** Two clocks never start in the same instant. The picture of the room ahead is held back by up to this many ticks. */
const MOST_HELD_BACK = 60;
/** The longest `step` that the server takes. */
const LONGEST_STEP = 1_000_000;

/**
 * Makes the stage that is ahead show the other's moment.
 * @param {Stage[]} stages
 */
function linkClocks(stages) {
  for (const [side, stage] of stages.entries()) {
    const { playback } = stage;
    const other = stages[1 - side];
    playback.memory = MOST_HELD_BACK;
    stage.signals.on("advanced", () => {
      const lead = stage.room.world.tick - other.room.world.tick;
      const [oldest] = playback.snapshots;
      const follows = stage.room.rate > 0 && (lead > 0 || (lead === 0 && side === 1));
      if (follows && oldest && other.playback.shown >= oldest.tick - oldest.span) playback.shown = other.playback.shown;
    });
  }
}

/**
 * The host's controls for both clocks at once.
 * @param {Room[]} rooms
 */
function sharedClock(rooms) {
  const both = (/** @type {Command} */ command) => Promise.all(rooms.map((room) => room.command(command)));
  const pauseInStep = async () => {
    await both({ type: "pause" });
    /** @type {RoomSummary[]} */
    const summaries = await Promise.all(rooms.map((room) => request("GET", room.path)));
    const lead = summaries[0].tick - summaries[1].tick;
    if (lead !== 0)
      await rooms[lead > 0 ? 1 : 0].command({ type: "step", ticks: Math.min(Math.abs(lead), LONGEST_STEP) });
  };
  /** @param {Command} command */
  const inStep = async (command) => {
    await pauseInStep();
    await both({ type: "set_speed", speed: rooms[0].status.speed });
    await both(command);
  };
  // Each action is several requests, and two that overlapped would both close the same gap.
  let queue = Promise.resolve();
  /** @param {() => Promise<void>} action */
  const inTurn = (action) => async () => {
    const turn = queue.then(() => attempt(action()));
    queue = turn;
    element.setAttribute("aria-busy", "true");
    await turn;
    if (queue === turn) element.removeAttribute("aria-busy");
  };
  const [play, stepOn] = [() => inStep({ type: "resume" }), () => inStep({ type: "step", ticks: 60 })];
  const element = row(
    button("Play both", inTurn(play), { icon: "play" }),
    button("Pause both", inTurn(pauseInStep), { icon: "pause" }),
    button("One second on", inTurn(stepOn), { icon: "step" }),
  );
  return element;
}

/**
 * @param {Room[]} rooms
 */
function gapText([left, right]) {
  const gap = Math.abs(left.world.tick - right.world.tick);
  const allowed = left.rate > 0 && right.rate > 0 ? MOST_HELD_BACK : 0;
  if (gap <= allowed) return `In step at tick ${count(Math.min(left.world.tick, right.world.tick))}`;
  const remedy = left.isHost ? ". Each of these buttons first runs the one behind up to the other." : "";
  return `${counted(gap, "tick")} apart${remedy}`;
}

/**
 * @param {string[]} names
 * @param {string | null} key
 */
export async function showComparison(names, key) {
  preferences.loadPersonal(key !== null);
  preferences.controlsOnly = false;
  const rooms = names.map((name) => new Room(name, { key }));
  await Promise.all(rooms.map(arrival));
  const stages = rooms.map((room) => new Stage(room));
  linkClocks(stages);

  const sides = stages.map((stage) => {
    const { room } = stage;
    const tools = new Tools(stage, new Follower(stage));
    stage.tabIndex = 0;
    stage.setAttribute("role", "application");
    stage.setAttribute("aria-label", `The world of ${room.name}`);
    listenForGestures(stage, tools);
    listenForKeys(stage, tools, {});
    const title = h("h2", { class: "pill" }, h("a", { href: pageUrl({ room: room.name }) }, room.name));
    return h("div", { class: "half" }, stage, h("div", { class: "overlay top" }, title, notices(room)), narrator(room));
  });

  const gap = h("p", { class: "note gap" });
  setInterval(() => setText(gap, gapText(rooms)), 200);
  const hint = note("Drag food or tap for a predator in either world. For any other change, open a room by its name.");
  const title = names.join(" and ");
  const heading = h("div", { class: "heading" }, h("h1", {}, title), gap, key && sharedClock(rooms));
  showMain(
    title,
    h("main", { class: "compare" }, heading, h("div", { class: "halves" }, sides), hint, chartsSection(rooms)),
  );
}
