// The engine as WebAssembly gives the native bits in each browser.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { launchChromium } from "./rig/browser.js";
import { startFirefox, startWebKit } from "./rig/engines.js";
import { atEnd, until } from "./rig/programs.js";
import { exported, flockd, hostSite, linkTo } from "./rig/site.js";

const BUILT_IN = readdirSync(new URL("../../scenario/built_in/", import.meta.url)).flatMap(
  (file) => /(.*)\.toml$/.exec(file)?.[1] ?? [],
);
const ticksOf = (name) => (name === "million" ? 2 : 120);
const NATIVE = Object.fromEntries(
  BUILT_IN.map((name) => [
    name,
    JSON.parse(flockd("bench", name, "--warm-up=0", `--ticks=${ticksOf(name)}`, "--json")).hash,
  ]),
);

/** As the others are driven. */
async function startChromium(t) {
  const browser = await launchChromium();
  atEnd(t, () => browser.close());
  const page = await browser.newPage();
  return {
    open: (url) => page.goto(url),
    run: (script, args) => page.evaluate(`(function () { ${script} })(...${JSON.stringify(args)})`),
  };
}

/** Runs in the page, which is not sent the boids meanwhile. It leaves the hashes or the error in `window.outcome`. */
function hashEach(runs) {
  const { room } = document.querySelector("flock-stage");
  room.setView({ hidden: true });
  const work = async () => {
    const hashes = {};
    for (const [name, ticks] of runs) {
      if (name) await room.request("PUT", "scenario?seed=1", name);
      hashes[name] = (await room.request("POST", "step", { ticks, state: true })).state.hash;
    }
    return hashes;
  };
  work().then(
    (hashes) => Object.assign(window, { outcome: hashes }),
    (error) => Object.assign(window, { outcome: String(error) }),
  );
}

for (const [name, start] of Object.entries({ Chromium: startChromium, Firefox: startFirefox, WebKit: startWebKit })) {
  test(`in ${name} every built-in gives the native hash, a world is kept, and a file works from a disk`, async (t) => {
    const site = await hostSite(t);
    const browser = await start(t);
    const run = (script, ...args) => browser.run(`return (${script})(...arguments)`, args);
    const hashesAt = async (url, runs) => {
      await browser.open(url);
      await until("the world", () => run(() => Boolean(document.querySelector("flock-stage")?.playback?.newest)));
      await run(hashEach, runs);
      return until("the hashes", () => run(() => window.outcome));
    };
    assert.ok(BUILT_IN.length >= 39);
    const all = BUILT_IN.map((name) => [name, ticksOf(name)]);
    assert.deepEqual(await hashesAt(site.url + linkTo(t, "worksheet", "--paused"), all), NATIVE);

    const ask = async (...request) => {
      await run((request) => {
        window.reply = null;
        document
          .querySelector("flock-stage")
          .room.request(...request)
          .then((reply) => Object.assign(window, { reply }));
      }, request);
      return until("the reply", () => run(() => window.reply));
    };
    await hashesAt(site.url, []);
    await ask("POST", "pause");
    await ask("POST", "../../experiments", { room: "main", seeds: 2, ticks: 20 });
    await until("the experiment", async () => (await ask("GET", "../../experiments/1")).state === "done");
    const { state } = await ask("POST", "step", { ticks: 5, state: true });
    await hashesAt(`${site.url}index.html`, []);
    assert.equal((await ask("GET", "state")).hash, state.hash);

    const file = pathToFileURL(exported(t, "wolves", "--paused")).href;
    assert.deepEqual(await hashesAt(file, [["", 120]]), { "": NATIVE.wolves });
  });
}
