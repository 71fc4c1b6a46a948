// The class's predictions: the question while it is open, and then the votes beside the result.

import { recall, remember } from "../net/storage.js";
import { icon } from "../ui/icons.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { button, note } from "../ui/widgets.js";
import { ask } from "./feed.js";
import { changedIn, labelInWords, questionOf } from "./wording.js";

/** @import { Room } from "../net/room.js" */
/** @import { Experiment } from "../net/types.js" */
/** @import { Feed } from "./feed.js" */

/**
 * @param {Room} room
 * @param {Feed} feed
 * @param {Experiment} experiment
 * @param {number | null | undefined} answer the choice that turned out right, once the class may know
 */
export function votes(room, feed, experiment, answer) {
  const { id, state, predictions, outcomes } = experiment;
  if (!predictions) return null;
  const choices = [...outcomes.map(({ label }) => labelInWords(label)), t("No clear difference")];
  // This browser keeps its own vote. A server that saves nothing uses an id again, but not with the same token.
  const [place, stamp] = [`vote ${room.name}`, `${id} ${room.secret?.slice(0, 6)} `];
  const own = room.participant && recall(place)?.startsWith(stamp) ? Number(recall(place)?.slice(stamp.length)) : null;

  if (state === "predicting") {
    const vote = async (/** @type {number} */ choice) => {
      const now = await attempt(ask(room, "PUT", `/${id}/vote`, { choice }));
      if (!now) return;
      remember(place, stamp + choice);
      if (feed.id === id) feed.show(now);
    };
    const ballot = choices.map((label, choice) =>
      room.participant
        ? button(label, () => vote(choice), { "aria-pressed": choice === own })
        : h("span", { class: "choice" }, label),
    );
    return h(
      "div",
      { class: "votes" },
      h("h2", { class: "question" }, questionOf(experiment)),
      note(`${changedIn(experiment)}:`),
      h("div", { class: "ballot" }, ballot),
      h(
        "p",
        { class: "voters" },
        own !== null && `${t("Your prediction is in.")} `,
        t("{count} people have predicted.", { count: predictions.voters }),
      ),
    );
  }
  const items = choices.map((label, choice) =>
    h(
      "li",
      { class: answer === choice && "answer" },
      h("span", {}, label, choice === own && h("small", {}, ` ${t("yours")}`)),
      answer === choice && h("span", { class: "found" }, icon("yes"), t("the result")),
      h("strong", {}, t("{count} votes", { count: predictions.votes[choice] })),
      h("span", {
        class: "votes-bar",
        style: { width: `${(100 * predictions.votes[choice]) / Math.max(1, ...predictions.votes)}%` },
      }),
    ),
  );
  return h(
    "div",
    { class: "votes" },
    h("h3", {}, t("The class predicted")),
    note(questionOf(experiment)),
    h("ul", { class: "tally" }, items),
  );
}
