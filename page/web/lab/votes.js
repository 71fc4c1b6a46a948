// The class's predictions: the question while it is open, and then the votes beside the result.

import { recall, remember } from "../net/storage.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { attempt } from "../ui/toast.js";
import { button, note } from "../ui/widgets.js";
import { counted } from "../ui/words.js";
import { ask } from "./ask.js";

/** @import { Room } from "../net/room.js" */
/** @import { Experiment, Predictions } from "./types.js" */

/**
 * Where this browser keeps its own vote. A server that saves nothing uses an id again, but not with the same token.
 * @type {(room: Room, id: number) => string}
 */
const stamp = (room, id) => `${id} ${room.secret?.slice(0, 6)} `;

/** @type {(room: Room, id: number) => number | null} */
function ownVote(room, id) {
  const kept = recall(`vote ${room.name}`);
  return room.participant && kept?.startsWith(stamp(room, id)) ? Number(kept.slice(stamp(room, id).length)) : null;
}

/**
 * @param {HTMLElement} element
 * @param {Room} room
 * @param {Experiment} experiment
 * @param {Predictions} predictions
 */
function showBallot(element, room, experiment, predictions) {
  const { id, changed } = experiment;
  const own = ownVote(room, id);
  const vote = async (/** @type {number} */ choice) => {
    /** @type {Experiment | undefined} */
    const now = await attempt(ask(room, "PUT", `/${id}/vote`, { choice }));
    if (!now) return;
    remember(`vote ${room.name}`, stamp(room, id) + choice);
    showVotes(element, room, now);
  };
  const choices = predictions.choices.map((label, choice) =>
    room.participant
      ? button(label, () => vote(choice), { "aria-pressed": String(choice === own), "data-key": `choice ${choice}` })
      : h("span", { class: "choice" }, label),
  );
  const voters = `${counted(predictions.voters, "person has", "people have")} predicted.`;
  fill(
    element,
    h("h3", { class: "question" }, predictions.question),
    note(`${changed}:`),
    h("div", { class: "ballot" }, choices),
    h("p", { class: "voters" }, own === null ? voters : `Your prediction is in. ${voters}`),
  );
}

/**
 * @param {HTMLElement} element
 * @param {Room} room
 * @param {Experiment} experiment
 */
export function showVotes(element, room, experiment) {
  const { id, state, predictions, verdict } = experiment;
  element.hidden = !predictions;
  if (!predictions) return;
  if (state === "predicting") return showBallot(element, room, experiment, predictions);
  const { question, choices, votes } = predictions;
  const items = choices.map((label, choice) => {
    const bar = h("span", { class: "votes-bar" });
    bar.style.width = `${(100 * votes[choice]) / Math.max(1, ...votes)}%`;
    const isAnswer = verdict?.answer === choice;
    return h(
      "li",
      { class: isAnswer && "answer" },
      h("span", {}, label, choice === ownVote(room, id) && h("small", {}, " yours")),
      isAnswer && h("span", { class: "found" }, icon("yes"), "the result"),
      h("strong", {}, counted(votes[choice], "vote")),
      bar,
    );
  });
  fill(element, h("h3", {}, "The class predicted"), note(question), h("ul", { class: "tally" }, items));
}
