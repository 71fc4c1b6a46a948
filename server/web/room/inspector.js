// The Why tab: a boid's rules with their live values, and the forces of the one that it follows.

import { seriesColor } from "../draw/palette.js";
import { fill, h, setText } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { preferences } from "../ui/preferences.js";
import { attempt } from "../ui/toast.js";
import { button, dot, group, iconButton, note } from "../ui/widgets.js";
import { counted, direction, rounded } from "../ui/words.js";

/** @import { Explanation, Force, Reading, RuleCheck } from "../net/types.js" */
/** @import { Follower } from "./follower.js" */

/** @param {Reading} reading */
function bareReading({ sensor, value }) {
  if (typeof value === "boolean") return `${sensor}: ${value ? "yes" : "no"}`;
  return `${sensor} = ${value === null ? "none" : rounded(value)}`;
}

/**
 * The rules in order. Without `verdicts` it shows only what the boid senses, for people to work out the rest.
 * @param {Explanation} boid
 * @param {boolean} verdicts
 */
export function ruleList({ conditions, rule: chosen }, verdicts) {
  /** @param {RuleCheck} check */
  const item = ({ rule, when, holds, sensors }) => {
    const isChosen = verdicts && rule === chosen;
    const verdict = isChosen ? "follows this" : holds ? "holds, but comes later" : "does not hold";
    /** @param {Reading} reading */
    const readingItem = (reading) =>
      verdicts ? h("li", {}, icon(reading.holds ? "yes" : "close"), reading.text) : h("li", {}, bareReading(reading));
    return h(
      "li",
      { class: isChosen && "chosen" },
      h("div", { class: "heading" }, h("strong", {}, rule), verdicts && h("span", { class: "verdict" }, verdict)),
      h("code", {}, when ?? "always"),
      sensors.length > 0 && h("ul", { class: "readings" }, sensors.map(readingItem)),
    );
  };
  return h("ol", { class: "rule-checks" }, conditions.map(item));
}

/**
 * @param {Force} force
 * @param {number} index
 */
function forceItem({ behavior, force, neighbor_count }, index) {
  const strength = Math.hypot(...force);
  const pull = strength === 0 ? "no force" : `${rounded(strength)}, ${direction(...force)}`;
  const basis = neighbor_count === undefined ? "" : ` · ${counted(neighbor_count, "neighbor")}`;
  return h(
    "li",
    {},
    dot(seriesColor(preferences.theme, index)),
    h("strong", {}, behavior),
    h("span", {}, pull + basis),
  );
}

/** @param {number} id */
export const goneText = (id) => `Boid ${id} is gone: it was caught or removed.`;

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
  const next = iconButton("next", "Follow the next boid", () => follower.followNext(camera));
  const stop = button("Let go", () => follower.follow(null));

  const update = () => {
    const { id, boid, isGone } = follower;
    spotlight.hidden = !room.isHost || id === null || isGone;
    spotlight.setAttribute("aria-pressed", String(isLit()));
    stop.hidden = id === null;
    if (id === null || isGone) {
      setText(title, id === null ? "Ask a boid why" : goneText(id));
      return fill(
        details,
        note("Choose the Ask why tool and tap a boid, to see what it senses and which rule it follows."),
      );
    }
    setText(title, `Boid ${id}`);
    if (!boid) return;
    const facts = [
      boid.species,
      `speed ${rounded(Math.hypot(boid.vx, boid.vy))}`,
      boid.hunger !== null && `hunger ${Math.round(boid.hunger)}`,
      boid.last_rule && `last followed ${boid.last_rule}`,
    ];
    fill(
      details,
      note(facts.filter(Boolean).join(" · ")),
      group("The first rule that holds", ruleList(boid, true), boid.rule === null && note("None holds, so it coasts.")),
      boid.forces.length > 0 && group("Forces", h("ul", { class: "forces" }, boid.forces.map(forceItem))),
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
