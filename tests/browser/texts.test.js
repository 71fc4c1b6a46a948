// The catalogs hold every text that the page can show, and no other. `FLOCKD_WRITE=1` makes this test bring the English
// one up to date.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import test from "node:test";
import { startServer } from "./rig/server.js";
import { asEntry, messageCodes, pageTexts, servedTexts } from "./rig/texts.js";

const FOLDER = new URL("../../page/web/languages/", import.meta.url);
const catalogOf = (file) => JSON.parse(readFileSync(new URL(file, FOLDER), "utf8"));

const NEVER_SHOWN = readFileSync(new URL("never-shown.txt", import.meta.url), "utf8").match(/^\w+$/gm);

const holesOf = (text) => [...new Set(text.match(/\{\w*\}/g))].sort();
const formsOf = (entry) =>
  typeof entry === "string" ? [entry] : Object.entries(entry).flatMap(([form, text]) => (form === "by" ? [] : text));

test("no text of the page goes around the catalog", () => {
  const { texts, loose } = pageTexts();
  assert.ok(texts.has("Ask why"));
  assert.deepEqual(loose, []);
});

test("each catalog has every text and no stray one, with the right holes and plural forms", async (t) => {
  const { api } = await startServer(t, "worksheet");
  const codes = messageCodes();
  assert.deepEqual(
    NEVER_SHOWN.filter((code) => !codes.has(code)),
    [],
  );
  const wanted = {
    page: [...pageTexts().texts],
    served: [...(await servedTexts(api))],
    messages: [...codes.keys()].filter((code) => !NEVER_SHOWN.includes(code)),
  };
  if (process.env.FLOCKD_WRITE) {
    const english = catalogOf("en.json");
    for (const [part, keys] of Object.entries(wanted)) {
      const known = new Map(Object.entries(english[part]));
      const first = (key) => (part === "messages" ? asEntry(codes.get(key).english) : key);
      english[part] = Object.fromEntries(keys.map((key) => [key, known.get(key) ?? first(key)]));
    }
    writeFileSync(new URL("en.json", FOLDER), `${JSON.stringify(english, null, 2)}\n`);
  }

  const files = readdirSync(FOLDER);
  assert.ok(files.includes("en.json") && files.includes("es.json"));
  const faults = [];
  for (const file of files) {
    const catalog = catalogOf(file);
    const categories = new Intl.PluralRules(file.replace(".json", "")).resolvedOptions().pluralCategories;
    for (const [part, keys] of Object.entries(wanted)) {
      const fault = (key, what) => faults.push(`${file}, ${part}: "${key}" ${what}`);
      const entries = new Map(Object.entries(catalog[part]));
      for (const key of keys) if (!entries.get(key)) fault(key, "is missing");
      for (const [key, entry] of entries) {
        if (!keys.includes(key)) {
          fault(key, "is stray");
          continue;
        }
        const used = holesOf(formsOf(entry).join(" "));
        // A message may leave out what only a script needs.
        const allowed = part === "messages" ? [...codes.get(key).args.map((name) => `{${name}}`), "{}"] : holesOf(key);
        if (used.some((hole) => !allowed.includes(hole))) fault(key, "has a wrong hole");
        if (part !== "messages" && allowed.some((hole) => !used.includes(hole))) fault(key, "lacks a hole");
        const forms = typeof entry === "string" ? ["other"] : Object.keys(entry);
        if (!forms.includes("other") || forms.some((form) => ![...categories, "by"].includes(form)))
          fault(key, "has wrong plural forms");
      }
    }
  }
  assert.deepEqual(faults, []);
  assert.match(catalogOf("es.json").credit, /modelo/);
});
