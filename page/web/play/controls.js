// What a game lays over a player's world: the way in, their score, and what became of their boid.

import { pageUrl } from "../net/api.js";
import { backend } from "../net/backend.js";
import { barred } from "../room/rights.js";
import { confirm, openDialog } from "../ui/dialog.js";
import { served, t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { button, dot, linkButton, pill, row } from "../ui/widgets.js";
import { hasChoices, openDesigner } from "./design.js";
import { leaderboard } from "./leaderboard.js";
import { NameTags } from "./name-tags.js";
import { markOwnBoids } from "./own-marks.js";
import { Pilot } from "./pilot.js";
import { Player } from "./player.js";
import { countdown, outcomeCard, placeInWords, roundClock } from "./round.js";
import { isShared, points, Scores, unitOf } from "./scores.js";

/** @import { Room } from "../net/room.js" */
/** @import { Tools } from "../room/tools.js" */
/** @import { Life } from "../ui/view.js" */

const FATE_MS = 3000;

/**
 * @param {Player} player
 * @param {() => void} openRules
 */
function wayIn(player, openRules) {
  const { room, stage, table, flies, isIn, scores } = player;
  if (!table || !room.participant || barred(room) || (isIn && flies)) return null;
  if (player.barred) return pill(player.barred, "trouble");
  const play = async () => {
    if (table.rules) openRules();
    else if (hasChoices(table)) openDesigner(player, table);
    else if (await attempt(player.enter({}))) stage.focus({ preventScroll: true });
  };
  const first = flies || !hasChoices(table) ? t("Play") : scores.own ? t("Try again") : t("Design a species");
  const [label, change] = table.rules
    ? [t("Write your rules"), t("Change your rules")]
    : [first, t("Change your design")];
  return h(
    "div",
    { class: "way-in" },
    !isIn && (table.rules || !hasChoices(table)) && h("p", { class: "aim" }, served(room.status.description)),
    isIn
      ? button(change, play, { icon: "tune", class: "button floating" })
      : button(label, play, { icon: "play", class: "button go" }),
  );
}

/** @param {Player} player */
function openScores(player) {
  openDialog(t("Scores"), (close) => {
    const act = () => [close(), attempt(player.leave())];
    const loss = player.flies
      ? t("Your boid goes. You can play again.")
      : player.table?.rules
        ? t("Your boids go. Your rules stay, and you can enter them again.")
        : t("Your whole family goes. You can design another.");
    const leave = () => confirm({ question: t("Leave the game?"), yes: t("Leave"), icon: "leave", act }, loss);
    return [
      leaderboard(player.scores, { designs: 0 }),
      row(
        button(t("Back to the game"), close, { icon: "back", class: "button main grow" }),
        player.isIn && button(t("Leave the game"), leave, { icon: "leave", class: "button danger" }),
      ),
    ];
  });
}

/**
 * Their score, what it counts and their place. It opens the leaderboard.
 * @param {Player} player
 */
function scoreButton(player) {
  const { scores, room, table } = player;
  const { own, report } = scores;
  if (!table || !room.participant || !report || !(own || player.isIn)) return null;
  const { round } = report;
  const facts = [
    own && round?.over && t("in round {number}", { number: round.number }),
    own && own.place > 0 && !isShared(table) && placeInWords(scores, own.place),
    table.steer === false &&
      report.now &&
      (table.score !== "alive" || round?.over) &&
      t("{count} alive now", { count: report.now.alive }),
  ];
  return h(
    "button",
    { type: "button", class: "button floating score", title: t("Scores"), onclick: () => openScores(player) },
    dot(room.participant.color),
    h("strong", {}, own ? points(own.score) : t("Scores")),
    h("span", {}, own && unitOf(table, own.score), h("small", { class: "below" }, facts.filter(Boolean).join(" · "))),
  );
}

const fateLine = component((/** @type {Life} */ life, /** @type {{ player: Player }} */ { player }) => {
  let timer = 0;
  life.on(player, "loss", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = 0;
      life.redraw();
    }, FATE_MS);
    life.redraw();
  });
  return () => h("div", { class: "loss", role: "status" }, timer > 0 && h("strong", { key: timer }, player.loss));
});

/**
 * The host's way to start a round, and to take part in it.
 * @param {Room} room
 */
function hostButtons(room) {
  if (!room.status.scenario.play || room.status.round?.over === false) return null;
  const floating = { class: "button floating" };
  return row(
    button(t("Start a round"), () => attempt(room.command({ type: "start_round" })), { icon: "flag", ...floating }),
    !backend.isLocal &&
      linkButton("fly", t("Play in a new tab"), pageUrl({ room: room.name, view: "play" }), {
        target: "_blank",
        ...floating,
      }),
  );
}

/**
 * Returns what draws the top, the middle and the bottom of the world.
 * @param {Tools} tools
 * @param {() => void} openRules leads to where a player writes them
 */
export function gameControls(tools, openRules) {
  const { stage, room } = tools;
  const scores = new Scores(stage, { top: room.isHost ? 30 : 5, milliseconds: 1000 });
  const player = new Player(stage, scores);
  markOwnBoids(new Pilot(player, tools));
  if (room.isHost && !backend.isLocal) new NameTags(stage);
  return {
    player,
    scores,
    top: () => [
      h("div", { class: "standing" }, roundClock({ room }), scoreButton(player)),
      outcomeCard({ scores, closes: true }),
      fateLine({ player }),
    ],
    middle: () => countdown({ room }),
    bottom: () => [wayIn(player, openRules), room.isHost && hostButtons(room)],
  };
}
