// Every text that the page can show, gathered from where it is written.

import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";

const ROOT = new URL("../../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), "utf8");

/** Capitalized words that are no text: the names of keys, of headers and of what is dragged. */
const TECHNICAL = /^(Escape|Enter|Tab|Shift|Arrow\w+|Content-\w+|Ctrl \+ .|Path2D|Files|Authorization|Bearer )$/;
/** From which argument on these take texts. */
const TAKE_TEXTS = { h: 2, button: 0, iconButton: 1, note: 0, pill: 0, group: 0, fold: 0, labeled: 0, toast: 0 };

/** Whether a literal outside `t` looks like words for people. */
function isProse(node) {
  const text = node.text ?? "";
  let [child, call] = [node, node.parent];
  while (ts.isConditionalExpression(call) || ts.isTemplateSpan(call) || ts.isTemplateExpression(call))
    [child, call] = [call, call.parent];
  const place = ts.isCallExpression(call) ? call.arguments.indexOf(child) : -1;
  const first = TAKE_TEXTS[call.expression?.getText()];
  const isShown = place >= 0 && (place === first || (place > first && first === TAKE_TEXTS.h));
  return (isShown && /[a-z]{2}/.test(text)) || (/^[A-Z][a-z]+([ .!?]|$)/.test(text) && !TECHNICAL.test(text));
}

/** The texts in `t("…")`, and those that should be. */
export function pageTexts() {
  const [texts, loose] = [new Set(), []];
  const files = readdirSync(new URL("page/web", ROOT), { recursive: true }).map((file) => file.replaceAll("\\", "/"));
  for (const file of files
    .filter((file) => /^(main|(ui|draw|room|play|rules|lab|host|views|standalone)\/.*)\.js$/.test(file))
    .sort()) {
    const visit = (node) => {
      if (ts.isCallExpression(node) && node.expression.getText().startsWith("console.")) return;
      if (ts.isCallExpression(node) && node.expression.getText() === "t") {
        const [key, ...rest] = node.arguments;
        if (ts.isStringLiteral(key)) texts.add(key.text);
        else loose.push(`${file}: ${node.getText()}`);
        return rest.forEach(visit);
      }
      if ((ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node)) && isProse(node))
        loose.push(`${file}: ${node.text}`);
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(file, read(`page/web/${file}`), ts.ScriptTarget.Latest, true));
  }
  return { texts, loose };
}

const spaced = (name) => name.replaceAll("_", " ");
/** Names that a step of building gives, the sides at which ants sniff, and units of time of real animals. */
const OTHER_WORDS =
  "all roam hunt feed graze flock threats food grass picture left right days h min s frames seconds ticks".split(" ");
/** Keys of a species that no field shows. */
const NO_FIELDS = ["boids", "rules", "behaviors", "traits", "variables", "metrics", "colors", "kind"];

/** The English words that come from the server: in its schema, its metrics and its built-in scenarios. */
export async function servedTexts(api) {
  const texts = new Set(OTHER_WORDS);
  const add = (...all) => all.flat().map((text) => text && texts.add(text));
  const addTable = ({ properties = {}, anyOf = [] }) => {
    for (const [key, written] of Object.entries(anyOf[0]?.properties ?? properties)) {
      if (NO_FIELDS.includes(key)) continue;
      const field = { ...written.anyOf?.[0], ...written };
      const words =
        field.enum ?? field.oneOf?.flatMap((choice) => choice.enum ?? choice.const) ?? field["x-color"] ?? [];
      add(spaced(key), field.description, field["x-unit"], field.items?.["x-unit"], words.filter(Boolean).map(spaced));
      addTable(field);
    }
  };
  const { properties, $defs } = await api("GET", "scenario.schema.json");
  const species = properties.species.additionalProperties;
  const { world, grass, play } = properties;
  const { mutation, description } = species.properties.traits.additionalProperties.properties;
  [world, { properties: { grass, play } }, species, { properties: { mutation, description } }].forEach(addTable);
  const { start, next } = species.properties.variables.additionalProperties.properties;
  add(properties.parameters.additionalProperties.description, start.description, next.description);
  for (const kind of $defs.behavior.oneOf) {
    add(spaced(kind.properties.kind.const), kind.description);
    addTable(kind);
  }

  for (const { label, label_of, gloss } of await api("GET", "metrics")) add(label, label_of, gloss);
  for (const { name } of await api("GET", "scenarios")) {
    // The library turns the file into JSON.
    await api("PUT", "library/copy", read(`scenario/built_in/${name}.toml`));
    const {
      description,
      sliders,
      signs = [],
      play,
      parameters,
      definitions,
      groups,
      fields,
      species,
    } = await api("GET", "library/copy");
    add(
      spaced(name).replace(/^./, (first) => first.toUpperCase()),
      description,
      play?.counts,
    );
    add(
      sliders.map(({ label }) => label),
      signs.map(({ text }) => text),
      // The menus of a player's rules offer the definitions.
      Object.keys({ ...fields, ...(play?.rules && definitions) }).map(spaced),
    );
    for (const { behaviors, rules = [], traits = {}, variables = {}, metrics } of Object.values(species)) {
      add(
        [
          ...Object.keys({ ...parameters, ...groups, ...species, ...behaviors, ...traits, ...variables, ...metrics }),
          ...Object.values(variables).flatMap(({ states = [] }) => states),
          ...rules.map(({ name }) => name),
        ].map(spaced),
      );
      add(Object.values(traits).map(({ description }) => description));
    }
  }
  return texts;
}

/** Each code of the server's, with the names of its arguments and its English. */
export function messageCodes() {
  const codes = new Map([["verbatim", { args: ["text"], english: "{text}" }]]);
  for (const crate of ["room", "scenario", "sim", "service", "server", "lab"]) {
    for (const [, code, args, text] of read(`${crate}/src/messages.rs`).matchAll(
      /^ +(\w+)\((.*?)\)(?: in "[^"]*")?: (".*"),$/gm,
    )) {
      codes.set(code, { args: args.split(", "), english: JSON.parse(text) });
    }
  }
  return codes;
}

/** A template of the server's as an entry of a catalog. */
export function asEntry(template) {
  const text = template
    .replace(/`([^`]*)`/g, "“$1”")
    .replace(/\{--([\w-]+)\}/g, "$1")
    .replace(/([{}])\1/g, "$1");
  const choices = /\{(\w+):([^:}]*):([^:}]*)\}/g;
  const by = [...text.matchAll(choices)][0]?.[1];
  return by
    ? { ...(by !== "count" && { by }), one: text.replace(choices, "$2"), other: text.replace(choices, "$3") }
    : text;
}
