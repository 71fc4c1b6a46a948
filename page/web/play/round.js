// A round as everyone sees it: the countdown, the clock, and who won.

import { fill, h, onChange, setText } from "../ui/dom.js";
import { iconButton } from "../ui/widgets.js";
import { clock, count } from "../ui/words.js";
import { isShared, ordinal, points } from "./scores.js";

/** @import { Room } from "../net/room.js" */
/** @import { Scores } from "./scores.js" */

/** Seconds for which "Go!" stays, and from which the clock warns of the end. */
const GO = 0.7;
const HURRY = 10;

/**
 * The ticks in a second of this room.
 * @param {Room} room
 */
export const ticksPerSecond = (room) => 60 * room.status.speed;

/**
 * Seconds from the newest frame to a tick.
 * @type {(room: Room, tick: number) => number}
 */
const secondsTo = (room, tick) => (tick - room.world.tick) / ticksPerSecond(room);

/** @type {(room: Room, update: () => void) => void} */
function followTicks(room, update) {
  room.on("frame", update);
  room.on("status", update);
  update();
}

/** @param {Room} room */
export function countdown(room) {
  const element = h("div", { class: "countdown", role: "status" });
  const words = () => {
    const { round } = room.status;
    const seconds = round && !round.over ? secondsTo(room, round.starts) : -Infinity;
    return seconds > 0 ? String(Math.ceil(seconds)) : seconds > -GO && "Go!";
  };
  followTicks(
    room,
    onChange(words, (text) => fill(element, text && h("strong", {}, text))),
  );
  return element;
}

/**
 * The time left in a round, or the time so far in one that the host ends.
 * @param {Room} room
 */
export function roundClock(room) {
  const element = h("p", { class: "round-clock", role: "timer", "aria-label": "The round’s clock" });
  followTicks(room, () => {
    const { round } = room.status;
    element.hidden = !round || round.over;
    if (!round || round.over) return;
    const run = Math.max(-secondsTo(room, round.starts), 0);
    const left = round.ends == null ? null : Math.max((round.ends - round.starts) / ticksPerSecond(room) - run, 0);
    setText(element, clock(60 * (left === null ? run : Math.ceil(left - 1e-6))));
    element.classList.toggle("hurry", left !== null && left <= HURRY);
  });
  return element;
}

/**
 * What a round that is over came to, for this viewer.
 * @param {Scores} scores
 */
function outcomeOf({ report, own, room }) {
  const { round, run, scenario } = room.status;
  if (!round?.over || !report?.round?.over) return null;
  const title = `Round ${round.number} is over`;
  const winners = report.hidden ? [] : report.scores.filter(({ place }) => place === 1);
  const anyone = own ?? winners[0];
  if (isShared(scenario.play)) return { run, title, verdict: anyone && `Together: ${points(anyone.score)}` };
  const winner = winners.length > 1 ? "It’s a tie!" : winners.length === 1 && `${winners[0].name} wins!`;
  if (!own) return { run, title, verdict: winner };
  const score = `Your score: ${points(own.score)}`;
  if (own.place === 0) return { run, title, verdict: score };
  const verdict = own.place === 1 && winners.length === 1 ? "You win!" : `You came ${ordinal(own.place)}`;
  return { run, title, verdict, more: `${score} · ${count(report.players)} played` };
}

/**
 * @param {Scores} scores
 * @param {{ closes: boolean }} options whether it has a button to close it
 */
export function outcomeCard(scores, { closes }) {
  const element = h("div", { class: "outcome", role: "status" });
  const update = onChange(
    () => outcomeOf(scores),
    (outcome) =>
      fill(
        element,
        outcome && [
          h("p", { class: "note" }, outcome.title),
          outcome.verdict && h("strong", {}, outcome.verdict),
          outcome.more && h("p", {}, outcome.more),
          closes && iconButton("close", "Close the result", () => fill(element)),
        ],
      ),
  );
  scores.on("change", update);
  scores.room.on("status", update);
  return element;
}
