// The site: all that one person does, with no server.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { gunzipSync } from "node:zlib";
import { assertNoViolation } from "./rig/axe.js";
import {
  download,
  enter,
  isNear,
  LAPTOP,
  onScreen,
  openTab,
  PHONE,
  pickTool,
  press,
  sees,
  sharedBrowser,
  unfold,
  untilSeen,
  wasTold,
  worldShown,
} from "./rig/browser.js";
import { game, untilFlying } from "./rig/game.js";
import { cardOf, chooseScenario, upload } from "./rig/host.js";
import { until } from "./rig/programs.js";
import { startServer } from "./rig/server.js";
import { fileOf, flockd, hostSite, inRoom, linkTo, SITE, statusOf } from "./rig/site.js";

const device = sharedBrowser();

/** Only one test waits for the service worker, which would fetch the whole site in each. */
const ONLINE = { ...LAPTOP, serviceWorkers: "block" };
const CLASS_WORDS = /\b(class|students?|projector|phones?|host|guests?|server|invite|viewers?|rooms?)\b/i;

async function visiting(t, address, kind = ONLINE, prepare = undefined) {
  const site = await hostSite(t);
  const laptop = await device(t, kind);
  return { site, laptop, page: await laptop.visit(site.url + address, prepare) };
}

/** As on a slow network, the font comes only when `isDue` has ended. */
const holdFont = (isDue) => (page) => {
  const due = isDue(page);
  return page.route("**/font.ttf", (route) => due.then(() => route.continue()));
};

const button = (page, name) => page.getByRole("button", { name, exact: true });
const hashOf = async (page) => (await inRoom(page, "GET", "state")).hash;

async function buildWorld(page, title) {
  await chooseScenario(page, /^New world/);
  await enter(page.getByLabel("Name of a new species"), "rabbits");
  await (await cardOf(page, "rabbits")).waitFor();
  await enter(page.getByLabel("Title"), title);
  await until("the title", async () => (await statusOf(page)).title === title);
}

async function untilInGallery(page, title) {
  await press(page, "Scenarios");
  await button(page, `Rename ${title}`).waitFor();
}

test("a visitor sees boids move, and nothing that needs a class", async (t) => {
  const { page, site } = await visiting(t, "");
  await untilSeen(page, "motion", ({ tick, counts }) => tick > 30 && counts.prey > 300);
  assert.deepEqual(await page.getByRole("tab").allTextContents(), ["Watch", "Build", "Rewind", "Experiment"]);
  await press(page, "Pause");
  for (const tab of ["Watch", "Build", "Rewind", "Experiment"]) {
    await openTab(page, tab);
    assert.doesNotMatch(await page.locator("main").innerText(), CLASS_WORDS);
  }
  await openTab(page, "Watch");
  await assertNoViolation(page, "the site");
  await chooseScenario(page, /^Wolves/);
  await untilSeen(page, "wolves", ({ counts }) => counts.wolves > 0);
  assert.deepEqual(
    site.asked.filter((path) => path.includes("api/")),
    [],
  );
});

test("a world that she builds, and its history, are there next week and in another tab", async (t) => {
  const { page, laptop, site } = await visiting(t, "");
  const other = await laptop.visit(`${site.url}?scenario=worksheet`);
  await press(other, "Pause");
  await press(page, "Pause");
  await buildWorld(page, "Warren");
  await inRoom(page, "POST", "step", { ticks: 40 });
  await inRoom(page, "POST", "bookmarks", { name: "Forty" });
  const hash = await hashOf(page);
  await untilInGallery(other, "Warren");
  await other.waitForFunction(() => document.querySelector("dialog img[src^=blob]")?.naturalWidth === 400);
  await Promise.all([page.close(), other.close()]);

  const later = await laptop.visit(site.url);
  assert.equal(await hashOf(later), hash);
  await inRoom(later, "POST", "step", { ticks: 10 });
  await openTab(later, "Rewind");
  await press(later, "Go to Forty");
  await until("the bookmark", async () => (await hashOf(later)) === hash);
  await untilInGallery(later, "Warren");
});

test("what the first release kept in a browser opens", async (t) => {
  const stored = JSON.parse(gunzipSync(readFileSync(new URL("../fixtures/format-3/browser.json.gz", import.meta.url))));
  const site = await hostSite(t, { "/empty.html": "<p>" });
  const laptop = await device(t, ONLINE);
  const page = await laptop.newPage();
  await page.goto(new URL("/empty.html", site.url).href);
  await page.evaluate(async ({ entries, worlds }) => {
    const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const request = indexedDB.open("flockd /class/7b/", 1);
    request.onupgradeneeded = () => {
      const database = request.result;
      const kept = database.createObjectStore("entries");
      for (const [key, value] of entries) kept.put(bytes(value), key);
      database.createObjectStore("owners");
      const library = database.createObjectStore("worlds", { keyPath: "number", autoIncrement: true });
      library.createIndex("key", "key");
      for (const world of worlds) library.add({ ...world, body: bytes(world.body) });
    };
    await new Promise((resolve) => request.addEventListener("success", resolve));
  }, stored);
  await page.goto(site.url);
  await worldShown(page);
  assert.equal(await hashOf(page), stored.hash);
  await inRoom(page, "POST", "rewind", { bookmark: stored.bookmark.id });
  assert.equal(await hashOf(page), stored.bookmark.hash);
  await (await openTab(page, "Experiment")).locator(".experiments button").click();
  await until("its runs", async () => (await page.locator(".run").count()) === 4);
  await untilInGallery(page, "Old pond");
});

test("of two tabs on one world the later keeps it, and the earlier says so", async (t) => {
  const { page, laptop, site } = await visiting(t, "");
  await press(page, "Pause");
  await button(page, "Resume").waitFor();
  const second = await laptop.visit(site.url);
  await inRoom(second, "POST", "step", { ticks: 7 });
  const hash = await hashOf(second);
  await press(page, "Step");
  await sees(page, "This world is open in another tab");
  await sees(page, "Not saving");
  await Promise.all([page.waitForEvent("load"), press(page, "Use it here")]);
  await worldShown(page);
  assert.equal(await hashOf(page), hash);
});

test("a browser that keeps nothing, or is full, says so and still works", async (t) => {
  const site = await hostSite(t);
  const blocked = () =>
    Object.defineProperty(window, "indexedDB", {
      get() {
        throw new DOMException("blocked", "SecurityError");
      },
    });
  const page = await (await device(t, ONLINE)).visit(site.url, (page) => page.addInitScript(blocked));
  await wasTold(page, /This browser does not keep your work/);
  await sees(page, "Not saving");
  await press(page, "Pause");
  await buildWorld(page, "Warren");
  await untilInGallery(page, "Warren");

  const full = await (await device(t, ONLINE)).visit(site.url);
  await press(full, "Pause");
  await button(full, "Resume").waitFor();
  await inRoom(full, "POST", "step", { ticks: 1 });
  const hash = await hashOf(full);
  await full.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    let left = 1;
    IDBObjectStore.prototype.put = function (...args) {
      if (left-- === 0) throw new DOMException("full", "QuotaExceededError");
      return put.apply(this, args);
    };
  });
  await inRoom(full, "PUT", "food/0", { x: 1, y: 1 });
  await inRoom(full, "POST", "step", { ticks: 9 });
  await sees(full, "Not saving");
  await full.reload();
  await worldShown(full);
  assert.equal(await hashOf(full), hash);
});

test("a worker that fails is opened again where it was, and damaged history can be dropped", async (t) => {
  const { page } = await visiting(t, "", ONLINE, holdFont(worldShown));
  await press(page, "Pause");
  await buildWorld(page, "Warren");
  await inRoom(page, "POST", "step", { ticks: 20 });
  const hash = await hashOf(page);
  await untilInGallery(page, "Warren");
  await press(page, "Close");
  await page.workers()[0].evaluate(() => setTimeout(() => new Array(-1)));
  await press(page, "Open it again");
  assert.equal(await hashOf(page), hash);

  // A change is answered once all before it is stored.
  await inRoom(page, "POST", "pause");
  await page.evaluate(async () => {
    const request = indexedDB.open("flockd /class/7b/");
    await new Promise((resolve) => request.addEventListener("success", resolve));
    const transaction = request.result.transaction("entries", "readwrite");
    transaction.objectStore("entries").delete(IDBKeyRange.bound(["", "record/"], ["", "record0"]));
    await new Promise((resolve) => transaction.addEventListener("complete", resolve));
  });
  await page.reload();
  await sees(page, /damaged/);
  await press(page, "Start afresh");
  await Promise.all([page.waitForEvent("load"), press(page.getByRole("dialog"), "Start afresh")]);
  await worldShown(page);
  await untilInGallery(page, "Warren");
});

test("a world with lettering that opens before its font has come waits for it", async (t) => {
  const firstWorkerEnds = async (page) => (await page.waitForEvent("worker")).waitForEvent("close");
  const { page } = await visiting(t, linkTo(t, "portrait", "--paused"), ONLINE, holdFont(firstWorkerEnds));
  assert.equal(await hashOf(page), (await (await startServer(t, "portrait")).state()).hash);
  assert.equal(await button(page, "Open it again").count(), 0);
});

test("Ask why, lettering, charts' files, real animals and a fork work", async (t) => {
  const { page } = await visiting(t, linkTo(t, "portrait", "--paused", "--set", "species.birds.count=50"));
  await inRoom(page, "POST", "step", { ticks: 60 });
  await pickTool(page, "Ask why");
  const [boid] = (await inRoom(page, "GET", "state")).boids;
  await untilSeen(page, "tick 60", ({ tick }) => tick === 60);
  const { x, y } = await onScreen(page, boid);
  await page.mouse.click(x, y);
  await sees(page, "Forces");

  const watch = await openTab(page, "Watch");
  await enter(watch.getByLabel("Type a word"), "Zoë");
  const lettered = async () =>
    Object.values((await inRoom(page, "GET", "scenario")).fields).find((it) => it.text === "Zoë");
  const { pixels } = await until("the word", lettered);
  const native = await startServer(t, "portrait");
  const [name] = Object.entries((await native.room("GET", "scenario")).fields).find(([, it]) => it.text);
  await native.room("PATCH", "scenario", { fields: { [name]: { text: "Zoë" } } });
  assert.deepEqual(pixels, (await native.room("GET", "scenario")).fields[name].pixels);
  await watch.locator("[type=file]").first().setInputFiles(join(SITE, "scenarios/mill.png"));
  await until("the picture", async () => !(await lettered()));

  assert.match(String((await download(page, button(page, "CSV"))).bytes), /tick,species,.*polarization/);
  assert.equal((await download(page, button(page, "PNG"))).bytes.toString("latin1", 1, 4), "PNG");
  const rows = [0, 1, 2, 3].flatMap((frame) => [1, 2].map((id) => `${id},${frame},${frame},${id}`));
  const table = fileOf(t, "fish.csv", ["id,frame,x,y", ...rows].join("\n"));
  await (await unfold(watch, "Compare with real animals")).getByLabel("A table of tracks").setInputFiles(table);
  await sees(watch.locator("figure"), /real animals/);

  await openTab(page, "Rewind");
  await press(page, "Fork");
  await sees(page, "In step at tick 60");
  await press(page, "Step one second");
  await sees(page, "In step at tick 120");
  await press(page, "Back to the world");
});

test("the lab gives the table and the figure of the command line, and can be stopped", async (t) => {
  const { page } = await visiting(t, linkTo(t, "worksheet", "--paused"));
  const lab = await openTab(page, "Experiment");
  await lab.getByText("Length and more").click();
  await lab.getByLabel("Ticks in a run").fill("60");
  await lab.getByLabel("Repeats").fill("3");
  await sees(lab, /9 runs will take/);
  await press(page, "Run");
  await unfold(lab, "Repeat it in a terminal");
  const command = (await lab.locator(".command").textContent()).replaceAll('"', "").split(" --out")[0];
  const [table, figure] = [fileOf(t, "table.csv", ""), fileOf(t, "figure.svg", "")];
  flockd(...command.split(" ").slice(1), "--out", table, "--plot", figure);
  assert.equal(String((await download(page, button(page, "Table"))).bytes), readFileSync(table, "utf8"));
  assert.equal(String((await download(page, button(page, "SVG"))).bytes), readFileSync(figure, "utf8"));
  assert.equal((await download(page, button(page, "Figure"))).bytes.toString("latin1", 1, 4), "PNG");
  await press(page, "Show this run");
  await sees(page, "One run of the experiment");
  await press(page, "Back to the world");

  await openTab(page, "Experiment");
  await press(page, "All experiments");
  await lab.getByLabel("Ticks in a run").fill("300000");
  await press(page, "Run");
  await until("a further worker", () => page.workers().length > 1);
  assert.equal((await inRoom(page, "POST", "step", { ticks: 5 })).tick, 5);
  await press(lab, "Stop");
  await until("the runs to end", () => page.workers().length === 1);
});

test("she flies a boid, and plays a round", async (t) => {
  const { page } = await visiting(t, linkTo(t, game()));
  await press(page, "Play");
  await untilFlying(page);
  await page.keyboard.down("ArrowRight");
  const own = async () => (await inRoom(page, "GET", "state")).boids.find(({ owner }) => owner);
  await until("her boid to fly east", async () =>
    isNear({ x: (await own()).vx, y: (await own()).vy }, { x: 4, y: 0 }, 0.5),
  );
  await page.keyboard.up("ArrowRight");
  const { owner } = await own();
  await page.reload();
  await untilFlying(page);
  assert.equal((await own()).owner, owner);
  await press(page, "Start a round");
  await openTab(page, "Game");
  await press(page, "End the round");
  await sees(page, "Round 1 is over.");
});

test("homework: rules and a recording from home open in the teacher's flockd, bit for bit", async (t) => {
  const { page } = await visiting(t, "?scenario=worksheet_cup", { ...PHONE, serviceWorkers: "block" });
  await press(page, "Write your rules");
  await enter(page.locator(".own-rule").first().getByRole("spinbutton"), "120");
  await press(page, "Try");
  await page.getByRole("group", { name: "Your practice world" }).getByRole("status").last().waitFor();
  const rules = await download(page, button(page, "Save as a file"));
  await press(page, "Enter the game");
  await wasTold(page, /Your rules are in the game/);
  await press(page, "Pause");
  await inRoom(page, "POST", "step", { ticks: 300 });
  await openTab(page, "Rewind");
  const recording = await download(page, button(page, "Download the recording"));
  const hash = await hashOf(page);

  flockd("replay", fileOf(t, "home.flock", recording.bytes));
  assert.match(
    flockd("tournament", "worksheet_cup", fileOf(t, "ana.json", rules.bytes), "--seeds=2", "--ticks=50"),
    /ana/,
  );
  const server = await startServer(t, "meadow");
  const teacher = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await upload(teacher, recording.name, recording.bytes);
  await until("her world", async () => (await server.state()).hash === hash);
  assert.equal((await server.room("GET", "entries")).entries[0].rules[0].when, "distance(predator) < 120");
  await Promise.all([server.room("POST", "step", { ticks: 100 }), inRoom(page, "POST", "step", { ticks: 100 })]);
  assert.equal((await server.state()).hash, await hashOf(page));
});

test("a world that nobody sees stands still", async (t) => {
  const site = await hostSite(t);
  const page = await (await device(t, ONLINE)).visit(site.url, (page) => page.clock.install());
  const setHidden = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await setHidden(true);
  await page.clock.fastForward(5000);
  const tick = async () => (await inRoom(page, "GET", "../main")).tick;
  const before = await tick();
  await page.waitForTimeout(1500);
  // Awake it would run 90 ticks. Its clock still runs while a request is answered.
  assert.ok((await tick()) - before < 45);
  await setHidden(false);
  await untilSeen(page, "motion", ({ tick }) => tick > before + 60);
});

test("after one visit the site works offline, with its gallery, its manual and its export", async (t) => {
  const { page, site, laptop } = await visiting(t, "", LAPTOP);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await page.close();
  site.stop();
  const offline = await laptop.visit(`${site.url}index.html?scenario=portrait&lang=es`);
  await press(offline, "Pausa");
  await press(offline, "Escenarios");
  await offline.waitForFunction(() => document.querySelector("dialog img")?.naturalWidth > 0);
  await press(offline, "Cerrar");
  await press(offline, "Compartir");
  assert.match(String((await download(offline, button(offline, "Guardar como página web"))).bytes), /flockd-world/);
  await offline.goto(`${site.url}manual/`);
  await offline.getByRole("link", { name: "teacher.md" }).click();
  await offline.waitForFunction(
    () => document.images.length > 2 && [...document.images].every((it) => it.naturalWidth),
  );
  await assertNoViolation(offline, "the manual");
});

test("every link of the manual leads to a page and a heading", () => {
  const read = (name) => readFileSync(join(SITE, "manual", name), "utf8");
  const pages = readdirSync(join(SITE, "manual")).filter((name) => name.endsWith(".html"));
  assert.ok(pages.includes("sharing.html"));
  const broken = pages.flatMap((name) =>
    [...read(name).matchAll(/<a href="(?!\w+:)([^"#]*)(?:#([^"]*))?"/g)]
      .filter(([, page, anchor]) => !read(page || name).includes(anchor ? `id="${decodeURIComponent(anchor)}"` : ""))
      .map(([link]) => `${name}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("a browser without WebAssembly's vectors is told so, in its language", async (t) => {
  const site = await hostSite(t);
  for (const [locale, words] of [
    ["en-US", "This browser cannot run flockd by itself"],
    ["es-MX", "Este navegador no puede"],
  ]) {
    const page = await (await device(t, { ...ONLINE, locale })).newPage();
    await page.addInitScript(() => {
      WebAssembly.validate = (module) => !module.includes(0xfd);
    });
    await page.goto(site.url);
    await sees(page, words);
  }
});

test("the engine does not grow unnoticed", () => {
  const [files] = readdirSync(SITE).filter((name) => name.startsWith("files-"));
  const { length } = readFileSync(join(SITE, files, "engine.wasm.packed"));
  assert.ok(length < 2_450_000, `${length} bytes`);
});
