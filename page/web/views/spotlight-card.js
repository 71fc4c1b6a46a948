// The spotlit boid on the projector. Lit in a paused world it is a question, and the next step shows the answer.

import { whenChanged } from "../net/emitter.js";
import { Follower } from "../room/follower.js";
import { ruleCards, ruleList } from "../room/inspector.js";
import { isSteered, reasonOf, ruleName } from "../room/reasons.js";
import { t } from "../ui/text.js";
import { afterDrawing, h } from "../ui/view.js";
import { exact } from "../ui/words.js";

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
    .map(([name, value]) => h("p", {}, `${name} = ${exact(value)}`));
}

/**
 * Returns what draws the card, while a boid is lit.
 * @param {Stage} stage
 */
export function spotlightCard(stage) {
  const { room } = stage;
  const follower = new Follower(stage);
  let isAsking = false;
  /** What the boid sensed when the class last saw the question. @type {Explanation | null} */
  let question = null;

  // The size only shrinks while one boid is lit, so that changing readings do not make it jitter.
  let size = 1;
  const fit = (from = size) => {
    const element = /** @type {HTMLElement | null} */ (document.querySelector(".spotlight-card"));
    for (size = from; element; size *= SHRINKING.step) {
      element.style.fontSize = `${size}em`;
      if (element.scrollHeight <= element.clientHeight + 1 || size < SHRINKING.least) return;
    }
  };
  addEventListener("resize", () => fit(1));

  /** @param {Explanation} boid */
  const stateOf = (boid) => {
    const about = (/** @type {Explanation["rule"]} */ rule) => ({
      id: boid.id,
      rule: rule ? ruleName(rule) : t("no rule"),
    });
    if (boid.private) return { title: t("Boid {id}", about(null)), explained: boid };
    if (isSteered(boid)) return { title: t("A player flies boid {id}", about(null)), explained: boid };
    if (question?.tick === boid.tick)
      return { title: t("Which rule will boid {id} follow?", about(null)), explained: null };
    if (!question || boid.tick !== question.tick + 1)
      return { title: t("Boid {id} follows {rule}", about(boid.rule)), explained: boid };
    // The boid now senses other things, and the class voted on what it sensed before the step. A change in the last
    // instant may have outdated that too, and then there is only the answer to show.
    return {
      title: t("Boid {id} followed {rule}", about(boid.last_rule)),
      explained: question.rule === boid.last_rule ? question : null,
    };
  };
  follower.forcesOf = (boid) => stateOf(boid).explained;
  follower.on("change", () => {
    const { boid } = follower;
    if (boid && isAsking && boid.tick === (question ?? boid).tick) question = boid;
    afterDrawing(() => fit());
  });

  const followSpotlight = () => {
    [isAsking, question, size] = [room.status.paused, null, 1];
    follower.follow(room.status.spotlight ?? null);
  };
  room.on(
    "status",
    whenChanged(() => [room.status.spotlight ?? null, room.status.run], followSpotlight),
  );
  followSpotlight();

  return () => {
    const { boid } = follower;
    if (!boid) return null;
    const [{ title, explained }, { scenario }] = [stateOf(boid), room.status];
    return h(
      "div",
      { class: "spotlight-card" },
      h("h2", {}, title),
      explained && [h("p", { class: "reason" }, reasonOf(explained, scenario)), ruleList(ruleCards(explained, true))],
      !explained && boid === question && [ruleList(ruleCards(boid, false)), parametersOf(boid, scenario)],
    );
  };
}
