// The host's authority, the roster, rooms and joining.

import assert from "node:assert/strict";
import test from "node:test";
import {
  isNear,
  LAPTOP,
  onStage,
  openTab,
  PHONE,
  PROJECTOR,
  pickTool,
  press,
  seenBy,
  sees,
  setPreference,
  sharedBrowser,
  slider,
  tapWorld,
  untilSeen,
  wasTold,
  worldShown,
} from "./rig/browser.js";
import { cardOf } from "./rig/host.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

test("without --share the page says that phones cannot join, and how to let them", async (t) => {
  const server = await startServer(t, "worksheet", { publicUrl: null });
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await press(host, "Invite the class");
  await sees(host.getByRole("dialog"), /Phones cannot join yet/);
  await sees(host.getByRole("dialog"), "Let phones join");
  assert.equal(await host.getByRole("img", { name: /QR/ }).count(), 0);
});

test("the host picks among networks, and hears that no device has arrived and what to try", async (t) => {
  const server = await startServer(t, "worksheet", { args: ["--share"] });
  const addresses = [
    { url: "http://192.0.2.7:8080/", network: "Wi-Fi (wlan0)" },
    { url: "http://198.51.100.1:8080/", network: "VPN (tun0)" },
  ];
  // The machine that runs the tests has networks of its own, so this reply is made up. Nothing goes to them.
  const info = { ...(await server.api("GET", "server")), addresses, reached: false };
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl, (page) =>
    page.route("**/api/v1/server", (route) => route.fulfill({ json: info })),
  );
  await press(host, "Invite the class");
  await sees(host.locator(".address"), "192.0.2.7:8080/");
  await sees(host, "No other device has arrived yet.");
  await sees(host, "hotspot");
  await host.getByLabel("Network").selectOption({ index: 1 });
  await sees(host.locator(".address"), "198.51.100.1:8080/");
  assert.match(await host.getByRole("img", { name: /QR/ }).getAttribute("src"), /qr\.svg\?address=1$/);
  assert.match(await host.getByRole("link", { name: /projector/ }).getAttribute("href"), /address=1/);
  info.reached = true;
  await sees(host, "Other devices have reached this server.");
});

test("a removed student who reloads stays removed, and readmission needs nothing of them", async (t) => {
  const server = await startServer(t, "worksheet");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const phone = await (await device(t, PHONE)).visit(server.url);
  const name = await phone.locator(".you").textContent();
  await sees(await openTab(host, "Teach"), "unless the room is closed");
  await press(host, `Remove ${name}`);
  await sees(phone, "The host has removed you.");

  await phone.reload();
  await sees(phone, "The host has removed you.");
  await worldShown(phone);
  await tapWorld(phone, { x: 50, y: 400 });
  await wasTold(phone, /until they readmit you/);
  assert.equal(await host.locator(".roster li").count(), 1);

  await press(host, `Readmit ${name}`);
  await phone.getByText("The host has removed you. You can watch.").waitFor({ state: "detached" });
  await tapWorld(phone, { x: 50, y: 400 });
  await untilSeen(host, "the student's predator", ({ counts }) => counts.predator === 2);
});

test("a button that is pressed while its list changes still takes the click", async (t) => {
  const server = await startServer(t, "worksheet");
  const { name, id } = await server.room("POST", "join");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await openTab(host, "Teach");
  await host.getByRole("button", { name: `Remove ${name}` }).hover();
  await host.mouse.down();
  await server.room("POST", "join");
  await sees(host, "of 2 who have joined");
  await host.mouse.up();
  await host.getByRole("button", { name: `Readmit ${name}` }).waitFor();
  assert.deepEqual((await server.room("GET", "")).removed, [id]);
  assert.equal(await host.locator(".roster li").count(), 2);
});

test("a newcomer to a closed room can watch, and gets a seat when it opens", async (t) => {
  const server = await startServer(t, "worksheet");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await openTab(host, "Teach");
  await host.getByRole("switch", { name: "Close the room" }).check();
  await until("the room to close", async () => (await server.room("GET", "")).policy.closed);
  const phone = await (await device(t, PHONE)).visit(server.url);
  await sees(phone, "closed to newcomers");
  assert.equal((await seenBy(phone)).counts.prey, 100);
  await host.getByRole("switch", { name: "Close the room" }).uncheck();
  await sees(host, "1 here, of 1");
  await until("a name", async () => (await phone.locator(".you").textContent()) !== "Guest");
});

test("a refusal tells the student why and for how long, and looking always works", async (t) => {
  const server = await startServer(t, "worksheet");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const phone = await (await device(t, PHONE)).visit(server.url);
  await (await openTab(host, "Teach")).getByText("What students may do").click();
  await host.getByLabel("Wait between predators, exactly").fill("600");
  await host.keyboard.press("Enter");
  await host.getByRole("switch", { name: "Move sliders" }).uncheck();
  await sees(await openTab(phone, "Tune"), "The host has turned off the sliders.");
  assert.ok(await slider(phone, "Prey speed").isDisabled());

  await tapWorld(phone, { x: 50, y: 400 });
  await untilSeen(phone, "the predator", ({ counts }) => counts.predator === 2);
  await tapWorld(phone, { x: 750, y: 400 });
  await wasTold(phone, /Wait \d{3} s/);

  await server.room("PATCH", "policy", { frozen: true });
  await sees(phone, "The host has frozen the controls.");
  await pickTool(phone, "Ask why");
  await tapWorld(phone, { x: 50, y: 400 });
  await sees(phone, "follows this");
});

test("controls-only mode carries no boids, and food can still be moved", async (t) => {
  const server = await startServer(t, "worksheet", { paused: false });
  const phone = await (await device(t, PHONE)).visit(server.url);
  await setPreference(phone, "Controls only", true);
  await untilSeen(phone, "no boids", ({ counts }) => !counts.prey);
  await server.room("POST", "pause");
  await pickTool(phone, "Food");
  await tapWorld(phone, { x: 300, y: 500 });
  await until("the food to move", async () => isNear((await server.state()).food[0], { x: 300, y: 500 }, 5));
  await setPreference(phone, "Controls only", false);
  await untilSeen(phone, "the boids again", ({ counts }) => counts.prey === 100);
});

test("the host sees what a student sees, without taking a seat", async (t) => {
  const server = await startServer(t, "worksheet");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await openTab(host, "Teach");
  await press(host, "Student’s view");
  const preview = host.frameLocator("iframe");
  await preview.getByRole("radio", { name: "Predator" }).waitFor();
  assert.equal(await preview.getByRole("button", { name: "Resume" }).count(), 0);
  await sees(host, "Nobody has joined yet.");
});

test("the host makes a room for a group, sees all at a glance, and removes one", async (t) => {
  const server = await startServer(t, "worksheet");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await host.getByRole("link", { name: "All rooms" }).click();
  await host.getByLabel("Name").fill("Grupo ñ 1");
  await host.getByLabel("Scenario", { exact: true }).selectOption("canvas");
  await press(host, "Create");
  await until("two live pictures", async () => (await host.locator(".card flock-stage").count()) === 2);

  const phone = await (await device(t, PHONE)).newPage();
  await phone.goto(server.url);
  await phone.getByRole("link", { name: "Grupo ñ 1", exact: true }).click();
  await worldShown(phone);
  assert.equal(await onStage(phone, ({ room }) => room.status.scenario_name), "canvas");
  await sees(host, "Canvas · 1 person");

  await press(host, "Remove Grupo ñ 1");
  await press(host, "Remove the room");
  await sees(phone, "This room has been removed.");
  await phone.reload();
  await sees(phone, "No such room");
});

test("names, labels and descriptions are shown as text", async (t) => {
  const markup = "<img src=x id=injected>";
  const sliders = [{ label: markup, path: "species.birds.max_speed", range: [0, 9] }];
  const server = await startServer(t, straightFlight([{ x: 1, y: 1 }], {}, { description: markup, sliders }));
  const laptop = await device(t, LAPTOP);
  const host = await laptop.visit(server.hostUrl);
  assert.equal(await (await openTab(host, "Watch")).getByText(markup).count(), 2);
  await cardOf(host, "birds", "Rules");
  await host.getByLabel("When to all").fill(markup);
  await host.keyboard.press("Enter");
  await host.locator(".code-box mark").waitFor();
  await sees(host.locator(".code-box", { has: host.locator("mark") }), markup);
  const lobby = await laptop.visit(`${server.url}?view=rooms`);
  await sees(lobby, markup);
  const missing = await (await device(t, PROJECTOR)).newPage();
  await missing.goto(`${server.url}?room=${encodeURIComponent(markup)}`);
  await sees(missing, markup);
  for (const page of [host, lobby, missing]) assert.equal(await page.locator("#injected").count(), 0);
});
