// The Game tab: rounds, the scores, and the scenario's `play` table.

import { exchange } from "../net/api.js";
import { leaderboard } from "../play/leaderboard.js";
import { ticksPerSecond } from "../play/round.js";
import { Fields, layoutOf } from "../room/fields.js";
import { fetchSchema, flockOf } from "../room/scenario.js";
import { fill, h, onChange, setText } from "../ui/dom.js";
import { saveFile } from "../ui/download.js";
import { attempt } from "../ui/toast.js";
import { button, form, group, labeled, note, row, submitButton } from "../ui/widgets.js";
import { counted } from "../ui/words.js";
import { policySwitch } from "./policy.js";

/** @import { Room } from "../net/room.js" */
/** @import { Scores } from "../play/scores.js" */

/** @param {Room} room */
function rounds(room) {
  const seconds = h("input", { type: "number", min: 1, step: "any", placeholder: "no end" });
  const start = () => {
    const ticks = seconds.value === "" ? undefined : Math.round(seconds.valueAsNumber * ticksPerSecond(room));
    return attempt(room.send({ type: "start_round", ticks }));
  };
  const end = button("End the round", () => attempt(room.send({ type: "end_round" })), { icon: "close" });
  const state = note();
  const showLength = onChange(
    () => (room.status.scenario.play?.round ?? 0) / ticksPerSecond(room),
    (usual) => {
      seconds.value = usual ? String(Math.round(usual * 10) / 10) : "";
      seconds.required = usual > 0;
    },
  );
  const update = () => {
    const { round, players = 0, paused } = room.status;
    showLength();
    end.hidden = !round;
    setText(end.children[1], round?.over ? "Clear the result" : "End the round");
    const phase = round && (round.over ? "is over" : paused ? "waits for Resume" : "is under way");
    const said = round ? `Round ${round.number} ${phase}.` : "A round starts the world afresh, with every score at 0.";
    setText(state, `${counted(players, "player")}. ${said}`);
  };
  room.on("status", update);
  update();
  return group("Rounds", form(start, labeled("Seconds", seconds), submitButton("flag", "Start"), end), state);
}

/** @param {Scores} scores */
function results(scores) {
  const { room } = scores;
  // A link could not carry the key, without which a hidden leaderboard would be empty.
  const save = async () => {
    const reply = await attempt(exchange("GET", `${room.path}/scores.csv`, { secret: room.key }));
    const name = `${room.name}-${room.status.round ? `round-${room.status.round.number}` : "scores"}.csv`;
    if (reply) saveFile(new Blob([reply.bytes], { type: "text/csv" }), name);
  };
  return group(
    "Scores",
    policySwitch(room, "leaderboard", "Show the leaderboard"),
    row(button("Save as CSV", save, { icon: "download" })),
    leaderboard(scores, { designs: Infinity }),
  );
}

/** @param {Scores} scores */
export async function gameSection(scores) {
  const { room } = scores;
  const schema = await fetchSchema();
  const running = h("div", { class: "section" }, rounds(room), results(scores));
  const table = h("div");
  let fields = new Fields(room, schema);
  const rebuild = onChange(
    () => [room.status.run, !room.status.scenario.play, room.status.scenario.play?.species, layoutOf(fields.scenario)],
    () => {
      fields = new Fields(room, schema);
      const first = () => ({ species: [flockOf(fields.scenario)] });
      fill(table, fields.field("play", { label: "Students play in this world", first }));
    },
  );
  const update = () => {
    running.hidden = !room.status.scenario.play;
    rebuild();
    fields.update();
  };
  room.on("status", update);
  update();
  return h("div", { class: "section" }, running, group("The game", table));
}
