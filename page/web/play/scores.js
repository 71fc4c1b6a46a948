// A game's scores. They are asked for, since they change in every tick and few viewers need more than the top.

import { Emitter, whenChanged } from "../net/emitter.js";
import { whileShown } from "../net/pacing.js";
import { served, t } from "../ui/text.js";
import { redraw } from "../ui/view.js";
import { count, rounded } from "../ui/words.js";

/** @import { Stage } from "../draw/stage.js" */
/** @import { PlayTable, ScoreReport } from "../net/types.js" */

/** A result is asked for with this many entries, so that it shows who shares a place. */
const IN_RESULT = 100;

/** @param {number} score */
export const points = (score) => (Math.abs(score) >= 100 ? count(score) : rounded(score));

/**
 * What a score counts, as the words that follow it.
 * @type {(table: PlayTable | undefined, count: number) => string}
 */
export function unitOf(table, count) {
  if (table?.counts) return served(table.counts);
  const totals = new Map([
    ["catches", t("catches", { count })],
    ["births", t("children born", { count })],
    ["bites", t("bites", { count })],
    ["alive", t("alive", { count })],
    ["lifetime", t("ticks lived", { count })],
    ["steered", t("ticks steered", { count })],
  ]);
  return totals.get(String(table?.score ?? "lifetime")) ?? t("points", { count });
}

/** @type {(table: PlayTable | undefined, score: number) => string} */
export const scoreInWords = (table, score) => `${points(score)} ${unitOf(table, score)}`.replace(" %", "%");

/**
 * Whether all have the same score, since it names none of a player's own totals.
 * @param {PlayTable | undefined} table
 */
export const isShared = (table) =>
  !/(?:^|[^\w.])(?:alive|lifetime|steered|catches|bites|births|caught|points)(?![\w.])/.test(
    String(table?.score ?? "lifetime"),
  );

/** @extends {Emitter<"change">} */
export class Scores extends Emitter {
  /** Null while nobody plays. @type {ScoreReport | null} */
  report = null;

  /**
   * @param {Stage} stage nothing is asked while it is not on show
   * @param {{ top: number, milliseconds: number }} options how many to list, and how often to ask
   */
  constructor(stage, { top, milliseconds }) {
    super();
    const { room } = stage;
    this.room = room;
    this.top = top;
    /** Asks now. */
    this.refresh = whileShown(stage, milliseconds, async () => {
      const { scenario, players, round } = room.status;
      const report =
        scenario.play && (players || round)
          ? await room.seat.request("GET", `scores?top=${round?.over ? IN_RESULT : top}`)
          : null;
      if (!report && !this.report) return;
      this.report = report;
      this.emit("change");
      redraw();
    });
    // A class that joins together must not have every phone ask at each arrival.
    const terms = () => [room.status.run, room.status.round, room.status.policy.leaderboard, !room.status.players];
    room.on("status", whenChanged(terms, this.refresh));
  }

  /** This viewer's entry. After a round it is that of the round's end, while `report.now` stays current. */
  get own() {
    return this.report?.scores.find(({ id }) => id === this.room.participant?.id);
  }

  /** @param {number} place */
  sharing(place) {
    return this.report?.hidden ? [] : (this.report?.scores.filter((entry) => entry.place === place) ?? []);
  }
}
