// The manual as web pages: the README, and every file that it leads to.

import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { Marked } from "marked";

const ROOT = new URL("../../", import.meta.url);

/**
 * Where a file of the repository is in the site.
 * @param {string} source
 */
function placeOf(source) {
  const name = source === "README.md" ? "index.md" : source.replace(/^docs\//, "");
  return `manual/${posix.extname(name) ? name.replace(/\.md$/, ".html") : `${name}.txt`}`;
}

/** A heading's anchor, as GitHub makes it. @param {string} text */
const anchorOf = (text) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

const markdown = new Marked({
  renderer: {
    heading({ tokens, depth, text }) {
      return `<h${depth} id="${anchorOf(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
    },
  },
});

/** @type {(body: string) => string} */
const page = (body) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${/<h1.*?>(.*)<\/h1>/.exec(body)?.[1].replace(/<.*?>/g, "")} · flockd manual</title>
<link rel="icon" href="../icon.svg" type="image/svg+xml">
<link rel="stylesheet" href="manual.css">
<nav><a href="index.html#manual"><img src="../icon.svg" alt="">Manual</a><a href="../index.html">Open a world</a></nav>
<main>
${body.replace(/<(pre|table)>/g, '<$1 tabindex="0">')}</main>
</html>
`;

/** Each file by its place in the site. */
export function manual() {
  /** @type {Record<string, string | Buffer>} */
  const files = { "manual/manual.css": readFileSync(new URL("manual.css", import.meta.url)) };
  const sources = new Set(["README.md"]);
  for (const source of sources) {
    const bytes = readFileSync(new URL(source, ROOT));
    /** @type {(whole: string, before: string, path: string) => string} */
    const relink = (_, before, path) => {
      const target = posix.join(posix.dirname(source), path);
      sources.add(target);
      return before + posix.relative("manual", placeOf(target));
    };
    const html = source.endsWith(".md") && markdown.parse(String(bytes), { async: false });
    files[placeOf(source)] = html ? page(html.replace(/(<(?:a href|img src)=")(?!\w+:)([^"#]+)/g, relink)) : bytes;
  }
  return files;
}
