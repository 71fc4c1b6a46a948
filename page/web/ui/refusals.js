// The server's refusals in words for people. Its own are also written for scripts, with paths and routes in them.

import { asRefusal } from "../net/api.js";
import { t, worded } from "./text.js";
import { capitalized, pathInWords } from "./words.js";

/** @import { Coded, Fault } from "../net/types.js" */

/** @returns {Record<string, string>} */
const byKind = () => ({
  bad_credentials: t("The server no longer knows this page. Reload it."),
  busy: t("The room is busy. Try again in a moment."),
  gone: t("This room has been removed."),
  host_only: t("Only the host can do that."),
  not_found: t("That is no longer there."),
  not_saved: t("The server cannot save just now, so it takes no changes."),
  offline: t("The server cannot be reached just now."),
  stopped: t("This room has stopped."),
});

/** Refusals of what was entered. They hold until it is changed, where any other may pass by itself. */
const MISTAKES = ["invalid", "guest_range", "conflict", "too_large"];

/** @param {unknown} error */
export const isMistake = (error) => MISTAKES.includes(asRefusal(error).code);

/**
 * A message of the server's as a sentence, with words for its paths.
 * @param {Coded | null | undefined} reason
 * @param {string} english for a code that the catalog lacks
 */
export const plain = (reason, english) =>
  capitalized(
    (worded(reason) ?? english.replace(/^(?:[^\s:]+: )+/, "").replace(/`([^`]*)`/g, "“$1”")).replace(
      /\b(?:species|parameters|world)(?:\.[\p{L}\p{N}_-]+)+/gu,
      pathInWords,
    ),
  );

/** @param {unknown} error */
export function inWords(error) {
  const { code, faults, reason, message } = asRefusal(error);
  return byKind()[code] ?? (faults[0] ? plain(faults[0].reason, faults[0].message) : plain(reason, message));
}

/**
 * A mistake that is marked where it stands, so that its expression need not be quoted.
 * @param {unknown} error
 */
export function inShort(error) {
  const [first] = asRefusal(error).faults;
  return first ? faultInShort(first) : inWords(error);
}

/** @param {Fault} fault */
export function faultInShort({ reason, message }) {
  const inner = reason?.code === "in_expression" && worded(Object(reason.args).message);
  return inner ? capitalized(inner) : plain(reason, message);
}
