// The site that scripts/site has written, on a static host that knows nothing of it.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";
import { onStage } from "./browser.js";
import { atEnd, temporaryFolder } from "./programs.js";
import { BINARY } from "./server.js";

export const SITE = process.env.FLOCKD_TEST_SITE ?? fileURLToPath(new URL("../../../target/site", import.meta.url));

const PATH = "/class/7b/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/**
 * Serves the site under a sub-path, with no compression and no header but the type. `pages` are further files, by path.
 * `asked` lists each path that was requested.
 */
export async function hostSite(t, pages = {}) {
  // Without it, each test would wait out its patience.
  readFileSync(join(SITE, "index.html"));
  const asked = [];
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    asked.push(path);
    const inSite = () => path.startsWith(PATH) && readFile(join(SITE, path.slice(PATH.length))).catch(() => null);
    const body = pages[path] ?? (await inSite());
    response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" });
    response.end(body || "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  atEnd(t, stop);
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}${PATH}`, port, pages, asked, stop };
}

/** What the real program prints. It is given the site, as a released one has it inside. */
export const flockd = (...args) =>
  execFileSync(BINARY, args, {
    env: { ...process.env, FLOCKD_SITE: SITE },
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });

/** Writes a file that lasts as long as the test, and gives its path. */
export function fileOf(t, name, contents) {
  const path = join(temporaryFolder(t), name);
  writeFileSync(path, contents);
  return path;
}

/** The path of the file that `flockd export` writes for a built-in's name or a scenario. */
export function exported(t, scenario, ...flags) {
  const source = typeof scenario === "string" ? scenario : fileOf(t, "pond.json", JSON.stringify(scenario));
  const path = join(temporaryFolder(t), "world.html");
  flockd("export", source, "--out", path, ...flags);
  return path;
}

/** The end of a link to the same. */
export const linkTo = (...args) =>
  `#world=${/"flockd-world" content="([^"]+)/.exec(readFileSync(exported(...args), "utf8"))[1]}`;

/** The end of a link that holds any text. */
export const linkHolding = (json) => `#world=1.${deflateSync(json).toString("base64url")}`;

/** Calls the worker's API as the page does, under the room `main`. */
export const inRoom = (page, ...args) => onStage(page, ({ room }, args) => room.request(...args), args);

export const statusOf = (page) => onStage(page, ({ room }) => room.status);
