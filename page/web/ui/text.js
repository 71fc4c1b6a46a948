// Every text of the page, in the reader's language. `languages/` has a catalog for each, and docs/page.md its format.

import { Refusal } from "../net/api.js";
import { backend, meta } from "../net/backend.js";
import { recall, remember } from "../net/storage.js";

/** @import { Coded } from "../net/types.js" */

/**
 * @typedef {string | Record<string, string>} Entry A template, or one for each plural form. Its `by` names the argument
 *   that chooses the form, which is `count` otherwise.
 * @typedef {{ credit: string, page: Record<string, Entry>, served: Record<string, string>, messages: Record<string, Entry> }} Catalog
 */

/** The tags of the languages that the server has a catalog for. */
export const LANGUAGES = meta("languages").split(" ");

const wishes = [new URLSearchParams(location.search).get("lang"), recall("language"), ...navigator.languages];
/** @type {(wish: string | null) => string | undefined} */
const catalogFor = (wish) =>
  LANGUAGES.find((tag) => tag === wish) ?? LANGUAGES.find((tag) => tag === wish?.split("-")[0]);
export const LANGUAGE = wishes.map(catalogFor).find(Boolean) ?? "en";
/** The browser's own variant of the language, such as `es-MX`, which decides how numbers and dates are written. */
export const LOCALE =
  navigator.languages.find((tag) => tag.startsWith(`${LANGUAGE}-`) && !tag.includes("@")) ?? LANGUAGE;

const plurals = new Intl.PluralRules(LOCALE);
const numbers = new Intl.NumberFormat(LOCALE, { maximumSignificantDigits: 15 });

/** @type {Catalog} */
let catalog = { credit: "", page: {}, served: {}, messages: {} };
let isLoaded = false;

export async function loadCatalog() {
  if (isLoaded) return;
  try {
    catalog = await (await backend.fetch(`languages/${LANGUAGE}.json`)).json();
  } catch {
    throw Refusal.offline();
  }
  isLoaded = true;
  document.documentElement.lang = LANGUAGE;
}

/** Who made the translation. */
export const credit = () => catalog.credit;

/** @param {string} tag */
export function switchLanguage(tag) {
  remember("language", tag);
  const address = new URL(location.href);
  address.searchParams.delete("lang");
  history.replaceState(history.state, "", address);
  location.reload();
}

/** @type {<T>(table: Record<string, T>, key: string) => T | undefined} */
const own = (table, key) => Object.getOwnPropertyDescriptor(table, key)?.value;

/** @type {(entry: Entry, args: Record<string, unknown>) => string} */
function filled(entry, args) {
  const form = (/** @type {Record<string, string>} */ forms) =>
    forms[plurals.select(Number(args[forms.by ?? "count"]))];
  const template = typeof entry === "string" ? entry : (form(entry) ?? entry.other);
  return template.replace(/\{(\w+)\}/g, (hole, name) => {
    const value = args[name] ?? hole;
    return typeof value === "number" && name !== "id" ? numbers.format(value) : String(value);
  });
}

/**
 * A text of the page. The English is its key, and must stand here as a literal, where a test finds it.
 * @param {string} english
 * @param {Record<string, string | number>} args for its `{holes}`
 */
export const t = (english, args = {}) => filled(own(catalog.page, english) ?? english, args);

/**
 * A text that came from the server in English, such as a built-in slider's label. Any other stays as it is.
 * @param {string} english
 */
export const served = (english) => own(catalog.served, english) ?? english;

/**
 * A message that the server has sent as a code. It is undefined if the catalog lacks that, or a code in its arguments.
 * @param {Coded | null | undefined} message
 * @param {(text: string, name: string) => string} [shown] how an argument that is text is shown
 * @returns {string | undefined}
 */
export function worded(message, shown = (text) => text) {
  if (!message) return undefined;
  const entry = message.code === "" ? "" : own(catalog.messages, message.code);
  let isWhole = entry !== undefined;
  /** @type {(value: any, name: string) => unknown} */
  const argument = (value, name) => {
    if (Array.isArray(value)) return value.map((item) => argument(item, name)).join(", ");
    if (typeof value !== "object" || value === null) return typeof value === "string" ? shown(value, name) : value;
    const inner = worded(value, shown);
    isWhole &&= inner !== undefined;
    return inner;
  };
  const args = Object.entries(message.args ?? {}).map(([name, value]) => [name, argument(value, name)]);
  return isWhole ? filled(entry ?? "", Object.fromEntries(args)).trimEnd() : undefined;
}
