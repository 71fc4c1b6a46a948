// The server's refusals in words for people. Its own are also written for scripts, with paths and routes in them.

import { asRefusal } from "../net/api.js";
import { pathInWords } from "./words.js";

/** @type {Record<string, string>} */
const BY_CODE = {
  bad_credentials: "The server no longer knows this page. Reload it.",
  busy: "The room is busy. Try again in a moment.",
  host_only: "Only the host can do that.",
  not_found: "That is no longer there.",
  not_saved: "The server cannot save just now, so it takes no changes.",
  stopped: "This room has stopped.",
};

/** Refusals of what was entered. They hold until it is changed, where any other may pass by itself. */
const MISTAKES = ["invalid", "guest_range", "conflict", "too_large"];

/** @param {unknown} error */
export const isMistake = (error) => MISTAKES.includes(asRefusal(error).code);

/**
 * A sentence of the server's, with quotation marks for its backticks and words for its paths.
 * @param {string} text
 */
export const plain = (text) =>
  text
    .replace(/\b(?:species|parameters|world)(?:\.[\p{L}\p{N}_-]+)+/gu, pathInWords)
    .replace(/`([^`]*)`/g, "“$1”")
    .replace(/^./, (first) => first.toUpperCase());

/** @param {unknown} error */
export function inWords(error) {
  const { code, faults, message } = asRefusal(error);
  // A message may begin with the field that it is about, which the page shows by where it puts the message.
  return BY_CODE[code] ?? plain(faults[0]?.message ?? message.replace(/^(?:[^\s:]+: )+/, ""));
}
