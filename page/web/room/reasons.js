// Why a boid steers as it does, as a sentence of its own.

import { t } from "../ui/text.js";
import { capitalized, exact, listed, named, rounded } from "../ui/words.js";

/** @import { Explanation, FieldValue, Reading, Scenario } from "../net/types.js" */

/** @type {Record<string, string>} */
const OPPOSITES = { "<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==" };

/**
 * Whether it skips its rules for a goal.
 * @param {Explanation} boid
 */
export const isSteered = ({ rule, forces }) => rule === null && forces.some(({ target }) => target?.kind === "goal");

/**
 * The name of a rule. One that a player wrote has only its place.
 * @param {string} rule
 */
export const ruleName = (rule) => (/^\d+$/.test(rule) ? t("rule {number}", { number: rule }) : named(rule));

/**
 * What a reading has found to be so.
 * @param {Reading} reading
 * @param {FieldValue[]} [fields] those that the boid reads
 */
export function fact({ sensor, holds, comparison, bound: number, bound_state }, fields = []) {
  const [, kind = sensor, subject = ""] = /^(\w+)\(\s*([^\s,()]+)[^()]*\)$/.exec(sensor) ?? [];
  const name = named(subject);
  const yesOrNo = new Map([
    ["sees", [t("I see the {name}", { name }), t("I do not see the {name}", { name })]],
    ["resting", [t("I am resting"), t("I am not resting")]],
    ["on_grass", [t("I am on grass"), t("I am not on grass")]],
    ["collision_ahead", [t("I am about to hit another"), t("nobody is in my way")]],
    ["obstacle_ahead", [t("an obstacle is in my way"), t("no obstacle is in my way")]],
  ]).get(kind);
  if (!comparison || number == null) {
    return (yesOrNo ?? [t("{sensor} is true", { sensor }), t("{sensor} is false", { sensor })])[holds ? 0 : 1];
  }
  const sign = holds ? comparison : OPPOSITES[comparison];
  // A number that takes more than five digits was worked out, and not written.
  const short = Number(number.toPrecision(6));
  const bound = bound_state ? named(bound_state) : (short === Number(number.toPrecision(5)) ? exact : rounded)(short);
  if (kind === "distance" && sign === "<") return t("I am closer than {bound} to the {name}", { name, bound });
  const amount =
    {
      "<": t("under {bound}", { bound }),
      "<=": t("at most {bound}", { bound }),
      ">": t("over {bound}", { bound }),
      ">=": t("at least {bound}", { bound }),
      "==": bound_state ? bound : t("exactly {bound}", { bound }),
    }[sign] ?? t("not {bound}", { bound });
  if (kind === "distance") return t("my distance to the {name} is {amount}", { name, amount });
  if (kind === "neighbors") return t("the number of {name} near me is {amount}", { name: name || t("boids"), amount });
  if (fields.some(({ field }) => field === sensor))
    return t("the {name} here is {amount}", { name: named(sensor), amount });
  const isOwn = /^[\p{L}_]+$/u.test(sensor) && sensor !== "tick";
  if (isOwn) return t("my {name} is {amount}", { name: named(sensor === "hunger" ? "energy" : sensor), amount });
  return t("{sensor} is {amount}", { sensor, amount });
}

/**
 * A value of one of a boid's variables, as a number or as the name of a state.
 * @type {(scenario: Scenario, boid: Explanation, variable: string, value: number) => string}
 */
export function variableInWords({ species }, boid, variable, value) {
  const state = species[boid.species]?.variables?.[variable]?.states?.[value];
  return state ? named(state) : rounded(value);
}

/** @type {(kind: string, name: string) => string} */
export function action(kind, name) {
  const actions = {
    flee: t("flee from the {name}", { name }),
    pursue: t("chase the {name}", { name }),
    seek: t("head for the {name}", { name }),
    separation: t("keep my distance"),
    alignment: t("go the way of my neighbors"),
    cohesion: t("stay with my neighbors"),
    wander: t("wander"),
    avoid_collision: t("swerve"),
    avoid_obstacles: t("steer clear of obstacles"),
    stay_inside: t("keep off the edge"),
    drift: t("drift"),
    force: t("follow my formula for {name}", { name }),
  };
  return new Map(Object.entries({ ...actions, evade: actions.flee, arrive: actions.seek })).get(kind) ?? named(kind);
}

/**
 * What it senses and so does. Of the behaviors that pull, this names two: those with a target first, and then the
 * strongest. What its rule sets and adds comes before those.
 * @param {Explanation} boid
 * @param {Scenario} scenario
 */
export function reasonOf(boid, scenario) {
  if (boid.private) return t("I follow my player’s own rules, and those are private.");
  if (isSteered(boid)) return t("A player flies me, so I skip my rules.");
  const rule = boid.conditions.find(({ rule }) => rule === boid.rule);
  if (!rule) return t("None of my rules holds, so I coast.");
  const strongest = [...boid.forces].sort((a, b) => Math.hypot(...b.force) - Math.hypot(...a.force));
  const pulling = strongest.filter(({ force }, nth) => nth === 0 || Math.hypot(...force) > 0);
  const targetOf = (/** @type {string} */ behavior) =>
    scenario.species[boid.species]?.behaviors[behavior]?.target ?? "";
  pulling.sort((a, b) => Number(!targetOf(a.behavior)) - Number(!targetOf(b.behavior)));
  const all = pulling.map(({ behavior, kind }) =>
    action(kind, named(kind === "force" ? behavior : targetOf(behavior))),
  );
  const changes = (boid.next_variables ?? [])
    .filter((next) => next.rule)
    .map(({ name, value }) =>
      t("set my {name} to {value}", { name: named(name), value: variableInWords(scenario, boid, name, value) }),
    );
  const adds = (boid.adds ?? []).map(({ key, value }) =>
    (value ?? 0) < 0 ? t("take some {name}", { name: named(key) }) : t("leave some {name}", { name: named(key) }),
  );
  const actions = listed([...new Set([...changes, ...adds, ...all])].slice(0, 2)) || t("coast");
  const facts = listed(
    rule.sensors.filter(({ holds, negated }) => holds !== negated).map((reading) => fact(reading, boid.fields)),
  );
  if (facts) return capitalized(t("{facts}, so I {actions}.", { facts, actions }));
  return rule === boid.conditions[0]
    ? t("I {actions}.", { actions })
    : t("No earlier rule holds, so I {actions}.", { actions });
}
