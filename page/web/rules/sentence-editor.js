// Building rules as sentences from menus, and putting them in order.

import { icon } from "../ui/icons.js";
import { faultInShort } from "../ui/refusals.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { button, iconButton, numberBox, select } from "../ui/widgets.js";
import { tallyLine, unruled } from "./listing.js";
import { clausesOf, conditionOf, deedsIn, phrasesOf } from "./phrases.js";
import { areSame } from "./work.js";

/** @import { Fault, PlayerEntry, PlayerRule } from "../net/types.js" */
/** @import { Children, View } from "../ui/view.js" */
/** @import { Clause, Deed, Phrases } from "./phrases.js" */
/** @import { Work } from "./work.js" */

/** @typedef {{ rule: PlayerRule, number: number, phrases: Phrases, change: (rule: PlayerRule) => void }} Card */

/** @type {(faults: Fault[], index: number) => Fault[]} */
const ofRule = (faults, index) => faults.filter(({ path }) => `${path}.`.startsWith(`rules.${index}.`));

/**
 * A menu whose choice takes as many lines as it needs. The browser's own lies unseen over it, and opens on a tap.
 * @type {typeof select}
 */
const menu = (choices, value, changed, { class: kind, ...props } = {}) =>
  h(
    "div",
    { class: kind ? `menu ${kind}` : "menu" },
    select(choices, value, changed, props),
    h("span", { "aria-hidden": true }, h("span", {}, choices.find(([key]) => key === value)?.[1]), icon("down")),
  );

/** @type {(card: Card) => Children} */
function condition({ rule, number, phrases, change }) {
  const clauses = clausesOf(rule.when, phrases);
  const write = (/** @type {Clause[]} */ next) => change({ ...rule, when: conditionOf(next) });
  /** @type {[string, string][]} */
  const choices = phrases.tests.map(({ code, words }) => [code, words]);
  /** @type {(code: string, was?: Clause) => Clause[]} */
  const clauseFor = (code, was) =>
    phrases.tests
      .filter((test) => test.code === code)
      .map((test) => ({
        test,
        number: test.usual !== undefined && was?.test.usual === test.usual ? was.number : test.usual,
      }));
  const label = { "aria-label": t("When rule {number} holds", { number }) };
  const line = (/** @type {string} */ word, /** @type {Children[]} */ ...controls) =>
    h("div", { class: "clause" }, h("span", { class: "word" }, word), controls);
  if (!clauses) {
    const own = [["written", rule.when ?? ""], ["", t("always")], ...choices];
    return line(
      t("When"),
      menu(/** @type {[string, string][]} */ (own), "written", (code) => write(clauseFor(code)), label),
    );
  }
  if (clauses.length === 0) {
    const always = number === 1 ? t("always") : t("no rule above holds");
    return line(
      t("When"),
      menu([["", always], ...choices], "", (code) => write(clauseFor(code)), label),
    );
  }
  return clauses.map((clause, nth) => {
    const put = (/** @type {Clause[]} */ others) => write(clauses.flatMap((it) => (it === clause ? others : it)));
    const none = clauses.length > 1 ? t("(remove this part)") : number === 1 ? t("always") : t("no rule above holds");
    return line(
      nth === 0 ? t("When") : t("and"),
      menu([["", none], ...choices], clause.test.code, (code) => put(clauseFor(code, clause)), label),
      clause.number !== undefined &&
        numberBox(clause.number, (to) => put([{ ...clause, number: to }]), { "aria-label": clause.test.words }),
    );
  });
}

/** @type {(card: Card) => View} */
function deeds({ rule, number, phrases, change }) {
  const done = deedsIn(rule, phrases);
  const write = (/** @type {Deed[]} */ all) =>
    change({
      when: rule.when,
      do: all.flatMap(({ behavior }) => behavior ?? []),
      set: Object.fromEntries(all.flatMap(({ variable, value }) => (variable && value ? [[variable, value]] : []))),
    });
  const others = phrases.deeds.filter(({ key }) => done.every((deed) => deed.key !== key));
  // The menu springs back, since what it shows is no value.
  const add = (/** @type {string} */ key) => {
    write([...done, ...others.filter((deed) => deed.key === key)]);
    return false;
  };
  const pill = (/** @type {Deed} */ deed) =>
    h(
      "button",
      {
        ...{ key: deed.key, type: "button", class: "deed", onclick: () => write(done.filter((it) => it !== deed)) },
        "aria-label": t("Take out “{deed}”", { deed: deed.words }),
      },
      h("span", {}, deed.words),
      icon("close"),
    );
  /** @type {[string, string][]} */
  const choices = [
    ["", done.length > 0 ? t("and…") : t("choose what to do…")],
    ...others.map(({ key, words }) => /** @type {[string, string]} */ ([key, words])),
  ];
  return h(
    "div",
    { class: "clause" },
    h("span", { class: "word" }, t("then")),
    h(
      "div",
      { class: "deeds" },
      done.map(pill),
      others.length > 0 &&
        menu(choices, "", add, {
          class: done.length > 0 && "more",
          "aria-label": t("What rule {number} does", { number }),
        }),
    ),
  );
}

/**
 * @param {Work} work
 * @param {PlayerEntry | undefined} tried the rules whose tallies are shown beside those that are still the same
 */
export function sentenceEditor(work, tried) {
  const { rules } = work.draft;
  const { errors, warnings } = work.review;
  const phrases = phrasesOf(work.room.status.scenario, work.species);
  const isAsTried = areSame(tried?.rules, rules);
  /** @type {(rule: PlayerRule, index: number) => View} */
  const item = (rule, index) => {
    const number = index + 1;
    const change = (/** @type {PlayerRule} */ next) =>
      work.setRules(rules.map((it, nth) => (nth === index ? next : it)));
    const card = { rule, number, phrases, change };
    const swap = (/** @type {number} */ other) =>
      rules[other] && work.setRules(rules.map((it, nth) => (nth === index ? rules[other] : nth === other ? rule : it)));
    const clauses = clausesOf(rule.when, phrases) ?? [];
    const unused = phrases.tests.find((test) =>
      clauses.every((it) => it.test.code.split(" ")[0] !== test.code.split(" ")[0]),
    );
    const remove = () => {
      work.keep();
      work.setRules(rules.filter((_, nth) => nth !== index));
    };
    const [mistakes, doubts] = [ofRule(errors, index), ofRule(warnings, index)];
    const place = isAsTried ? index : (tried?.rules ?? []).findIndex((it) => areSame([it], [rule]));
    return h(
      "li",
      { class: ["own-rule", mistakes.length > 0 && "mistaken", doubts.length > 0 && "idle"].filter(Boolean).join(" ") },
      h("span", { class: "number" }, String(number)),
      h("div", { class: "clauses" }, condition(card), deeds(card)),
      h(
        "div",
        { role: "status" },
        mistakes.map((it) => h("p", { class: "fault" }, faultInShort(it))),
        doubts.map((it) => h("p", { class: "doubt" }, faultInShort(it))),
      ),
      h("div", { class: !isAsTried && "earlier" }, tallyLine(tried?.tallies, place)),
      h(
        "div",
        { class: "rule-tools" },
        clauses.length > 0 &&
          unused &&
          button(
            t("and when…"),
            () => change({ ...rule, when: conditionOf([...clauses, { test: unused, number: unused.usual }]) }),
            { icon: "plus", class: "button plain" },
          ),
        iconButton("up", t("Move rule {number} up", { number }), () => swap(index - 1), {
          "aria-disabled": index === 0,
        }),
        iconButton("down", t("Move rule {number} down", { number }), () => swap(index + 1), {
          "aria-disabled": number === rules.length,
        }),
        iconButton("erase", t("Remove rule {number}", { number }), remove),
      ),
    );
  };
  const add = () => {
    // After a rule that always holds, it would never be reached.
    const always = rules.findIndex(({ when }) => when == null);
    const at = always < 0 ? rules.length : always;
    const test = phrases.tests.find(({ code }) => rules.every(({ when }) => !when?.includes(code))) ?? phrases.tests[0];
    work.setRules([
      ...rules.slice(0, at),
      { when: conditionOf([{ test, number: test.usual }]), do: [] },
      ...rules.slice(at),
    ]);
  };
  return [
    h("ol", { class: "own-rules editable" }, rules.map(item), isAsTried && unruled(tried?.tallies)),
    button(t("Add a rule"), add, { icon: "plus" }),
    errors
      .filter(({ path }) => !/^rules\.\d/.test(path))
      .map((it) => h("p", { class: "fault", role: "alert" }, faultInShort(it))),
  ];
}
