// A game as the host runs it: its rounds and its scores.

import { backend } from "../net/backend.js";
import { leaderboard } from "../play/leaderboard.js";
import { ticksPerSecond } from "../play/round.js";
import { policySwitch } from "../room/policy-switch.js";
import { download } from "../ui/download.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component } from "../ui/view.js";
import { bound, button, form, group, labeled, note, row, submitButton } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { Scores } from "../play/scores.js" */

/** @param {Room} room */
function phaseOf({ status: { round, paused } }) {
  if (!round) return t("A round starts the world afresh, with every score at 0.");
  const { number } = round;
  if (round.over) return t("Round {number} is over.", { number });
  return paused ? t("Round {number} waits for Resume.", { number }) : t("Round {number} is under way.", { number });
}

const rounds = component((_, /** @type {{ room: Room, usual: number }} */ { room, usual }) => {
  const state = { seconds: usual ? String(Math.round(usual * 10) / 10) : "" };
  const start = () => {
    const ticks = state.seconds === "" ? undefined : Math.round(Number(state.seconds) * ticksPerSecond(room));
    return attempt(room.command({ type: "start_round", ticks }));
  };
  const end = () => attempt(room.command({ type: "end_round" }));
  return () => {
    const { round, players = 0 } = room.status;
    const seconds = bound(state, "seconds", {
      type: "number",
      min: 1,
      step: "any",
      placeholder: t("no end"),
      required: usual > 0,
    });
    return group(
      t("Rounds"),
      form(
        start,
        labeled(t("Seconds"), seconds),
        submitButton("flag", t("Start")),
        round && button(round.over ? t("Clear the result") : t("End the round"), end, { icon: "close" }),
      ),
      note(`${t("{count} players", { count: players })}. ${phaseOf(room)}`),
    );
  };
});

/** @param {Scores} scores */
export function gameGroups(scores) {
  const { room } = scores;
  const { round, scenario } = room.status;
  const usual = (scenario.play?.round ?? 0) / ticksPerSecond(room);
  const save = () =>
    download(`${room.path}/scores.csv`, room.key, `${room.name}-${round ? `round-${round.number}` : "scores"}.csv`);
  return [
    rounds({ key: usual, room, usual }),
    group(
      t("Scores"),
      !backend.isLocal && policySwitch(room, "leaderboard", t("Show the leaderboard")),
      leaderboard(scores, { designs: Infinity }),
      row(button(t("Save as CSV"), save, { icon: "download" })),
    ),
  ];
}
