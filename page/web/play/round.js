// A round as everyone sees it: the countdown, the clock, and who won.

import { whenChanged } from "../net/emitter.js";
import { t } from "../ui/text.js";
import { component, h } from "../ui/view.js";
import { iconButton, note } from "../ui/widgets.js";
import { clock, listed } from "../ui/words.js";
import { isShared, scoreInWords } from "./scores.js";

/** @import { Room } from "../net/room.js" */
/** @import { Life } from "../ui/view.js" */
/** @import { Scores } from "./scores.js" */

/** Seconds for which "Go!" stays, and from which the clock warns of the end. */
const GO = 0.7;
const HURRY = 10;
/** Up to this many who tie are named. */
const MOST_NAMED = 3;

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

export const countdown = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  const words = () => {
    const { round } = room.status;
    const seconds = round && !round.over ? secondsTo(room, round.starts) : -Infinity;
    return seconds > 0 ? String(Math.ceil(seconds)) : seconds > -GO && t("Go!");
  };
  life.on(
    room,
    "frame",
    whenChanged(() => [words()], life.redraw),
  );
  return () => h("div", { class: "countdown", role: "status" }, words() && h("strong", { key: words() }, words()));
});

/** The time left in a round, or the time so far in one that the host ends. */
export const roundClock = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  life.on(room, "frame", () => room.status.round?.over === false && life.redraw());
  return () => {
    const { round } = room.status;
    if (!round || round.over) return null;
    const run = Math.max(-secondsTo(room, round.starts), 0);
    const left = round.ends == null ? null : Math.max((round.ends - round.starts) / ticksPerSecond(room) - run, 0);
    const props = {
      class: left !== null && left <= HURRY ? "round-clock hurry" : "round-clock",
      role: "timer",
      "aria-label": t("The round’s clock"),
    };
    return h("p", props, clock(60 * (left === null ? run : Math.ceil(left - 1e-6))));
  };
});

/**
 * A place in words.
 * @type {(scores: Scores, place: number) => string}
 */
export function placeInWords(scores, place) {
  const args = { place, players: scores.report?.players ?? 0 };
  return scores.sharing(place).length > 1
    ? t("Tied for place {place} of {players}", args)
    : t("Place {place} of {players}", args);
}

/**
 * What a round that is over came to for this viewer: a verdict, and what may follow it.
 * @type {(scores: Scores) => (string | false | undefined)[]}
 */
function outcomeOf(scores) {
  const { own, room } = scores;
  const { play } = room.status.scenario;
  const winners = scores.sharing(1);
  const anyone = own ?? winners[0];
  if (!anyone) return [];
  const score = scoreInWords(play, anyone.score);
  if (isShared(play)) return [t("Together: {score}", { score })];
  if (own?.place === 0) return [t("Your score: {score}", { score })];
  if (own) {
    const first = winners.length > 1 ? t("You tie for first!") : t("You win!");
    return [own.place === 1 ? first : placeInWords(scores, own.place), t("Your score: {score}", { score })];
  }
  const names = listed(winners.map(({ name }) => name));
  if (winners.length === 1) return [t("{name} wins!", { name: names }), score];
  const tied = winners.length > MOST_NAMED ? t("{count} players", { count: winners.length }) : names;
  return [t("It’s a tie!"), t("{names}, with {score} each", { names: tied, score })];
}

export const outcomeCard = component((_, /** @type {{ scores: Scores, closes?: boolean }} */ { scores, closes }) => {
  let closed = "";
  return () => {
    const { round, run } = scores.room.status;
    const key = `${run} ${round?.number}`;
    const close = () => {
      closed = key;
    };
    const [verdict, more] = outcomeOf(scores);
    const parts = round?.over &&
      scores.report?.round?.over &&
      closed !== key && [
        note(t("Round {number} is over.", { number: round.number })),
        verdict && h("strong", {}, verdict),
        more && h("p", {}, more),
        closes && iconButton("close", t("Close the result"), close),
      ];
    return h("div", { class: "outcome", role: "status" }, parts);
  };
});
