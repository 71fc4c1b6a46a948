// A lint: the page uses nothing that its oldest browsers lack, going by MDN's compatibility data.
//
// The type checker tells which built-in each name in a script stands for. Style sheets are checked by their
// properties, keywords, pseudo-classes and at-rules.

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const { api, css, javascript } = createRequire(import.meta.url)("@mdn/browser-compat-data");

const OLDEST = { chrome: 90, safari: 15, safari_ios: 15, firefox: 90 };

/** What some of those lack, and the page does without there. */
const OPTIONAL = [
  // Scripts look for these before they use them.
  "DecompressionStream",
  "Document.exitFullscreen",
  "Document.fullscreenElement",
  "Element.requestFullscreen",
  "HTMLDialogElement.close",
  "HTMLDialogElement.showModal",
  "Navigator.storage",
  "Navigator.wakeLock",
  "StorageManager.persist",
  "WakeLock.request",
  // Every browser with DecompressionStream has this.
  "ReadableStream.pipeThrough",
  // These come after a prefixed or plainer twin.
  "appearance",
  "overflow-wrap: anywhere",
  "user-select",
  // These are polish.
  ":focus-visible",
  "::backdrop",
  "accent-color",
  "color-scheme",
  "cursor",
  "field-sizing",
  "overscroll-behavior",
  "resize",
  "scrollbar-width",
];

const WEB = fileURLToPath(new URL("../../page/web/", import.meta.url));
const files = readdirSync(WEB, { recursive: true }).map((file) => WEB + file);
const faults = new Set();

function check(file, name, feature) {
  if (!feature?.__compat || OPTIONAL.some((optional) => name === optional || name.startsWith(`${optional}: `))) return;
  const lacking = Object.entries(OLDEST).filter(([browser, oldest]) => {
    const has = ({ version_added, prefix, alternative_name, flags }) =>
      !prefix && !alternative_name && !flags && Number.parseFloat(String(version_added).replace("≤", "")) <= oldest;
    return ![feature.__compat.support[browser]].flat().some(has);
  });
  if (lacking.length > 0) faults.add(`${file}: ${name} is not in ${lacking.map((pair) => pair.join(" ")).join(", ")}.`);
}

function checkScripts() {
  const scripts = files.filter((file) => file.endsWith(".js"));
  const program = ts.createProgram(scripts, {
    allowJs: true,
    checkJs: true,
    target: ts.ScriptTarget.ESNext,
    types: [],
  });
  const checker = program.getTypeChecker();
  const isBuiltIn = (symbol) =>
    symbol?.declarations?.some((node) => program.isSourceFileDefaultLibrary(node.getSourceFile()));
  /** A type's name and those of its bases, as MDN spells them. */
  const namesOf = (type) => [
    type.symbol?.name.replace(/^Readonly|Constructor$/, ""),
    ...((type.target ?? type).getBaseTypes() ?? []).flatMap(namesOf),
  ];

  for (const file of scripts) {
    const visit = (node) => {
      if (ts.isPropertyAccessExpression(node) && isBuiltIn(checker.getSymbolAtLocation(node.name))) {
        const member = node.name.text;
        const type = checker.getApparentType(checker.getTypeAtLocation(node.expression).getNonNullableType());
        const owners = [node.expression.getText(), ...(type.types ?? [type]).flatMap(namesOf)];
        for (const owner of owners) {
          const features = api[owner] ?? javascript.builtins[owner];
          check(file, `${owner}.${member}`, features?.[member] ?? features?.[`${member}_static`]);
        }
      } else if (
        ts.isIdentifier(node) &&
        node.parent.expression === node &&
        isBuiltIn(checker.getSymbolAtLocation(node))
      ) {
        check(file, node.text, api[node.text] ?? api.Window[node.text] ?? javascript.builtins[node.text]);
      } else if (ts.isClassStaticBlockDeclaration(node)) {
        check(file, "a static block", javascript.classes.static.initialization_blocks);
      } else if (ts.isAwaitExpression(node) && !ts.findAncestor(node, ts.isFunctionLike)) {
        check(file, "await outside a function", javascript.operators.await.top_level);
      } else if (ts.isRegularExpressionLiteral(node) && /\(\?<[=!]/.test(node.text)) {
        check(file, "a lookbehind", javascript.regular_expressions.lookbehind_assertion);
      }
      ts.forEachChild(node, visit);
    };
    visit(program.getSourceFile(file));
  }
}

function checkStyles() {
  for (const file of files.filter((file) => file.endsWith(".css"))) {
    const text = readFileSync(file, "utf8").replace(/\/\*.*?\*\//gs, "");
    for (const [, prelude] of text.matchAll(/([^{};]+)\{/g)) {
      for (const [whole, name] of prelude.matchAll(/::?([a-z][\w-]*)/g)) check(file, whole, css.selectors[name]);
      for (const [whole, name] of prelude.matchAll(/@([\w-]+)/g)) check(file, whole, css["at-rules"][name]);
      if (prelude.includes("&")) check(file, "nesting", css.selectors.nesting);
    }
    for (const [, property, value] of text.matchAll(/(?<=[{;]\s*)([a-z][\w-]*):([^{};]+);/g)) {
      check(file, property, css.properties[property]);
      for (const word of value.match(/[a-z][\w-]*/g) ?? []) {
        check(file, `${property}: ${word}`, css.properties[property]?.[word]);
        if (value.includes(`${word}(`)) check(file, `${word}()`, css.types[word] ?? css.types.color[word]);
      }
      if (/\d[dsl]v[hw]\b/.test(value)) check(file, value, css.types.length.viewport_percentage_units_dynamic);
    }
  }
}

checkScripts();
checkStyles();
for (const fault of faults) console.error(fault);
process.exitCode = faults.size > 0 ? 1 : 0;
