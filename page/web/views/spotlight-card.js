// The spotlit boid on the projector. Lit in a paused world it is a question, and the next step shows the answer.

import { Follower } from "../room/follower.js";
import { isSteered, ruleCards, ruleList } from "../room/inspector.js";
import { fill, h, onChange } from "../ui/dom.js";

/** @import { Stage } from "../draw/stage.js" */
/** @import { Explanation, Scenario } from "../net/types.js" */

/** Type is made smaller in these steps until the card fits, down to this share of its usual size. */
const SHRINKING = { step: 0.93, least: 0.3 };

/**
 * The parameters that a boid's conditions name, without which those cannot be worked out.
 * @param {Explanation} boid
 * @param {Scenario} scenario
 */
function parametersOf({ conditions }, { parameters = {} }) {
  const words = conditions.flatMap(({ when }) => when?.split(/[\s()<>=!&|+*/,]+/) ?? []);
  return Object.entries(parameters)
    .filter(([name]) => words.includes(name))
    .map(([name, value]) => h("p", {}, `${name} = ${value}`));
}

/**
 * @param {Stage} stage
 * @param {(isShown: boolean) => void} toggled
 */
export function spotlightCard(stage, toggled) {
  const { room } = stage;
  const follower = new Follower(stage);
  const element = h("div", { class: "spotlight-card" });
  let isAsking = false;
  /** What the boid sensed when the class last saw the question. @type {Explanation | null} */
  let question = null;

  // The size only shrinks while one boid is lit, so that changing readings do not make it jitter.
  let size = 1;
  const fit = (from = size) => {
    for (size = from; ; size *= SHRINKING.step) {
      element.style.fontSize = `${size}em`;
      if (element.scrollHeight <= element.clientHeight + 1 || size < SHRINKING.least) return;
    }
  };
  addEventListener("resize", () => fit(1));

  /** @param {Explanation} boid */
  const stateOf = (boid) => {
    if (isSteered(boid)) return { title: `A player flies boid ${boid.id}`, explained: boid };
    if (question?.tick === boid.tick) return { title: `Which rule will boid ${boid.id} follow?`, explained: null };
    if (!question || boid.tick !== question.tick + 1) {
      return { title: `Boid ${boid.id} follows ${boid.rule ?? "no rule"}`, explained: boid };
    }
    // The boid now senses other things, and the class voted on what it sensed before the step. A change in the last
    // instant may have outdated that too, and then there is only the answer to show.
    const explained = question.rule === boid.last_rule ? question : null;
    return { title: `Boid ${boid.id} followed ${boid.last_rule ?? "no rule"}`, explained };
  };
  follower.forcesOf = (boid) => stateOf(boid).explained;

  follower.on("change", () => {
    const { boid } = follower;
    toggled(boid !== null);
    if (!boid) return fill(element);
    if (isAsking && boid.tick === (question ?? boid).tick) question = boid;
    const { title, explained } = stateOf(boid);
    const isQuestion = boid === question;
    const cards = explained ? ruleCards(explained, true) : isQuestion && ruleCards(boid, false);
    fill(element, h("h2", {}, title), cards && ruleList(cards), isQuestion && parametersOf(boid, room.status.scenario));
    fit();
  });

  const followSpotlight = onChange(
    () => ({ id: room.status.spotlight ?? null, run: room.status.run }),
    ({ id }) => {
      isAsking = room.status.paused;
      question = null;
      size = 1;
      follower.follow(id);
    },
  );
  room.on("status", followSpotlight);
  followSpotlight();
  return element;
}
