// One experiment as it comes in: the figure, the verdict and the votes. The class sees just this.

import { LANGUAGE, t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { note } from "../ui/widgets.js";
import { experimentPlot } from "./plot.js";
import { rankingList } from "./ranking.js";
import { votes } from "./votes.js";
import { methodOf, titleIn, verdictOf } from "./wording.js";

/** @import { Room } from "../net/room.js" */
/** @import { Experiment } from "../net/types.js" */
/** @import { Feed } from "./feed.js" */

/**
 * Whether the host has yet to reveal the verdict of an experiment that is on show.
 * @type {(room: Room, experiment: Experiment) => boolean}
 */
export const isWithheld = ({ status: { policy } }, { id }) =>
  policy.shown_experiment === id && Boolean(policy.hide_verdict);

/** @type {(room: Room, experiment: Experiment) => string | undefined} */
function statusOf(room, experiment) {
  const { state, done, runs } = experiment;
  if (state === "running") return t("{done} of {runs} runs are done…", { done, runs });
  if (state === "canceled") return t("It was stopped, so there is no verdict.");
  return isWithheld(room, experiment) ? t("Look at the dots. What do they show?") : verdictOf(experiment);
}

/**
 * @param {Room} room
 * @param {Feed} feed
 * @param {{ chosen: number | null, picked: (run: number) => void }} [picking] the run that is marked in the figure
 */
export function result(room, feed, picking) {
  const { experiment } = feed;
  if (!experiment) return null;
  const { id, state, author, notes, notice, runs, done, design } = experiment;
  const changes =
    LANGUAGE === "en" ? notes.join(" ") : notes.length > 0 && t("The world had been changed since it was loaded.");
  const about = [author && t("By {name}.", { name: author.name }), methodOf(experiment)].filter(Boolean).join(" ");
  const findings = h(
    "div",
    { class: "findings" },
    design.entries
      ? [
          rankingList(experiment.ranking ?? [], room.participant?.id),
          note(
            t("A dot is the mean score, and its bar the 95% interval. Beside it are the places that luck leaves open."),
          ),
        ]
      : [
          experimentPlot({ experiment, ...picking }),
          note(t("Small dots are single runs. A large dot is their mean, and its bar is the 95% interval.")),
        ],
    state === "running" && h("progress", { "aria-label": t("Runs done"), max: runs, value: done }),
    // A screen reader would say every count, so it hears only the end.
    h(
      "p",
      { class: "conclusion", role: "status", "aria-busy": state === "running" },
      statusOf(room, experiment),
      notice && ` ${notice}`,
    ),
  );
  const isVoting = state === "predicting";
  return h(
    "div",
    { key: id, class: "result", "data-state": state },
    h("header", {}, !isVoting && h("h2", {}, titleIn(experiment)), note(about), note(changes)),
    !isVoting && findings,
    votes(room, feed, experiment, isWithheld(room, experiment) ? null : experiment.verdict?.answer),
  );
}
