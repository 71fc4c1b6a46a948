// Two rooms side by side and in step, with their charts laid over each other.

import { Stage } from "../draw/stage.js";
import { pageUrl, request } from "../net/api.js";
import { Room } from "../net/room.js";
import { chartsSection } from "../room/charts.js";
import { Follower } from "../room/follower.js";
import { listenForGestures } from "../room/gestures.js";
import { listenForKeys } from "../room/keyboard.js";
import { withdrawOutdatedMessages } from "../room/messages.js";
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
/** At normal speed, a gap of up to this many ticks is put down to that. */
const SLACK_TICKS = 90;
/** Milliseconds between looks at the gap. */
const GAP_MS = 200;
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
 * The most ticks between two rooms that come only of their clocks not starting in the same instant.
 * @param {Room[]} rooms
 */
const slackOf = (rooms) => SLACK_TICKS * Math.max(1, ...rooms.map(({ status }) => status.speed));

/** @param {Room[]} rooms */
const gapOf = ([left, right]) => Math.abs(left.world.tick - right.world.tick);

/**
 * The host's controls for both clocks at once. They even out the slack between the two. A wider gap is closed only
 * by the button that says so.
 * @param {Room[]} rooms
 */
function sharedClock(rooms) {
  const both = (/** @type {Command} */ command) => Promise.all(rooms.map((room) => room.command(command)));
  /** @param {number} widest the widest gap to close, in ticks */
  const pauseInStep = async (widest = slackOf(rooms)) => {
    await both({ type: "pause" });
    /** @type {RoomSummary[]} */
    const summaries = await Promise.all(rooms.map((room) => request("GET", room.path)));
    const lead = summaries[0].tick - summaries[1].tick;
    if (lead === 0 || Math.abs(lead) > widest) return;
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
  const play = inTurn(() => inStep({ type: "resume" }));
  const stepOn = inTurn(() => inStep({ type: "step", ticks: 60 }));
  const closeGap = inTurn(() => pauseInStep(Infinity));
  const catchUp = button("", closeGap, { icon: "next", hidden: true });
  setInterval(() => {
    const [behind, ahead] = [...rooms].sort((a, b) => a.world.tick - b.world.tick);
    catchUp.hidden = gapOf(rooms) <= slackOf(rooms);
    setText(catchUp.children[1], `Run ${behind.name} up to ${ahead.name}`);
  }, GAP_MS);
  const element = row(
    catchUp,
    button("Play both", play, { icon: "play" }),
    button("Pause both", inTurn(pauseInStep), { icon: "pause" }),
    button("Step one second", stepOn, { icon: "step", "data-repeats": true }),
  );
  return element;
}

/** @param {Room[]} rooms */
function gapText(rooms) {
  const allowed = rooms.every(({ rate }) => rate > 0) ? MOST_HELD_BACK : 0;
  if (gapOf(rooms) > allowed) return `${counted(gapOf(rooms), "tick")} apart`;
  return `In step at tick ${count(Math.min(...rooms.map(({ world }) => world.tick)))}`;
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
    withdrawOutdatedMessages(room);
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
  setInterval(() => setText(gap, gapText(rooms)), GAP_MS);
  const hint = note("Each world takes taps and drags as in its own room. For its controls, open the room by its name.");
  const title = names.join(" and ");
  const heading = h("div", { class: "heading" }, h("h1", {}, title), gap, key && sharedClock(rooms));
  showMain(
    title,
    h("main", { class: "compare" }, heading, h("div", { class: "halves" }, sides), hint, chartsSection(rooms)),
  );
}
