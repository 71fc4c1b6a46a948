// The page's shape: each folder uses only those under it, and no file leads back to itself.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import test from "node:test";

const WEB = new URL("../../page/web/", import.meta.url);
/** From the bottom up. The last is the folder of `main.js`. */
const LAYERS = ["stream", "net", "ui", "draw", "room", "play", "rules", "lab", "host", "views", "standalone", "."];

/** The files that each file imports: at once, on demand, or only for their types. */
const imports = new Map(
  readdirSync(WEB, { recursive: true })
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => file.endsWith(".js"))
    .map((file) => {
      const found = readFileSync(new URL(file, WEB), "utf8").matchAll(/(?:from |import |import\()"(\.[^"]+)"/g);
      return [
        file,
        [...found]
          .map(([, path]) => posix.join(posix.dirname(file), path))
          .filter((path) => path !== "../types/api.js"),
      ];
    }),
);

test("each folder of the page imports only from the folders under it", () => {
  const layerOf = (file) => LAYERS.indexOf(posix.dirname(file));
  assert.ok(imports.get("main.js").includes("views/room.js"));
  for (const [file, used] of imports) {
    assert.notEqual(layerOf(file), -1, `${file} is in no layer`);
    for (const other of used) assert.ok(layerOf(other) <= layerOf(file), `${file} imports ${other}`);
  }
});

test("no file of the page is in a circle of imports", () => {
  const cleared = new Set();
  const visit = (file, trail) => {
    assert.ok(!trail.includes(file), [...trail, file].join(" -> "));
    if (cleared.has(file)) return;
    for (const other of imports.get(file)) visit(other, [...trail, file]);
    cleared.add(file);
  };
  for (const file of imports.keys()) visit(file, []);
});
