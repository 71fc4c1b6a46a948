// A player's work on their rules: the draft, what the server says of it, and their earlier tries. The browser keeps it.

import { Throttle } from "../net/pacing.js";
import { recall, remember } from "../net/storage.js";
import { choicesOf, designOf } from "../play/design.js";
import { BODY_TRAITS, rulesOf } from "../room/scenario.js";
import { redraw } from "../ui/view.js";
import { fromCode, toCode } from "./code.js";

/** @import { Room } from "../net/room.js" */
/** @import { Entry, EntryReview, Fault, PlayerRule } from "../net/types.js" */

/**
 * What is stored. A field may be added, but never renamed.
 * @typedef {{ rules: PlayerRule[], species?: string | null, text?: string }} Draft It has `text` while it is edited as code.
 * @typedef {Draft & { number: number, score?: number }} Try
 */

/** The oldest of more is forgotten, unless it has the best score. */
const MOST_TRIES = 50;
/** Milliseconds from one check to the next. */
const CHECK_MS = 300;

/** @type {(one: PlayerRule[] | undefined, other: PlayerRule[]) => boolean} */
export const areSame = (one, other) => Boolean(one) && toCode(sorted(one ?? [])) === toCode(sorted(other));

/**
 * The server lists what a rule sets by name.
 * @param {PlayerRule[]} rules
 */
const sorted = (rules) =>
  rules.map((rule) => ({ ...rule, set: Object.fromEntries(Object.entries(rule.set ?? {}).sort()) }));

/** @type {(key: string) => any} */
function stored(key) {
  try {
    return JSON.parse(recall(key) ?? "null");
  } catch {
    return null;
  }
}

export class Work {
  /** @type {Draft} */
  draft;
  /** Whether the browser has refused to keep it. */
  isUnkept = false;
  /** The server's last answer, and the rules that it is about. @type {{ of: PlayerRule[], errors: Fault[], warnings: Fault[] }} */
  #review = { of: [], errors: [], warnings: [] };
  #checks = new Throttle(
    () => this.check(),
    () => {},
    CHECK_MS,
  );
  #key;

  /**
   * @param {Room} room
   * @param {string} game what tells this game from others
   */
  constructor(room, game) {
    this.room = room;
    this.#key = `rules ${game}`;
    this.draft = stored(this.#key) ?? { rules: [] };
    if (!stored(this.#key)) this.draft = this.startingDraft(this.species);
    this.recheck();
  }

  get species() {
    const offered = this.room.status.scenario.play?.species ?? [];
    return offered.find((name) => name === this.draft.species) ?? offered[0];
  }

  /** @returns {Entry} */
  get entry() {
    const { species } = this;
    return { species, traits: designOf(choicesOf(this.room, species), ({ value }) => value), rules: this.draft.rules };
  }

  /** The oldest first. Another tab may have added to them. @returns {Try[]} */
  get tries() {
    return stored(`${this.#key} tries`) ?? [];
  }

  /** What is wrong with the draft as it now is, as far as that is known. */
  get review() {
    return this.#review.of === this.draft.rules ? this.#review : { errors: [], warnings: [] };
  }

  /** The line of the code that is no part of a rule, if there is one. */
  get syntaxMistake() {
    return this.draft.text === undefined ? undefined : fromCode(this.draft.text).mistake;
  }

  /**
   * The species' own rules, less what a player cannot write.
   * @type {(species: string) => Draft}
   */
  startingDraft(species) {
    const rules = rulesOf(this.room.status.scenario.species[species]).map(({ when, do: behaviors, set = {} }) => {
      const open = Object.entries(set).filter(([name]) => BODY_TRAITS.every((key) => key !== name));
      return { when, do: behaviors, set: Object.fromEntries(open) };
    });
    return { species, rules };
  }

  /** @param {Draft} draft */
  #write(draft) {
    this.draft = draft;
    this.isUnkept = !remember(this.#key, JSON.stringify(draft));
    this.recheck();
  }

  /** @param {PlayerRule[]} rules */
  setRules(rules) {
    this.#write({ species: this.species, rules });
  }

  /** @param {string} text */
  setText(text) {
    const { rules, mistake } = fromCode(text);
    this.#write({ species: this.species, rules: mistake ? this.draft.rules : rules, text });
  }

  /**
   * Puts other rules in the draft's place, and keeps the draft among the tries.
   * @param {Draft} other
   */
  replace({ species, rules, text }) {
    this.keep();
    this.#write({ species, rules, text: this.draft.text === undefined ? undefined : (text ?? toCode(rules)) });
  }

  /** Keeps the draft among the tries, unless it is there. Returns its number. */
  keep() {
    const { tries, draft, species } = this;
    const known = tries.find((it) => it.species === species && areSame(it.rules, draft.rules));
    const number = known?.number ?? (tries[tries.length - 1]?.number ?? 0) + 1;
    const kept = { ...known, ...draft, species, number };
    this.#writeTries(known ? tries.map((it) => (it === known ? kept : it)) : [...tries, kept]);
    return number;
  }

  /** @type {(number: number, score: number) => void} */
  noteScore(number, score) {
    this.#writeTries(this.tries.map((it) => (it.number === number ? { ...it, score } : it)));
  }

  /** @param {Try[]} tries */
  #writeTries(tries) {
    const best = Math.max(...tries.map(({ score }) => score ?? -Infinity));
    const spare = tries.length > MOST_TRIES ? (tries.find(({ score }) => score !== best) ?? tries[0]) : null;
    this.isUnkept = !remember(`${this.#key} tries`, JSON.stringify(tries.filter((it) => it !== spare)));
  }

  /** Has the draft checked soon. */
  recheck() {
    this.#checks.push(undefined);
  }

  /** @returns {Promise<boolean>} whether the draft can be tried and entered */
  async check() {
    const { entry } = this;
    /** @type {Pick<EntryReview, "errors" | "warnings">} */
    const review = await this.room.seat.request("POST", "entries/check", entry).catch((error) => {
      // Rules that are too many or too long are refused before they are reviewed.
      if (!error.faults?.length) throw error;
      return { errors: error.faults, warnings: [] };
    });
    if (entry.rules === this.draft.rules) this.#review = { ...review, of: entry.rules };
    redraw();
    return review.errors.length === 0 && !this.syntaxMistake;
  }
}
