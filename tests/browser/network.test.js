// School networks: proxies, delay, stalls and dropped Wi-Fi.

import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  download,
  dragInWorld,
  isNear,
  LAPTOP,
  onStage,
  openTab,
  PHONE,
  press,
  seenBy,
  sees,
  sharedBrowser,
  slider,
  stopClock,
  tapWorld,
  untilSeen,
  wasTold,
  worldShown,
} from "./rig/browser.js";
import { startNginx, startRelay } from "./rig/network.js";
import { until } from "./rig/programs.js";
import { KEY, startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

const transportOf = (page) => onStage(page, ({ room }) => room.transport?.kind);

/** Sends a command that is refused. Its answer comes after all that either side had sent before. */
const roundTrip = (page) => onStage(page, ({ room }) => room.command({ type: "pause" }).catch(() => {}));
const isResult = (payload) => typeof payload === "string" && JSON.parse(payload).type === "result";

for (const [name, proxy, transport] of [
  ["with HTTPS under a sub-path", { https: true, upgrades: true }, "socket"],
  ["that strips Upgrade", { https: false, upgrades: false }, "poll"],
]) {
  test(`everything works behind an nginx ${name}`, async (t) => {
    const server = await startServer(t, "worksheet");
    await server.room("PUT", "food/0", { x: 200, y: 200 });
    const url = await startNginx(t, server.port, proxy);
    const strays = [];
    const watch = (page) =>
      page.on("request", (request) => request.url().startsWith(url) || strays.push(request.url()));
    const { code } = await server.room("GET", "");
    const phone = await (await device(t, { ...PHONE, ignoreHTTPSErrors: true })).visitPatiently(url + code, watch);
    const host = await (await device(t, { ...LAPTOP, ignoreHTTPSErrors: true })).visitPatiently(
      `${url}#key=${KEY}`,
      watch,
    );
    assert.deepEqual([await transportOf(phone), await transportOf(host)], [transport, transport]);

    await dragInWorld(phone, { x: 200, y: 200 }, { x: 500, y: 600 });
    await untilSeen(host, "the food", ({ food }) => isNear(food[0], { x: 500, y: 600 }, 5));
    await tapWorld(phone, { x: 100, y: 400 });
    await untilSeen(host, "the predator", ({ counts }) => counts.predator === 2);
    await sees(await openTab(host, "Teach"), "1 here, of 1");
    await press(host, "Step");
    await untilSeen(phone, "the step", ({ tick }) => tick === 1);
    await press(host, "Resume");
    await untilSeen(phone, "the world running", ({ tick }) => tick > 60);
    await press(host, "Pause");
    const table = await download(phone, (await openTab(phone, "Charts")).getByRole("button", { name: "CSV" }));
    assert.match(table.bytes.toString(), /^tick,species/);
    assert.deepEqual(strays, []);
  });
}

test("a socket that is never answered is given up within five seconds of the page's clock, and tried again", async (t) => {
  const server = await startServer(t, "worksheet");
  const relay = await startRelay(t, server.port);
  relay.swallowsUpgrades = true;
  const page = await (await device(t, PHONE)).newPage();
  await stopClock(page);
  await page.goto(relay.url);
  await until("the upgrade to be swallowed", () => relay.swallowed > 0);
  await page.clock.runFor(4000);
  await page.locator("flock-stage").waitFor({ state: "attached" });
  assert.equal(await transportOf(page), "poll");

  relay.swallowsUpgrades = false;
  await page.clock.resume();
  await until("a socket", async () => (await transportOf(page)) === "socket");
  await server.room("POST", "step", { ticks: 9 });
  await untilSeen(page, "the step", ({ tick }) => tick === 9);
});

test("a phone that reloads twice and drops off the Wi-Fi keeps its name, its cooldown and one roster entry", async (t) => {
  const server = await startServer(t, "worksheet");
  await server.room("PATCH", "policy", { cooldowns: { spawn: 600 } });
  const relay = await startRelay(t, server.port);
  const phone = await (await device(t, PHONE)).visit(relay.url, (page) => page.clock.install());
  const name = await phone.locator(".you").textContent();
  await tapWorld(phone, { x: 100, y: 400 });
  await untilSeen(phone, "the predator", ({ counts }) => counts.predator === 2);
  for (let reloads = 0; reloads < 2; reloads++) {
    await phone.reload();
    await worldShown(phone);
  }

  relay.cut();
  await sees(phone, "Reconnecting");
  for (let seconds = 0; seconds < 120; seconds += 10) await phone.clock.fastForward(10_000);
  await server.room("POST", "step", { ticks: 9 });
  relay.mend();
  await untilSeen(phone, "what it missed", ({ tick }) => tick === 9);
  assert.equal(await phone.locator(".you").textContent(), name);
  await tapWorld(phone, { x: 700, y: 400 });
  await wasTold(phone, /Wait \d{3} s/);
  const roster = await server.room("GET", "participants");
  assert.deepEqual(
    roster.map((entry) => [entry.name, entry.present]),
    [[name, true]],
  );
});

test("a viewer whose link stalls sees a notice, stays joined, and catches up", async (t) => {
  const server = await startServer(t, straightFlight([{ x: 1, y: 1, vx: 1 }]), { paused: false });
  const relay = await startRelay(t, server.port);
  let sockets = 0;
  const phone = await (await device(t, PHONE)).visit(relay.url, (page) =>
    stopClock(page.on("websocket", () => sockets++)),
  );
  relay.stall();
  const stalled = await server.room("GET", "");
  await until("180 ticks to pass it by", async () => (await server.room("GET", "")).tick > stalled.tick + 180);
  const notice = phone.getByText("This picture is out of date.");
  await until("the notice", async () => {
    await phone.clock.runFor(1000);
    return notice.isVisible();
  });
  const { tick, present } = await server.room("GET", "");
  relay.mend();
  await until("the present", async () => (await onStage(phone, ({ room }) => room.world.tick)) > tick);
  assert.equal(await notice.count(), 0);
  assert.deepEqual({ present, sockets }, { present: 1, sockets: 1 });
});

test("neither the wait for a heartbeat nor a page that stood still is taken for a slow link", async (t) => {
  const server = await startServer(t, "worksheet");
  const relay = await startRelay(t, server.port);
  const phone = await (await device(t, PHONE)).visit(relay.url, stopClock);
  relay.stall();
  await phone.clock.runFor(4000);
  await phone.clock.fastForward(60_000);
  assert.equal(await onStage(phone, ({ room }) => room.link), "live");
});

test("a hidden tab is sent nothing, and comes back to the present without a backlog", async (t) => {
  const server = await startServer(t, straightFlight([{ x: 1, y: 1, vx: 1 }]));
  const received = [];
  const page = await (await device(t, PHONE)).visitPatiently(server.url, (page) =>
    page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => received.push(payload))),
  );
  // A headless tab is never hidden, so the page is told that it is.
  const setHidden = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await setHidden(true);
  await roundTrip(page);
  await until("the answer", () => received.some(isResult));
  received.length = 0;
  for (let minutes = 0; minutes < 5; minutes++) await server.room("POST", "step", { ticks: 3600 });
  await roundTrip(page);
  await until("the answer", () => received.some(isResult));
  assert.equal(received.length, 1);

  const { tick } = await server.room("GET", "");
  await setHidden(false);
  await untilSeen(page, "the present", (seen) => seen.tick === tick);
  assert.ok(received.filter((payload) => typeof payload !== "string").length <= 2);
  assert.equal((await seenBy(page)).counts.birds, 1);
});

test("a slider dragged with 300 ms of delay and a second editor never jumps back, and echoes nothing", async (t) => {
  const server = await startServer(t, "worksheet");
  const relay = await startRelay(t, server.port);
  const sent = [];
  const page = await (await device(t, LAPTOP)).visitPatiently(relay.url, (page) =>
    page.on("websocket", (socket) =>
      socket.on("framesent", ({ payload }) => sent.push(JSON.parse(payload).command?.value)),
    ),
  );
  await openTab(page, "Tune");
  const speed = slider(page, "Prey speed");
  const { x, y, width, height } = await speed.boundingBox();
  await speed.evaluate((input) => {
    window.shown = [];
    setInterval(() => window.shown.push(input.valueAsNumber), 5);
  });

  relay.delayMs = 300;
  await page.mouse.move(x + 0.5 * width, y + height / 2);
  await page.mouse.down();
  for (let step = 1; step <= 12; step++) {
    await page.mouse.move(x + (0.5 + 0.03 * step) * width, y + height / 2);
    if (step % 4 === 2) await server.room("PATCH", "species/prey", { max_speed: 0.5 });
    await sleep(60);
  }
  await page.mouse.up();
  const last = Number(await speed.inputValue());
  await until("the last value to come back", () =>
    onStage(page, ({ room }, last) => room.status.scenario.species.prey.max_speed === last, last),
  );
  const shown = await page.evaluate(() => window.shown);
  assert.ok(last > 4);
  assert.deepEqual(
    shown,
    shown.toSorted((a, b) => a - b),
  );

  await server.room("PATCH", "species/prey", { max_speed: 2 });
  await until("the other editor's value", async () => (await speed.inputValue()) === "2");
  await roundTrip(page);
  const values = sent.filter((value) => value !== undefined);
  assert.deepEqual(
    values,
    [...new Set(values)].sort((a, b) => a - b),
  );
  assert.equal(values.at(-1), last);
});
