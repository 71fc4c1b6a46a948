// The page's own files. A site has them beside the page, and a saved web page has them inside it.

import { meta } from "../net/backend.js";

const inside = new Map(
  [...document.querySelectorAll("script[data-file]")].map((script) => [script.getAttribute("data-file"), script]),
);

export const IS_FILE = inside.size > 0;

/** A saved page is its own blank page. This module comes first, so nothing has been drawn yet. */
const source = IS_FILE ? `<!doctype html>\n${document.documentElement.outerHTML}` : "";

/**
 * The files are packed, since a static host may send them as they are.
 * @type {(body: ReadableStream | null, type?: string) => Response}
 */
const unpacked = (body, type = "") =>
  new Response(body?.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": type } });

/** @param {string} name */
function packedInside(name) {
  const text = atob(inside.get(name)?.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(bytes);
}

/**
 * @param {string} name
 * @param {string} [type]
 */
export async function readFile(name, type) {
  if (name === "flockd.html") return IS_FILE ? new Response(source) : fetch(name);
  const packed = IS_FILE ? packedInside(name) : await fetch(`${meta("files")}/${name}.packed`);
  return packed.ok ? unpacked(packed.body, type) : packed;
}
