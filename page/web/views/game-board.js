// A game on the projector: the leaderboard, the round, and the players' names beside their boids.

import { leaderboard } from "../play/leaderboard.js";
import { NameTags } from "../play/name-tags.js";
import { countdown, outcomeCard, roundClock } from "../play/round.js";
import { Scores } from "../play/scores.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";

/** @import { Stage } from "../draw/stage.js" */

/**
 * Returns what draws the side, the top of the world and its middle.
 * @param {Stage} stage
 */
export function gameBoard(stage) {
  const { room } = stage;
  const scores = new Scores(stage, { top: 10, milliseconds: 500 });
  new NameTags(stage);
  const side = () => {
    const { round, players, policy, scenario } = room.status;
    if (!scenario.play || !(players || round) || !policy.leaderboard) return null;
    const number = round?.number ?? 0;
    const title = round?.over
      ? t("Round {number}: the result", { number })
      : round
        ? t("Round {number}", { number })
        : t("Leaderboard");
    return h("div", { class: "game-board" }, h("h2", {}, title), leaderboard(scores, { designs: 2 }));
  };
  return { side, top: () => [roundClock({ room }), outcomeCard({ scores })], middle: () => countdown({ room }) };
}
