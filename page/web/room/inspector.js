// The Why tab: a boid's rules with their live values, the forces of the one that it follows, and its traits and chances.

import { seriesColor } from "../draw/palette.js";
import { fill, h, setText } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { preferences } from "../ui/preferences.js";
import { attempt } from "../ui/toast.js";
import { button, dot, fold, group, iconButton, note } from "../ui/widgets.js";
import { count, counted, direction, pathInWords, percent, rounded, titled } from "../ui/words.js";

/** @import { Evaluation, Explanation, Force, Reading } from "../net/types.js" */
/** @import { Follower } from "./follower.js" */

/** @type {Record<string, string>} */
const EXPRESSIONS = {
  "feeding.cost": "Energy cost a tick",
  "catching.success": "Chance to catch",
  "death.when": "Can it die?",
  "death.chance": "Chance to die",
  "breeding.when": "Can it breed?",
  "breeding.chance": "Chance to breed",
};

/**
 * A reading without its verdict. The server's text has just the digits that tell the value from its bound.
 * @param {Reading} reading
 */
const bareReading = ({ text }) => text.replace(/, (?:not )?(?:under|at most|over|at least) \S+$/, "");

/**
 * Whether it skips its rules for a goal.
 * @param {Explanation} boid
 */
export const isSteered = ({ rule, forces }) => rule === null && forces.some(({ target }) => target?.kind === "goal");

/**
 * A card for each rule, in order. Without `verdicts` they show only what the boid senses, for people to work out the rest.
 * @param {Explanation} boid
 * @param {boolean} verdicts
 */
export function ruleCards({ conditions, rule: chosen }, verdicts) {
  /** @param {Reading} reading */
  const readingItem = (reading) =>
    verdicts ? h("li", {}, icon(reading.holds ? "yes" : "close"), reading.text) : h("li", {}, bareReading(reading));
  return conditions.map(({ rule, when, holds, sensors }, index) => {
    const isChosen = verdicts && rule === chosen;
    const verdict = isChosen ? "follows this" : holds ? (chosen ? "holds, but comes later" : "holds") : "does not hold";
    return h(
      "li",
      { class: isChosen && "chosen" },
      h(
        "div",
        { class: "heading" },
        h("span", {}, `${index + 1}. `, h("strong", {}, rule)),
        verdicts && h("span", { class: "verdict" }, verdict),
      ),
      h("code", {}, when ?? "always"),
      sensors.length > 0 && h("ul", { class: "readings" }, sensors.map(readingItem)),
    );
  });
}

/** @param {HTMLElement[]} cards */
export const ruleList = (cards) => h("ul", { class: "rule-checks" }, cards);

/**
 * @param {Force} force
 * @param {number} index
 */
function forceItem({ behavior, force, neighbor_count, scale }, index) {
  const strength = Math.hypot(...force);
  const pull = strength === 0 ? "no force" : `${rounded(strength)}, ${direction(...force)}`;
  const basis = neighbor_count === undefined ? "" : ` · ${counted(neighbor_count, "neighbor")}`;
  return h(
    "li",
    {},
    dot(seriesColor(preferences.theme, index)),
    h("strong", {}, behavior),
    h("span", {}, pull + basis),
    scale !== undefined && note(`times its scale, ${rounded(scale)}`),
  );
}

/** @param {Explanation} boid */
function neighborsOf({ forces }) {
  const lists = forces.flatMap(({ behavior, neighbors = [], neighbor_count = 0 }) => {
    const more = neighbor_count > neighbors.length ? ` and ${count(neighbor_count - neighbors.length)} more` : "";
    const ids = `${neighbor_count === 1 ? "boid" : "boids"} ${neighbors.join(", ")}${more}`;
    return neighbors.length > 0 ? note(h("strong", {}, behavior), `: ${ids}`) : [];
  });
  return lists.length > 0 && fold("Which neighbors count", "neighbors", lists);
}

/** @param {Evaluation} evaluation */
function inWords({ key, value }) {
  if (value === null) return "nothing to attack";
  if (key.endsWith(".when")) return value === 0 ? "no" : "yes";
  if (key === "feeding.cost") return rounded(value);
  return value < 0.1 ? `${rounded(100 * value)}%` : percent(value);
}

/** @type {(name: string, value: string, expression?: string) => HTMLElement} */
const valueItem = (name, value, expression) =>
  h("li", {}, h("strong", {}, name), h("span", {}, value), expression && h("code", { class: "note" }, expression));

/** @param {Explanation} boid */
function lifeOf({ traits = {}, age, hunger, expressions = [] }) {
  const items = [
    age !== undefined && valueItem("Age", counted(age, "tick")),
    ...Object.entries(traits).map(([name, value]) => valueItem(titled(name), rounded(value))),
    ...expressions.map((it) =>
      valueItem(
        EXPRESSIONS[it.key] ?? titled(pathInWords(it.key)),
        inWords(it),
        Number.isNaN(Number(it.expression)) ? it.expression : "",
      ),
    ),
  ].filter(Boolean);
  const energy = hunger !== null && valueItem("Energy", Math.abs(hunger) < 100 ? rounded(hunger) : count(hunger));
  return items.length > 0 && group("Its life", h("ul", { class: "forces" }, energy, items));
}

/** @param {Follower} follower */
export function inspectorSection(follower) {
  const { room, camera } = follower.stage;
  const title = h("h2", { "aria-live": "polite" });
  const details = h("div", { class: "section" });
  const isLit = () => follower.id !== null && room.status.spotlight === follower.id;
  const spotlight = button(
    "Spotlight",
    () => attempt(room.command({ type: "spotlight", id: isLit() ? null : follower.id })),
    {
      icon: "spotlight",
      title: "Mark this boid on every screen",
    },
  );
  const next = iconButton("next", "Follow the next boid", () => follower.followNext(camera), { "data-repeats": true });
  const stop = button("Let go", () => follower.follow(null));

  const update = () => {
    const { id, boid, goneId } = follower;
    spotlight.hidden = !room.isHost || id === null;
    spotlight.setAttribute("aria-pressed", String(isLit()));
    stop.hidden = id === null;
    if (id === null) {
      setText(
        title,
        goneId === null ? "Ask a boid why" : `Boid ${goneId} is gone: it was caught or removed, or it died.`,
      );
      return fill(
        details,
        note("Choose the Ask why tool and tap a boid, to see what it senses and which rule it follows."),
      );
    }
    setText(title, `Boid ${id}`);
    if (!boid) return fill(details);
    const facts = [
      boid.species,
      `speed ${rounded(Math.hypot(boid.vx, boid.vy))}`,
      boid.hunger !== null && `energy ${Math.round(boid.hunger)}`,
      boid.last_rule && `last followed ${boid.last_rule}`,
    ];
    // The answer comes first, since a phone shows little more than one card.
    const others = ruleCards(boid, true);
    const chosen =
      boid.rule === null
        ? []
        : others.splice(
            boid.conditions.findIndex(({ rule }) => rule === boid.rule),
            1,
          );
    fill(
      details,
      isSteered(boid)
        ? group("A player flies it", note("It skips its rules and heads for its goal, within its own speed and turn."))
        : group("The first rule that holds", chosen.length > 0 ? ruleList(chosen) : note("None holds, so it coasts.")),
      boid.forces.length > 0 && group("Forces", h("ul", { class: "forces" }, boid.forces.map(forceItem))),
      lifeOf(boid),
      neighborsOf(boid),
      others.length > 0 && group(isSteered(boid) ? "The rules that it skips" : "Its other rules", ruleList(others)),
      note(facts.filter(Boolean).join(" · ")),
    );
  };
  follower.on("change", update);
  room.on("status", update);
  update();
  return h(
    "div",
    { class: "section inspector" },
    h("div", { class: "heading" }, title, spotlight, next, stop),
    details,
  );
}
