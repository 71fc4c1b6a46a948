// Rules to be read and not changed, with what happened under each.

import { t } from "../ui/text.js";
import { component, h } from "../ui/view.js";
import { dot, note } from "../ui/widgets.js";
import { percent } from "../ui/words.js";
import { toCode } from "./code.js";
import { phrasesOf, sentenceOf } from "./phrases.js";

/** @import { Room } from "../net/room.js" */
/** @import { PlayerEntry, PlayerRule, RuleTally, Scenario } from "../net/types.js" */
/** @import { Life, View } from "../ui/view.js" */

/**
 * How often the rule at an index fired, and who was caught under it. The index after the last rule stands for none.
 * @type {(tallies: RuleTally[] | undefined, index: number) => View}
 */
export function tallyLine(tallies = [], index) {
  const all = tallies.reduce((sum, { fired }) => sum + fired, 0);
  if (all === 0 || !tallies[index]) return null;
  const { fired, caught, catches } = tallies[index];
  const share = fired / all;
  const often =
    fired === 0
      ? t("Never fired")
      : share < 0.01
        ? t("Under 1% of the time")
        : t("{share} of the time", { share: percent(share) });
  return h(
    "p",
    { class: "rule-tally", style: { "--share": share } },
    h("span", {}, often),
    caught > 0 && h("strong", { class: "lost" }, t("caught {count} times", { count: caught })),
    catches > 0 && h("strong", {}, t("made {count} catches", { count: catches })),
  );
}

/**
 * The ticks in which no rule held, if there were any.
 * @param {RuleTally[]} [tallies]
 */
export const unruled = (tallies = []) =>
  tallies[tallies.length - 1]?.fired > 0 &&
  h(
    "li",
    { key: "none", class: "own-rule none" },
    note(t("No rule held, so I coasted.")),
    tallyLine(tallies, tallies.length - 1),
  );

/** @type {(scenario: Scenario, species: string, rules: PlayerRule[], tallies?: RuleTally[]) => View} */
export function sentences(scenario, species, rules, tallies) {
  const phrases = phrasesOf(scenario, species);
  const item = (/** @type {PlayerRule} */ rule, /** @type {number} */ index) => {
    const [condition, deeds] = sentenceOf(rule, index === 0, phrases);
    return h(
      "li",
      { class: "own-rule" },
      h("span", { class: "number" }, String(index + 1)),
      h("p", {}, `${condition} `, h("strong", {}, deeds)),
      tallyLine(tallies, index),
    );
  };
  return h("ol", { class: "own-rules" }, rules.map(item), unruled(tallies));
}

/** @param {PlayerRule[]} rules */
export function codeListing(rules) {
  const lines = toCode(rules)
    .match(/.*\n/g)
    ?.map((line) => h("span", {}, line));
  return lines && h("pre", { class: "rule-code", tabindex: 0, translate: "no" }, lines);
}

/**
 * A player's entry, in sentences and as code.
 * @type {(scenario: Scenario, entry: PlayerEntry) => View}
 */
export const entryListing = (scenario, { species, rules, tallies }) =>
  rules && scenario.species[species]
    ? h("div", { class: "entry-listing" }, sentences(scenario, species, rules, tallies), codeListing(rules))
    : note(t("This player steers, and has no rules."));

/**
 * The entries that this viewer may read, for as long as a component is on show.
 * @type {(life: Life, room: Room, milliseconds: number) => { value?: PlayerEntry[], refresh: () => void }}
 */
export const pollEntries = (life, room, milliseconds) =>
  life.poll(milliseconds, async () => (await room.request("GET", "entries")).entries);

/** The entry that the host shows the class. */
export const shownEntry = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  const entries = pollEntries(life, room, 1000);
  return () => {
    const entry = entries.value?.find(({ id }) => id === room.status.policy.shown_entry);
    return h(
      "div",
      { class: "shown-entry", style: { "--rules": Math.max(entry?.rules?.length ?? 0, 5) } },
      entry && [
        h("h2", {}, dot(entry.color), t("The rules of {name}", { name: entry.name })),
        entryListing(room.status.scenario, entry),
      ],
      entries.value && !entry && note(t("That player has left the game.")),
    );
  };
});
