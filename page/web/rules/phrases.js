// The phrases that a rule is built from in menus, each with the expression or the behavior that it stands for.

import { action } from "../room/reasons.js";
import { BODY_TRAITS, targetsIn } from "../room/scenario.js";
import { t } from "../ui/text.js";
import { exact, listed, named } from "../ui/words.js";

/** @import { PlayerRule, Scenario } from "../net/types.js" */

/**
 * @typedef {{ code: string, words: string, usual?: number }} Test With a `usual` number, a number follows both.
 * @typedef {{ test: Test, number?: number }} Clause
 * @typedef {{ key: string, words: string, behavior?: string, variable?: string, value?: string }} Deed What a rule does.
 * @typedef {{ tests: Test[], deeds: Deed[] }} Phrases
 */

/** @type {(sensor: string, usual: number, under: string, over: string) => Test[]} */
const bounds = (sensor, usual, under, over) => [
  { code: `${sensor} <`, words: under, usual },
  { code: `${sensor} >`, words: over, usual },
];

/** @type {(sensor: string, yes: string, no: string) => Test[]} */
const either = (sensor, yes, no) => [
  { code: sensor, words: yes },
  { code: `not ${sensor}`, words: no },
];

/** @type {(scenario: Scenario, own: string) => Test[]} */
function testsOf(scenario, own) {
  const { feeding, catching, variables = {} } = scenario.species[own];
  const has = {
    food: scenario.food.length > 0,
    solids: scenario.obstacles.length > 0 || Boolean(scenario.walls?.length),
  };
  const others = targetsIn(scenario, true).filter((name) => name !== own && (name !== "food" || has.food));
  /** @type {(name: string) => Test[]} */
  const ofNumber = (sensor) => {
    const name = named(sensor);
    return bounds(sensor, 1, t("{name} is under", { name }), t("{name} is over", { name }));
  };
  /** @type {(target: string) => Test[]} */
  const ofTarget = (target) => {
    const name = named(target);
    const [closer, farther] = [
      t("I am closer to the {name} than", { name }),
      t("I am farther from the {name} than", { name }),
    ];
    return [
      ...bounds(`distance(${target})`, 120, closer, farther),
      ...either(`sees(${target})`, t("I see the {name}", { name }), t("I do not see the {name}", { name })),
    ];
  };
  const ofVariables = Object.entries(variables).flatMap(([variable, { states }]) =>
    states?.length
      ? states.map((state) => ({
          code: `${variable} == ${state}`,
          words: t("my {name} is {amount}", { name: named(variable), amount: named(state) }),
        }))
      : ofNumber(variable),
  );
  return [
    others.flatMap(ofTarget),
    feeding ? bounds("energy", Math.round(feeding.full / 2), t("my energy is under"), t("my energy is over")) : [],
    catching?.rest ? either("resting", t("I am resting"), t("I am not resting")) : [],
    Object.keys({ ...scenario.definitions, ...scenario.fields }).flatMap(ofNumber),
    ofVariables,
    bounds("neighbors", 3, t("I see fewer of my kind than"), t("I see more of my kind than")),
    either("collision_ahead", t("I am about to hit another"), t("nobody is in my way")),
    has.solids ? either("obstacle_ahead", t("an obstacle is in my way"), t("no obstacle is in my way")) : [],
    scenario.grass ? either("on_grass", t("I am on grass"), t("I am not on grass")) : [],
  ].flat();
}

/** @type {(variable: string, value: string, words: string) => Deed} */
const setting = (variable, value, words) => ({ key: `${variable} = ${value}`, words, variable, value });

/** @type {(scenario: Scenario, own: string) => Deed[]} */
function deedsOf(scenario, own) {
  const { behaviors, variables = {} } = scenario.species[own];
  const said = Object.entries(behaviors).map(([behavior, { kind, target = "" }]) => ({
    key: behavior,
    words: kind === "force" ? named(behavior) : action(kind, named(target)),
    behavior,
  }));
  const isUnique = (/** @type {Deed} */ deed) => said.filter(({ words }) => words === deed.words).length === 1;
  const open = Object.entries(variables).filter(([name]) => BODY_TRAITS.every((key) => key !== name));
  const sets = open.flatMap(([variable, { states }]) => {
    const name = named(variable);
    const to = (/** @type {string} */ value) =>
      setting(variable, value, t("set my {name} to {value}", { name, value: named(value) }));
    return states?.length
      ? states.map(to)
      : [to("0"), setting(variable, `${variable} + 1`, t("add 1 to my {name}", { name }))];
  });
  return [
    ...said.map((deed) => (isUnique(deed) ? deed : { ...deed, words: `${deed.words} (${named(deed.behavior)})` })),
    ...sets,
  ];
}

/** @type {(scenario: Scenario, species: string) => Phrases} */
export const phrasesOf = (scenario, species) => ({
  tests: testsOf(scenario, species),
  deeds: deedsOf(scenario, species),
});

/**
 * The clauses that a condition joins with `and`. Null if the menus cannot say it.
 * @type {(when: PlayerRule["when"], phrases: Phrases) => Clause[] | null}
 */
export function clausesOf(when, { tests }) {
  const bare = (/** @type {string} */ code) =>
    code
      .replace(/\s*([^\p{L}\p{N}_\s-])\s*/gu, "$1")
      .replace(/\s+/g, " ")
      .trim();
  const clauses = (when?.split(/\s+and\s+/) ?? []).map((part) => {
    const [, code = part, number] = /^(.*[<>])\s*(-?\d+(?:\.\d+)?)\s*$/.exec(part) ?? [];
    const test = tests.find((known) => bare(known.code) === bare(code) && (known.usual === undefined) === !number);
    return test && { test, number: number ? Number(number) : undefined };
  });
  return clauses.every((clause) => clause !== undefined) ? /** @type {Clause[]} */ (clauses) : null;
}

/** @param {Clause[]} clauses */
export const conditionOf = (clauses) =>
  clauses.map(({ test, number }) => (number === undefined ? test.code : `${test.code} ${number}`)).join(" and ") ||
  undefined;

/**
 * All that a rule does. What the menus lack is given as it is written.
 * @type {(rule: PlayerRule, phrases: Phrases) => Deed[]}
 */
export function deedsIn({ do: behaviors, set = {} }, { deeds }) {
  const written = [
    ...behaviors.map((behavior) => ({ key: behavior, words: behavior, behavior })),
    ...Object.entries(set).map(([variable, value]) => setting(variable, String(value), `${variable} = ${value}`)),
  ];
  return written.map((deed) => deeds.find(({ key }) => key === deed.key) ?? deed);
}

/**
 * A rule as the two halves of a sentence.
 * @type {(rule: PlayerRule, isFirst: boolean, phrases: Phrases) => string[]}
 */
export function sentenceOf(rule, isFirst, phrases) {
  const clauses = clausesOf(rule.when, phrases)?.map(({ test, number }) =>
    number === undefined ? test.words : `${test.words} ${exact(number)}`,
  );
  const always = isFirst ? t("Always:") : t("Otherwise:");
  return [
    clauses?.length === 0
      ? always
      : t("When {condition}:", { condition: clauses ? listed(clauses) : (rule.when ?? "") }),
    listed(deedsIn(rule, phrases).map(({ words }) => words)) || t("coast"),
  ];
}
