// The main job: everyone sees one world, and what one person does to it.

import assert from "node:assert/strict";
import test from "node:test";
import { gzipSync } from "node:zlib";
import {
  dragInWorld,
  isNear,
  LAPTOP,
  onScreen,
  openTab,
  PHONE,
  press,
  seenBy,
  sees,
  sharedBrowser,
  slider,
  tapWorld,
  untilSeen,
  wasTold,
  worldShown,
} from "./rig/browser.js";
import { cardOf, chooseScenario } from "./rig/host.js";
import { closeUp, isFood } from "./rig/pixels.js";
import { temporaryFolder, until } from "./rig/programs.js";
import { KEY, startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

test("what one page does the other sees, and a REST call shows in both", async (t) => {
  const server = await startServer(t, "meadow");
  await server.room("PUT", "food/0", { x: 700, y: 300 });
  await server.room("PUT", "food/1", { x: 1400, y: 700 });
  const one = await (await device(t, LAPTOP)).visit(server.url);
  const two = await (await device(t, LAPTOP)).visit(server.url);
  assert.equal(await one.evaluate(() => isSecureContext), false);
  await sees(one, "2 viewers");
  assert.deepEqual((await seenBy(two)).counts, { prey: 400, predator: 1 });

  const [from, to] = [await onScreen(one, { x: 700, y: 300 }), { x: 900, y: 450 }];
  const end = await onScreen(one, to);
  await one.mouse.move(from.x, from.y);
  await one.mouse.down();
  await one.mouse.move(end.x, end.y, { steps: 5 });
  await one.mouse.up();
  await untilSeen(two, "the dragged food", ({ food }) => isNear(food[0], to));
  await until(
    "the food to be drawn there",
    async () => (await closeUp(two, await onScreen(two, to), 4)).find(isFood).length > 20,
  );

  await tapWorld(one, { x: 300, y: 600 });
  await untilSeen(two, "the new predator", ({ counts }) => counts.predator === 2);
  assert.ok(isNear((await server.state()).boids.at(-1), { x: 300, y: 600 }));

  for (const page of [one, two]) await openTab(page, "Tune");
  await slider(one, "Prey speed").fill("5.5");
  await until("the slider to follow", async () => (await slider(two, "Prey speed").inputValue()) === "5.5");
  assert.equal((await server.room("GET", "scenario")).species.prey.max_speed, 5.5);

  await server.room("PUT", "food/1", { x: 100, y: 200 });
  await server.room("POST", "species/predator/boids", { count: 2 });
  await server.room("PATCH", "species/prey", { max_speed: 5 });
  for (const page of [one, two]) {
    await untilSeen(
      page,
      "the REST calls",
      ({ food, counts }) => isNear(food[1], { x: 100, y: 200 }) && counts.predator === 4,
    );
    await until("the slider to follow", async () => (await slider(page, "Prey speed").inputValue()) === "5");
  }
});

test("a running world moves on screen, and the host can pause it and switch its scenario", async (t) => {
  const server = await startServer(t, "worksheet", { paused: false });
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const { tick } = await seenBy(host);
  await untilSeen(host, "time passing", (seen) => seen.tick > tick + 30);
  await press(host, "Pause");
  await sees(host, "Paused");
  const state = await server.state();
  await untilSeen(host, "the very tick of the pause", (seen) => seen.tick === state.tick);

  await chooseScenario(host, /^Vicsek/);
  await untilSeen(host, "the new scenario", ({ counts }) => counts.particles === 400);
  await host.getByRole("radio", { name: "Predator" }).waitFor({ state: "detached" });
  assert.equal(await host.getByRole("radio", { name: "Food" }).count(), 0);
});

test("a guest gets the scenario's own sliders, and only those that a guest may move", async (t) => {
  const rules = [{ name: "rest", when: "speed > limit", do: [] }];
  const sliders = [
    { label: "Limit", path: "parameters.limit", range: [1, 9] },
    { label: "Speed", path: "species.birds.max_speed", range: [1, 20] },
    { label: "Number", path: "species.birds.count", range: [1, 20] },
  ];
  const server = await startServer(t, straightFlight([], { rules }, { parameters: { limit: 2 }, sliders }));
  const guest = await (await device(t, PHONE)).visit(server.url);
  const tab = await openTab(guest, "Tune");
  assert.deepEqual(await tab.locator(".slider label").allTextContents(), ["Limit", "Speedunits a tick"]);
  await slider(guest, "Limit").fill("4");
  await until("the parameter", async () => (await server.room("GET", "scenario")).parameters.limit === 4);
  assert.equal(await guest.getByRole("button", { name: "Resume" }).count(), 0);

  await guest.getByLabel("Speed, exactly").fill("500");
  await guest.keyboard.press("Enter");
  await wasTold(guest, /\b20\b/);
  await until("the refused value to go", async () => (await guest.getByLabel("Speed, exactly").inputValue()) === "20");
});

test("a parameter that is new to the schema gets a control", async (t) => {
  const server = await startServer(t, "worksheet");
  const schema = await server.api("GET", "scenario.schema.json");
  const added = { type: "number", "x-usual": [0, 7], "x-unit": "beats", "x-guest": true };
  schema.properties.species.additionalProperties.properties.wing_beat = added;
  const prepare = (page) => page.route("**/scenario.schema.json", (route) => route.fulfill({ json: schema }));
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl, prepare);
  await cardOf(host, "prey", "Body and senses");
  assert.equal(await slider(host, "Wing beat, prey").getAttribute("max"), "7");
});

test("the host's key leaves the address, and a reopened tab has its controls back", async (t) => {
  const server = await startServer(t, "worksheet");
  const laptop = await device(t, LAPTOP);
  const first = await laptop.visit(server.hostUrl);
  assert.ok(!first.url().includes(KEY));
  await press(first, "Step");
  await untilSeen(first, "tick 1", ({ tick }) => tick === 1);
  await first.close();

  const second = await laptop.visit(server.url);
  assert.equal((await seenBy(second)).tick, 1);
  await press(second, "Step");
  await untilSeen(second, "tick 2", ({ tick }) => tick === 2);
  assert.equal((await server.room("GET", "")).present, 0);
});

test("a wrong key gives a guest's page, and says so", async (t) => {
  const server = await startServer(t, "worksheet");
  const page = await (await device(t, LAPTOP)).newPage();
  await page.goto(`${server.url}#key=not-the-key`);
  await wasTold(page, /flockd host/);
  await worldShown(page);
  assert.equal(await page.getByRole("button", { name: "Resume" }).count(), 0);
});

test("after a restart the page comes back by itself, as the same participant", async (t) => {
  const data = temporaryFolder(t);
  const server = await startServer(t, "worksheet", { data });
  const page = await (await device(t, PHONE)).visit(server.url);
  const name = await page.locator(".you").textContent();
  await server.stop();
  await sees(page, "Reconnecting");

  await startServer(t, "worksheet", { data, port: server.port });
  await page.getByText("Reconnecting").waitFor({ state: "detached" });
  await dragInWorld(page, (await seenBy(page)).food[0], { x: 400, y: 400 });
  await untilSeen(page, "the food moved", ({ food }) => isNear(food[0], { x: 400, y: 400 }));
  assert.equal(await page.locator(".you").textContent(), name);
});

test("a host whose server comes back with another key becomes a guest", async (t) => {
  const server = await startServer(t, "worksheet");
  const page = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await sees(page, "Resume");
  await server.stop();
  const next = await startServer(t, "worksheet", { port: server.port, key: `another-${KEY}` });
  await until("a seat", async () => (await next.room("GET", "")).present === 1);
  await worldShown(page);
  assert.equal(await page.getByRole("button", { name: "Resume" }).count(), 0);
});

test("an old page reloads when it meets a new server, and only once", async (t) => {
  const server = await startServer(t, "worksheet");
  const page = await (await device(t, LAPTOP)).newPage();
  // As from a cache that never lets go: the page is old after the reload too.
  await page.addInitScript(() =>
    addEventListener("DOMContentLoaded", () => {
      document.querySelector("meta[name=flockd-page]").content = "old";
    }),
  );
  let loads = 0;
  page.on("domcontentloaded", () => loads++);
  await page.goto(server.url, { waitUntil: "commit" });
  await until("a reload", () => loads === 2);
  await worldShown(page);
  await server.room("POST", "step", { ticks: 5 });
  await untilSeen(page, "tick 5", ({ tick }) => tick === 5);
  assert.equal(loads, 2);
});

for (const locale of ["en-US", "es-MX"]) {
  test(`a phone's first load in ${locale} is under 150 KB compressed, and asks nothing of any other server`, async (t) => {
    const server = await startServer(t, "meadow");
    const responses = [];
    await (await device(t, { ...PHONE, locale })).visit(server.url, (page) =>
      page.on("response", (response) => responses.push(response)),
    );
    const bodies = await Promise.all(responses.map((response) => response.body()));
    const bytes = bodies.reduce((sum, body) => sum + gzipSync(body).length, 0);
    t.diagnostic(`${bytes} bytes in ${bodies.length} requests`);
    assert.ok(bytes > 10_000 && bytes < 150_000, `${bytes} bytes`);
    assert.deepEqual(
      responses.map((response) => response.url()).filter((url) => !url.startsWith(server.url)),
      [],
    );
    assert.match(await responses[0].headerValue("content-security-policy"), /default-src 'self'/);
  });
}
