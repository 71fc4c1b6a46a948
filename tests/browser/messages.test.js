// Every message is true, and in its reader's words.

import assert from "node:assert/strict";
import test from "node:test";
import {
  enter,
  LAPTOP,
  openTab,
  PHONE,
  press,
  sees,
  sharedBrowser,
  tapWorld,
  untilSeen,
  wasTold,
  worldShown,
} from "./rig/browser.js";
import { cardOf } from "./rig/host.js";
import { startRelay } from "./rig/network.js";
import { until } from "./rig/programs.js";
import { KEY, startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

test("a mistyped code leads to the front page, whose box takes the right one however it is typed", async (t) => {
  const server = await startServer(t, "worksheet");
  const { code } = await server.room("GET", "");
  const phone = await (await device(t, PHONE)).newPage();
  await phone.goto(`${server.url}ZZZZ`);
  await sees(phone, "No room has the code “ZZZZ”");
  await enter(phone.getByLabel("Room code"), ` ${code.toLowerCase()}/ `);
  await worldShown(phone);
  await phone.goto(`${server.url}${code}/`);
  await worldShown(phone);
});

test("the front page leads to the wall, and shows no rooms while the server is away", async (t) => {
  const server = await startServer(t, "worksheet");
  const relay = await startRelay(t, server.port);
  const page = await (await device(t, LAPTOP)).visit(`${relay.url}?view=rooms`);
  const wall = page.getByRole("link", { name: "Wall display for main" });
  assert.equal(await wall.getAttribute("href"), "?room=main&view=wall");
  relay.cut();
  await sees(page, "The server cannot be reached");
  assert.equal(await wall.count(), 0);
  relay.mend();
  await wall.waitFor();
  assert.equal(await page.getByText("cannot be reached").count(), 0);
});

test("a student is shown no path, backtick or header", async (t) => {
  const sliders = [{ label: "Speed", path: "species.birds.max_speed", range: [1, 20] }];
  const server = await startServer(t, straightFlight([], { predator: true }, { sliders }));
  const relay = await startRelay(t, server.port);
  const phone = await (await device(t, PHONE)).visit(relay.url);
  await openTab(phone, "Tune");
  await enter(phone.getByLabel("Speed, exactly", { exact: true }), "500");
  await wasTold(phone, /^500 .* to 20/);

  // The page has not heard yet that these are no longer predators.
  relay.stall();
  await server.room("PATCH", "species/birds", { predator: false });
  await tapWorld(phone, { x: 400, y: 400 });
  relay.mend();
  await wasTold(phone, /^Only the host can do that\.$/);
  assert.doesNotMatch((await phone.evaluate(() => [...window.messages])).join(), /`|species\.|Authorization/);
});

test("a wait counts down, and a refusal goes when its reason does", async (t) => {
  const server = await startServer(t, "worksheet");
  await server.room("PATCH", "policy", { cooldowns: { spawn: 100 } });
  const phone = await (await device(t, PHONE)).visit(server.url, (page) => page.clock.install());
  await tapWorld(phone, { x: 50, y: 400 });
  await untilSeen(phone, "the predator", ({ counts }) => counts.predator === 2);
  await tapWorld(phone, { x: 750, y: 400 });
  const shown = phone.locator(".toast > :first-child");
  const seconds = async () => Number(/\d+/.exec(await shown.textContent()));
  const first = await seconds();
  await phone.clock.fastForward(10_000);
  await until("the countdown", async () => (await seconds()) <= first - 10);

  await phone.clock.pauseAt((await phone.evaluate(() => Date.now())) + 20_000);
  assert.equal(await shown.count(), 1);
  await server.room("PATCH", "policy", { cooldowns: { spawn: 0 } });
  await until("the toast to go", async () => (await shown.count()) === 0);
  await server.room("PATCH", "policy", { predator_quota: 0 });
  await sees(phone.locator(".hint"), "The host has turned off predators.");
});

test("a fault goes when its text is mended or its value replaced, and a refused choice springs back", async (t) => {
  const server = await startServer(t, "worksheet");
  const relay = await startRelay(t, server.port);
  const host = await (await device(t, LAPTOP)).visit(`${relay.url}#key=${KEY}`);
  const faults = host.locator(".fault:not(:empty), [aria-invalid=true]");
  const untilNoFault = () => until("the fault to go", async () => (await faults.count()) === 0);

  const condition = (await cardOf(host, "prey", "Rules")).getByLabel("When to escape");
  const written = await condition.inputValue();
  await enter(condition, "sped > 1");
  await sees(faults, "sped");
  // Moving the rule neither applies the text nor throws it away.
  await press(host, "Move escape down");
  await sees(host, "2. escape");
  assert.equal(await condition.inputValue(), "sped > 1");
  await sees(faults, "sped");
  await condition.fill(written);
  await untilNoFault();

  await openTab(host, "Watch");
  await enter(host.getByLabel("Prey speed, exactly"), "-4");
  await wasTold(host, /^-4 /);
  await server.room("PATCH", "species/prey", { max_speed: 5 });
  await until("the new value", async () => (await host.getByLabel("Prey speed, exactly").inputValue()) === "5");
  assert.equal(await faults.count(), 0);

  relay.cut();
  await sees(host, "Reconnecting");
  await host.getByRole("combobox", { name: "Speed", exact: true }).selectOption("4");
  await until(
    "the speed to spring back",
    async () => (await host.getByRole("combobox", { name: "Speed", exact: true }).inputValue()) === "1",
  );
});

test("full screen shows a lost connection, and a removed room says that it was removed", async (t) => {
  const server = await startServer(t, "worksheet");
  const relay = await startRelay(t, server.port);
  const page = await (await device(t, LAPTOP)).visit(relay.url);
  await press(page, "Full screen");
  await page.getByText("Paused", { exact: true }).waitFor({ state: "hidden" });
  relay.cut();
  await sees(page, "Connection lost");
  await server.api("DELETE", "rooms/main");
  relay.mend();
  await sees(page, "This room has been removed.");
  await tapWorld(page, { x: 50, y: 400 });
  await sees(page.locator(".toast"), "This room has been removed.");
});

test("the host searches the roster, and clears those who are away", async (t) => {
  const server = await startServer(t, "worksheet");
  const joined = [];
  for (let count = 0; count < 5; count++) joined.push(await server.room("POST", "join"));
  const phone = await (await device(t, PHONE)).visit(server.url);
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await sees(await openTab(host, "Teach"), "1 here, of 6");
  const names = async () => (await host.locator(".roster .grow").allTextContents()).map((text) => text.trim());
  await host.getByLabel("Find a name").fill(joined[3].name.toUpperCase());
  assert.deepEqual(await names(), [`${joined[3].name} away`]);
  await host.getByLabel("Find a name").fill("");
  await press(host, "Clear those who are away");
  await press(host, "Clear them");
  await sees(host, "1 here, of 1");
  assert.deepEqual(await names(), [await phone.locator(".you").textContent()]);
});

test("a browser that is too old is told so", async (t) => {
  const server = await startServer(t, "worksheet");
  const phone = await device(t, PHONE);
  await phone.addInitScript(() => {
    const { addEventListener } = EventTarget.prototype;
    EventTarget.prototype.addEventListener = function (type, listener, options) {
      addEventListener.call(this ?? window, type, listener, Boolean(options?.capture));
    };
  });
  const page = await phone.newPage();
  await page.goto(server.url);
  await sees(page, "This browser is too old");
  assert.equal((await server.room("GET", "")).present, 0);
});
