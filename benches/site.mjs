// Measures the site in Chromium: `node benches/site.mjs [start] [speed] [responsiveness]`, or with no word all three.
// It needs target/site and target/release/flockd, and installs AgentScript into target.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { launchChromium, newDevice, onStage, press } from "../tests/browser/rig/browser.js";
import { startRelay } from "../tests/browser/rig/network.js";
import { withCleanup } from "../tests/browser/rig/programs.js";
import { flockd, hostSite, inRoom, linkTo, SITE } from "../tests/browser/rig/site.js";

const SCREEN = { viewport: { width: 1280, height: 720 } };
const TRIES = 5;
const PEER = fileURLToPath(new URL("../target/agentscript/", import.meta.url));

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

async function repeated(measure) {
  const values = [];
  while (values.length < TRIES) values.push(await measure());
  return values;
}

/** From the first request, with nothing cached, until the picture shows a later tick than its first. */
async function measureStart(t, browser) {
  const [files] = readdirSync(SITE).filter((name) => name.startsWith("files-"));
  for (const name of [`${files}/engine.wasm.packed`, `${files}/font.ttf.packed`, `${files}/page.js`, "flockd.html"])
    console.log(`${name}: ${readFileSync(`${SITE}/${name}`).length} bytes`);
  const site = await hostSite(t);
  const addresses = { "the front page": "", "a link": linkTo(t, "wolves"), lettering: "?scenario=portrait" };
  for (const [name, address] of Object.entries(addresses)) {
    const visit = async (t) => {
      const relay = Object.assign(await startRelay(t, site.port), { bitsPerSecond: 10e6, delayMs: 30 });
      const page = await (await newDevice(t, browser, SCREEN)).newPage();
      await page.goto(new URL(new URL(site.url).pathname + address, relay.url).href, { waitUntil: "commit" });
      const moved = () => {
        const { newest, shown } = document.querySelector("flock-stage")?.playback ?? {};
        if (newest) window.first ??= shown;
        return shown > window.first && performance.now();
      };
      return (await page.waitForFunction(moved)).jsonValue();
    };
    const times = await repeated(() => withCleanup(visit));
    console.log(`${name}: boids move after ${median(times).toFixed(0)} ms, at most ${Math.max(...times).toFixed(0)}`);
  }
}

/** AgentScript's own flock, scaled so that its boids see as far, keep as far apart and are as dense as `benchmark`'s. */
async function agentScript({ count, side, steps }) {
  const { default: Flock } = await import("/models/FlockModel.js");
  const half = Math.round(side / (40 / 3) / 2);
  const model = new Flock({ minX: -half, maxX: half - 1, minY: -half, maxY: half - 1 });
  Object.assign(model, { population: count, vision: 3, speed: 0.225, minSeparation: 1.2, report() {} });
  model.setup();
  const run = () => {
    const began = performance.now();
    for (let step = 0; step < steps; step++) model.step();
    return (1000 * count * steps) / (performance.now() - began);
  };
  run();
  return run();
}

async function measureSpeed(t, browser) {
  execFileSync("npm", [
    "install",
    "--prefix",
    PEER,
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "agentscript@0.10.27",
  ]);
  const root = `${PEER}node_modules/agentscript`;
  // The model imports from the package's source, of which a part is not published. Its bundle has the same.
  const site = await hostSite(t, {
    "/index.html": "<p>",
    "/models/FlockModel.js": readFileSync(`${root}/models/FlockModel.js`),
    "/bundle.js": readFileSync(`${root}/dist/agentscript2d.js`),
    "/src/Model.js": 'export { Model as default } from "/bundle.js";',
    "/src/utils.js": readFileSync(`${root}/src/utils.js`),
  });
  const laptop = await newDevice(t, browser, { ...SCREEN, serviceWorkers: "block" });
  const page = await laptop.visit(site.url + linkTo(t, "benchmark", "--paused"));
  await onStage(page, ({ room }) => room.setView({ hidden: true }));
  const vectors = process.arch === "x64" ? "sse4_2" : "neon";
  const native = () =>
    JSON.parse(flockd("bench", "--threads=1", `--vectors=${vectors}`, "--warm-up=400", "--ticks=400", "--json"));
  const pairs = await repeated(async () => {
    await inRoom(page, "POST", "reset", {});
    await inRoom(page, "POST", "step", { ticks: 400 });
    const began = performance.now();
    await inRoom(page, "POST", "step", { ticks: 400 });
    return [(1000 * 10_000 * 400) / (performance.now() - began), native().updates_per_second];
  });
  const [inBrowser, natively] = [0, 1].map((side) => Math.max(...pairs.map((pair) => pair[side])));
  await page.goto(new URL("/", site.url).href);
  const peer = Math.max(
    ...(await repeated(() => page.evaluate(agentScript, { count: 10_000, side: 2000, steps: 20 }))),
  );
  console.log(
    `updates a second: ${inBrowser.toFixed(0)} in the room, ${natively} natively, ${peer.toFixed(0)} in AgentScript`,
  );
  console.log(
    `that is ${(inBrowser / natively).toFixed(2)} of native, and ${(inBrowser / peer).toFixed(0)} times AgentScript`,
  );
}

/** The longest that the page's own thread, and the worker's answer, keep someone waiting in four seconds. */
const delaysOf = (page) =>
  onStage(page, async ({ room }) => {
    const worst = { page: 0, worker: 0 };
    const until = performance.now() + 4000;
    const watch = async (kind, wait) => {
      while (performance.now() < until) {
        const began = performance.now();
        await wait();
        worst[kind] = Math.max(worst[kind], Math.round(performance.now() - began));
      }
    };
    const asking = watch("worker", () => room.request("GET", "runs").then(() => new Promise(requestAnimationFrame)));
    await watch("page", () => new Promise((resolve) => setTimeout(resolve)));
    return Promise.race([
      asking.then(() => worst),
      new Promise((resolve) => setTimeout(resolve, 500, { page: worst.page })),
    ]);
  });

async function measureResponsiveness(t, browser) {
  const site = await hostSite(t);
  const laptop = await newDevice(t, browser, { ...SCREEN, serviceWorkers: "block" });
  const page = await laptop.visit(`${site.url}?scenario=worksheet`);
  await sleep(2000);
  console.log("longest wait in ms, in a running world:", await delaysOf(page));
  const vary = [{ path: "species.prey.max_speed", values: [2, 4] }];
  await inRoom(page, "POST", "../../experiments", { room: "main", vary, seeds: 10, ticks: 100_000 });
  console.log("during an experiment:", await delaysOf(page));
  await page.close();

  const fish = { count: 400_000, max_speed: 3, sight: 1000, behaviors: { alignment: {} } };
  const slow = await laptop.visit(site.url + linkTo(t, { world: { width: 600, height: 400 }, species: { fish } }));
  await sleep(5000);
  await inRoom(slow, "POST", "resume");
  console.log("during a tick of minutes:", await delaysOf(slow));
  await press(slow, "Stop");
  const began = performance.now();
  await inRoom(slow, "GET", "runs");
  console.log(`after Stop the room answers in ${(performance.now() - began).toFixed(0)} ms`);
}

const browser = await launchChromium();
try {
  console.log(`Chromium ${browser.version()}, ${cpus().length} cores of ${cpus()[0].model}`);
  const parts = { start: measureStart, speed: measureSpeed, responsiveness: measureResponsiveness };
  for (const [word, measure] of Object.entries(parts))
    if (process.argv.length === 2 || process.argv.includes(word)) await withCleanup((t) => measure(t, browser));
} finally {
  await browser.close();
}
