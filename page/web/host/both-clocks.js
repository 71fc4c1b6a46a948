// The host's controls for the clocks of two rooms at once.

import { request } from "../net/api.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { button } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { Command, RoomSummary } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */

/** At normal speed, a gap of up to this many ticks comes only of two clocks not starting in the same instant. */
const SLACK_TICKS = 90;
/** The longest `step` that the server takes. */
const LONGEST_STEP = 1_000_000;

/** They even out the slack between the two. A wider gap is closed only by the button that says so. */
export const bothClocks = component((/** @type {Life} */ life, /** @type {{ rooms: Room[] }} */ { rooms }) => {
  const slack = () => SLACK_TICKS * Math.max(1, ...rooms.map(({ status }) => status.speed));
  const both = (/** @type {Command} */ command) => Promise.all(rooms.map((room) => room.command(command)));
  /** @param {number} widest the widest gap to close, in ticks */
  const pauseInStep = async (widest = slack()) => {
    await both({ type: "pause" });
    /** @type {RoomSummary[]} */
    const summaries = await Promise.all(rooms.map((room) => request("GET", room.path)));
    const lead = summaries[0].tick - summaries[1].tick;
    if (lead === 0 || Math.abs(lead) > widest) return;
    await rooms[lead > 0 ? 1 : 0].command({ type: "step", ticks: Math.min(Math.abs(lead), LONGEST_STEP) });
  };
  const inStep = async (/** @type {Command} */ command) => {
    await pauseInStep();
    await both({ type: "set_speed", speed: rooms[0].status.speed });
    await both(command);
  };
  // Each action is several requests, and two that overlapped would both close the same gap.
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  let waiting = 0;
  const inTurn = (/** @type {() => Promise<void>} */ action) => async () => {
    waiting++;
    queue = queue.then(() => attempt(action()));
    await queue;
    waiting--;
  };
  life.every(200);
  return () => {
    const [behind, ahead] = [...rooms].sort((a, b) => a.world.tick - b.world.tick);
    const names = { behind: behind.name, ahead: ahead.name };
    const isRunning = rooms.every(({ status }) => !status.paused);
    return h(
      "div",
      { class: "row", "aria-busy": waiting > 0 || null },
      ahead.world.tick - behind.world.tick > slack() &&
        button(
          t("Run {behind} up to {ahead}", names),
          inTurn(() => pauseInStep(Infinity)),
          { icon: "next" },
        ),
      button(
        t("Play both"),
        inTurn(() => inStep({ type: "resume" })),
        { icon: "play", class: isRunning ? "button" : "button main" },
      ),
      button(t("Pause both"), inTurn(pauseInStep), { icon: "pause" }),
      button(
        t("Step one second"),
        inTurn(() => inStep({ type: "step", ticks: 60 })),
        { icon: "step", "data-repeats": true },
      ),
    );
  };
});
