// Ask why: a boid's reason in words, its rules with their live values, its forces, its formulas, and its traits and chances.

import { colorOfField, seriesColor } from "../draw/palette.js";
import { backend } from "../net/backend.js";
import { icon } from "../ui/icons.js";
import { preferences } from "../ui/preferences.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { button, dot, fold, group, iconButton, note } from "../ui/widgets.js";
import { count, direction, exact, named, pathInWords, percent, rounded, titled } from "../ui/words.js";
import { fact, isSteered, reasonOf, ruleName, variableInWords } from "./reasons.js";

/** @import { Evaluation, Explanation, Force, Reading, Scenario } from "../net/types.js" */
/** @import { View } from "../ui/view.js" */
/** @import { Follower } from "./follower.js" */

/** @returns {Record<string, string>} */
const expressionNames = () => ({
  "feeding.cost": t("Energy cost a tick"),
  "catching.success": t("Chance to catch"),
  "death.when": t("Can it die?"),
  "death.chance": t("Chance to die"),
  "breeding.when": t("Can it breed?"),
  "breeding.chance": t("Chance to breed"),
});

/**
 * A sensor and its value. The server's text has just the digits that tell the value from its bound.
 * @param {Reading} reading
 */
function sensed({ sensor, value, text, state }) {
  if (state) return `${sensor} = ${named(state)}`;
  if (typeof value === "boolean") return `${sensor}: ${value ? t("yes") : t("no")}`;
  const number = Number.parseFloat(text.slice(sensor.length).replace(" = ", ""));
  return `${sensor} = ${Number.isFinite(number) ? exact(number) : t("none")}`;
}

/**
 * A card for each rule, in order. Without `verdicts` they show only what the boid senses, for people to work out the rest.
 * @param {Explanation} boid
 * @param {boolean} verdicts
 */
export function ruleCards({ conditions, rule: chosen, fields }, verdicts) {
  /** @param {Reading} reading */
  const readingItem = (reading) =>
    h(
      "li",
      { title: verdicts && fact(reading, fields) },
      verdicts && icon(reading.holds ? "yes" : "close"),
      sensed(reading),
    );
  return conditions.map(({ rule, when, holds, sensors }, index) => {
    const isChosen = verdicts && rule === chosen;
    const later = chosen ? t("holds, but comes later") : t("holds");
    const verdict = isChosen ? t("follows this") : holds ? later : t("does not hold");
    return h(
      "li",
      { class: isChosen && "chosen" },
      h(
        "div",
        { class: "heading" },
        h("span", {}, rule !== String(index + 1) && `${index + 1}. `, h("strong", {}, ruleName(rule))),
        verdicts && h("span", { class: "verdict" }, verdict),
      ),
      h("code", {}, when ?? t("always")),
      sensors.length > 0 && h("ul", { class: "readings" }, sensors.map(readingItem)),
    );
  });
}

/** @param {View[]} cards */
export const ruleList = (cards) => h("ul", { class: "rule-checks" }, cards);

/** @type {(force: Force, index: number) => View} */
function forceItem({ behavior, force: [x, y], neighbor_count, scale }, index) {
  const pull = x === 0 && y === 0 ? t("no force") : `${rounded(Math.hypot(x, y))}, ${direction(x, y)}`;
  const basis = neighbor_count === undefined ? "" : ` · ${t("{count} neighbors", { count: neighbor_count })}`;
  return h(
    "li",
    {},
    dot(seriesColor(preferences.theme, index)),
    h("strong", {}, named(behavior)),
    h("span", {}, pull + basis),
    scale != null && note(t("times its scale, {scale}", { scale: rounded(scale) })),
  );
}

/** @param {Explanation} boid */
function neighborsOf({ forces, totals = [] }) {
  const counters = [
    ...forces.map((force) => ({ ...force, name: h("strong", {}, named(force.behavior)) })),
    ...totals.map((total) => ({ ...total, name: h("code", {}, total.expression) })),
  ];
  const lists = counters.flatMap(({ name, neighbors = [], neighbor_count = 0 }) => {
    const more =
      neighbor_count > neighbors.length
        ? ` ${t("and {count} more", { count: neighbor_count - neighbors.length })}`
        : "";
    return neighbors.length > 0 ? note(name, `: ${neighbors.join(", ")}${more}`) : [];
  });
  return lists.length > 0 && fold(t("Which neighbors count"), () => lists);
}

/** @param {Evaluation} evaluation */
function inWords({ key, value }) {
  if (value == null) return t("nothing to attack");
  if (key.endsWith(".when")) return value === 0 ? t("no") : t("yes");
  if (key === "feeding.cost") return rounded(value);
  return value < 0.1 ? `${rounded(100 * value)}%` : percent(value);
}

/** @type {(name: string, value: string, expression?: string) => View} */
const valueItem = (name, value, expression) =>
  h("li", {}, h("strong", {}, name), h("span", {}, value), expression && h("code", { class: "note" }, expression));

/**
 * A number, or the x and y of a vector.
 * @param {(number | null)[]} value
 */
function valueInWords(value) {
  const parts = value.map((part) => (part === null ? t("undefined") : rounded(part)));
  return parts.length > 1 ? `x ${parts[0]} · y ${parts[1]}` : parts[0];
}

/** @type {(boid: Explanation, scenario: Scenario) => View} */
function variablesOf(boid, scenario) {
  const items = (boid.next_variables ?? []).map(({ name, value, expression }) => {
    const [now, next] = [boid.variables?.[name] ?? 0, value].map((it) => variableInWords(scenario, boid, name, it));
    return valueItem(titled(name), expression ? `${now} → ${next}` : now, expression ?? "");
  });
  return items.length > 0 && group(t("Its variables, now and next"), h("ul", { class: "forces" }, items));
}

/** @type {(boid: Explanation, scenario: Scenario) => View} */
function fieldsOf({ fields = [], adds = [] }, scenario) {
  /** @type {(field: string, name: string, value: string, where: string) => View} */
  const item = (field, name, value, where) =>
    h(
      "li",
      {},
      dot(colorOfField(preferences.theme, scenario, field)),
      h("strong", {}, name),
      h("span", {}, value),
      note(where),
    );
  const readings = fields.map(({ field, definition, expression, offset, value }) => {
    const [x, y] = offset ?? [0, 0];
    const away = t("{distance} away, {direction}", { distance: rounded(Math.hypot(x, y)), direction: direction(x, y) });
    const where = !offset ? t("undefined") : x === 0 && y === 0 ? t("where it is") : away;
    return item(field, definition ?? expression, valueInWords(value), definition ? `${named(field)}, ${where}` : where);
  });
  const added = adds.map(({ key, value }) =>
    item(key, t("Adds to {name}", { name: named(key) }), rounded(value ?? 0), t("where it is")),
  );
  return (
    readings.length + added.length > 0 &&
    group(t("What it senses and leaves"), h("ul", { class: "forces" }, readings, added))
  );
}

/** @param {Explanation} boid */
function formulasOf({ definitions = [], totals = [], fields = [], forces }) {
  const counted = totals.map(({ expression, value, neighbor_count }, index) =>
    h(
      "li",
      {},
      dot(seriesColor(preferences.theme, forces.length + index)),
      h("strong", {}, t("{count} neighbors", { count: neighbor_count })),
      h("span", {}, valueInWords(value)),
      h("code", { class: "note" }, expression),
    ),
  );
  const others = definitions.filter(({ name }) => fields.every(({ definition }) => definition !== name));
  const defined = others.map(({ name, value, expression }) => valueItem(name, valueInWords(value), expression));
  return [
    counted.length > 0 && group(t("Totals over neighbors"), h("ul", { class: "forces" }, counted)),
    defined.length > 0 && group(t("Definitions"), h("ul", { class: "forces" }, defined)),
  ];
}

/** @param {Explanation} boid */
function lifeOf({ traits = {}, age, hunger, expressions = [], vx, vy }) {
  const items = [
    valueItem(t("Speed"), rounded(Math.hypot(vx, vy))),
    hunger != null && valueItem(t("Energy"), Math.abs(hunger) < 100 ? rounded(hunger) : count(hunger)),
    age != null && valueItem(t("Age"), t("{count} ticks", { count: age })),
    Object.entries(traits).map(([name, value]) => valueItem(titled(name), rounded(value))),
    expressions.map((it) =>
      valueItem(
        expressionNames()[it.key] ?? titled(pathInWords(it.key)),
        inWords(it),
        Number.isNaN(Number(it.expression)) ? it.expression : "",
      ),
    ),
  ];
  return group(t("Its life"), h("ul", { class: "forces" }, items));
}

/** @type {(boid: Explanation, follower: Follower) => View[]} */
function details(boid, { stage }) {
  // The answer comes first, since a phone shows little more than one card.
  const cards = ruleCards(boid, true);
  const place = boid.conditions.findIndex(({ rule }) => rule === boid.rule);
  const others = cards.filter((_, nth) => nth !== place);
  return [
    h("p", { class: "reason" }, reasonOf(boid, stage.room.status.scenario)),
    place >= 0 && ruleList([cards[place]]),
    fieldsOf(boid, stage.room.status.scenario),
    variablesOf(boid, stage.room.status.scenario),
    boid.forces.length > 0 && group(t("Forces"), h("ul", { class: "forces" }, boid.forces.map(forceItem))),
    ...formulasOf(boid),
    lifeOf(boid),
    neighborsOf(boid),
    others.length > 0 && group(isSteered(boid) ? t("The rules that it skips") : t("Its other rules"), ruleList(others)),
    boid.last_rule && note(t("It last followed {rule}.", { rule: ruleName(boid.last_rule) })),
  ];
}

/** @param {Follower} follower */
export function inspector(follower) {
  const { id, boid, goneId, stage } = follower;
  const { room, camera } = stage;
  const isLit = id !== null && room.status.spotlight === id;
  const light = () => attempt(room.command({ type: "spotlight", id: isLit ? null : id }));
  const title =
    id === null
      ? t("Boid {id} is gone: it was caught or removed, or it died.", { id: goneId ?? "" })
      : t("Boid {id}", { id });
  return h(
    "div",
    { class: "section inspector" },
    h(
      "div",
      { class: "heading" },
      h(
        "div",
        { class: "grow" },
        h("h2", { "aria-live": "polite" }, title),
        boid && h("small", {}, named(boid.species)),
      ),
      room.isHost &&
        !backend.isLocal &&
        id !== null &&
        button(t("Spotlight"), light, {
          icon: "spotlight",
          title: t("Mark this boid on every screen"),
          "aria-pressed": isLit,
        }),
      iconButton("next", t("Follow the next boid"), () => follower.followNext(camera), { "data-repeats": true }),
      iconButton("close", t("Let go"), () => follower.follow(null)),
    ),
    boid && h("div", { class: "section" }, details(boid, follower)),
  );
}
