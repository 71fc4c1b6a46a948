// A finger, or a hurried mouse, does only what it meant to.

import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  answered,
  doubleTap,
  dragInWorld,
  fingers,
  isNear,
  LAPTOP,
  middle,
  onScreen,
  onStage,
  openTab,
  PHONE,
  press,
  seenBy,
  sees,
  sharedBrowser,
  slider,
  swipe,
  tapWorld,
  touchAndMove,
  untilSeen,
} from "./rig/browser.js";
import { cardOf, pickBuildTool } from "./rig/host.js";
import { startRelay } from "./rig/network.js";
import { until } from "./rig/programs.js";
import { KEY, startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();
const SMALL_PHONE = { ...PHONE, viewport: { width: 390, height: 720 } };

const eventsOf = async (server) => (await server.room("GET", "timeline")).events;
const preyOf = async (server) => (await server.room("GET", "scenario")).species.prey;
const ruleNames = async (server) => (await preyOf(server)).rules.map(({ name }) => name).join();

test("a tap on a boid presses nothing in the panel that opens under the finger", async (t) => {
  const boids = [480, 720].flatMap((x) => [400, 460, 540].map((y) => ({ x, y })));
  const server = await startServer(t, straightFlight(boids));
  const phone = await (await device(t, SMALL_PHONE)).visit(server.url);
  await phone.evaluate(() => {
    window.ghosts = [];
    const note = ({ type, target }) => target.closest(".panel") && window.ghosts.push(type);
    for (const type of ["mousedown", "click"]) addEventListener(type, note, true);
  });
  for (const [id, boid] of boids.entries()) {
    await tapWorld(phone, boid);
    await answered(phone);
    assert.deepEqual(await phone.evaluate(() => window.ghosts), []);
    await phone.getByRole("heading", { name: `Boid ${id}`, exact: true }).waitFor();
    await press(phone, "Let go");
    // One boid lies where that button was, and a tap there at once would be the second half of a double tap.
    await sleep(400);
    await phone.evaluate(() => window.ghosts.splice(0));
  }
});

test("a swipe that starts on a slider scrolls, and only a sideways drag or a tap moves it", async (t) => {
  const server = await startServer(t, "worksheet");
  // Enough sliders to scroll.
  const more = ["sight", "noise", "max_turn", "view_angle"].map((key) => ({
    label: key,
    path: `species.prey.${key}`,
    range: [0, 90],
  }));
  await server.room("PATCH", "scenario", { sliders: [...(await server.room("GET", "scenario")).sliders, ...more] });
  const before = await eventsOf(server);
  const phone = await (await device(t, SMALL_PHONE)).visit(server.url);
  const tab = await openTab(phone, "Tune");
  const speed = slider(phone, "Prey speed");
  const trackAt = async (share) => {
    await speed.evaluate((input) => input.scrollIntoView({ block: "center" }));
    const { x, y, width, height } = await speed.boundingBox();
    return { x: x + share * width, y: y + height / 2 };
  };
  const scrollTop = () => tab.evaluate(({ scrollTop }) => scrollTop);
  const hand = await fingers(phone);
  for (const [share, drift] of [
    [0.1, 0],
    [0.45, 25],
    [0.9, -25],
  ]) {
    const from = await trackAt(share);
    const before = await scrollTop();
    await hand.down(from);
    for (let step = 1; step <= 20; step++) await hand.move({ x: from.x + (drift * step) / 20, y: from.y - 5 * step });
    // A finger that rests before it lifts leaves the panel still.
    await sleep(200);
    await hand.up();
    await until("the panel to scroll", async () => (await scrollTop()) > before + 40);
  }
  await answered(phone);
  assert.deepEqual(await eventsOf(server), before);

  await swipe(phone, [await trackAt(0.45), await trackAt(1)]);
  await until("the drag", async () => (await preyOf(server)).max_speed > 5.5);
  const { x, y } = await trackAt(0.05);
  await phone.touchscreen.tap(x, y);
  await until("the tap", async () => (await preyOf(server)).max_speed < 1);
});

test("a slip after a pinch keeps the followed boid, and after a pan a button leads back to it", async (t) => {
  const server = await startServer(t, straightFlight([{ x: 400, y: 400, vx: 5 }]));
  const phone = await (await device(t, SMALL_PHONE)).visit(server.url);
  await tapWorld(phone, { x: 400, y: 400 });
  await sees(phone, "Boid 0");
  const isCentered = async () => isNear(await onStage(phone, ({ camera: { x, y } }) => ({ x, y })), await boid());
  const boid = async () => (await server.state()).boids[0];
  const flyOn = async () => {
    const { tick } = await server.room("POST", "step", { ticks: 10 });
    await untilSeen(phone, "the step", (seen) => seen.tick === tick);
  };

  const hand = await fingers(phone);
  await hand.down({ x: 170, y: 200 }, { x: 220, y: 200 });
  for (const spread of [30, 60, 90]) await hand.move({ x: 170 - spread, y: 200 }, { x: 220 + spread, y: 200 });
  await hand.lift(1);
  await hand.move({ x: 86, y: 203 });
  await hand.up();
  await flyOn();
  await until("the view to follow", isCentered);

  await swipe(phone, [
    { x: 100, y: 200 },
    { x: 300, y: 250 },
  ]);
  await flyOn();
  assert.ok(!(await isCentered()));
  await press(phone, "Back to boid 0");
  await until("the view to follow again", isCentered);
  await phone.getByText("Back to boid").waitFor({ state: "hidden" });
});

test("food that is held still is where it is drawn, also after it was eaten up", async (t) => {
  const eater = straightFlight([{ x: 400, y: 400, hunger: 0 }], { feeding: { reach: 50, gain: 0, bite: 300 } });
  const server = await startServer(t, { ...eater, food: [{ x: 200, y: 200 }] });
  const phone = await (await device(t, SMALL_PHONE)).visit(server.url);
  const place = { x: 400, y: 420 };
  const isThere = async () => isNear((await server.state()).food[0], place, 5);
  const lift = await touchAndMove(phone, [await onScreen(phone, { x: 200, y: 200 }), await onScreen(phone, place)]);
  await until("the food to arrive", isThere);
  await server.room("POST", "step");
  assert.equal((await server.room("GET", "metrics")).species.birds.bites, 1);
  await until("the food to be under the finger", isThere);
  await lift();
});

test("a slider that rests under the finger is still one drag under a cooldown", async (t) => {
  const server = await startServer(t, "worksheet");
  await server.room("PATCH", "policy", { cooldowns: { set: 600 } });
  const sent = [];
  const phone = await (await device(t, SMALL_PHONE)).visitPatiently(server.url, (page) =>
    page.on("websocket", (socket) =>
      socket.on("framesent", ({ payload }) => JSON.parse(payload).command?.type === "set" && sent.push(payload)),
    ),
  );
  await openTab(phone, "Tune");
  const from = await middle(slider(phone, "Escape distance"));
  const lift = await touchAndMove(phone, [from, { x: from.x - 80, y: from.y }]);
  await answered(phone);
  // Whether they come within the server's second depends on the machine, so only that they come is checked.
  const whileMoving = sent.length;
  await until("the value to be sent again and again", () => sent.length >= whileMoving + 4);
  assert.equal(new Set(sent.slice(-3).map((text) => JSON.parse(text).command.value)).size, 1);
  await lift();
});

test("a double click or a double tap acts once, but Step takes both", async (t) => {
  const server = await startServer(t, "worksheet");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const tab = await cardOf(host, "prey", "Rules");
  // The second click comes once the next rule has moved into the place of the first.
  const remove = tab.getByRole("button", { name: "Remove the rule escape" });
  await remove.scrollIntoViewIfNeeded();
  const { x, y } = await middle(remove);
  await host.mouse.click(x, y);
  await sees(tab, "1. dodge");
  await host.mouse.down({ clickCount: 2 });
  await host.mouse.up({ clickCount: 2 });
  await answered(host);
  assert.equal(await ruleNames(server), "dodge,feed,roam");
  await doubleTap(host, { x, y }, () => sees(tab, "1. feed"));
  await answered(host);
  assert.equal(await ruleNames(server), "feed,roam");

  await pickBuildTool(host, "Obstacle");
  await doubleTap(host, await onScreen(host, { x: 400, y: 400 }));
  await host.getByRole("button", { name: "Step" }).dblclick();
  await untilSeen(host, "two steps", ({ tick }) => tick === 2);
  assert.equal((await seenBy(host)).obstacles.length, 1);

  await openTab(host, "Rewind");
  await host.getByLabel("Name this moment").fill("Here");
  await host.getByRole("button", { name: "Bookmark" }).dblclick();
  await host.getByRole("button", { name: "Go to Here" }).first().waitFor();
  await host.getByRole("button", { name: "Fork" }).dblclick();
  await sees(host, "In step at tick 2");
  assert.equal((await server.room("GET", "timeline")).bookmarks.length, 1);
  assert.equal((await server.api("GET", "rooms")).rooms.length, 2);
});

test("on a slow link, a typed condition survives a quick click on the rule's arrow", async (t) => {
  const server = await startServer(t, "worksheet");
  const relay = await startRelay(t, server.port);
  const host = await (await device(t, LAPTOP)).visit(`${relay.url}#key=${KEY}`);
  const tab = await cardOf(host, "prey", "Rules");
  await tab.getByLabel("When to escape").fill("speed > 2");
  relay.delayMs = 400;
  await press(host, "Move escape down");
  await until("the new order", async () => (await ruleNames(server)) === "dodge,escape,feed,roam");
  assert.equal((await preyOf(server)).rules[1].when, "speed > 2");
});

test("a pinch that starts as a drag draws no obstacle, and one across an edge is taken from either side", async (t) => {
  const server = await startServer(t, straightFlight([], {}, { obstacles: [{ x: 10, y: 600, radius: 90 }] }));
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await pickBuildTool(host, "Remove");
  await tapWorld(host, { x: 760, y: 600 });
  await untilSeen(host, "no obstacle", ({ obstacles }) => obstacles.length === 0);

  await pickBuildTool(host, "Obstacle");
  const hand = await fingers(host);
  await hand.down({ x: 500, y: 300 });
  await hand.move({ x: 460, y: 300 });
  await hand.down({ x: 460, y: 300 }, { x: 600, y: 300 });
  await hand.up();
  await answered(host);
  assert.deepEqual((await server.state()).obstacles, []);
});

test("on a laptop and on a phone either way up, no control lies over the world", async (t) => {
  const server = await startServer(t, "worksheet");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  for (const [width, height] of [
    [1366, 768],
    [900, 600],
    [720, 390],
    [390, 720],
  ]) {
    await host.setViewportSize({ width, height });
    for (const from of [
      { x: 400, y: 790 },
      { x: 20, y: 20 },
      { x: 780, y: 20 },
    ]) {
      await server.room("PUT", "food/0", from);
      await untilSeen(host, "the food", ({ food }) => isNear(food[0], from));
      await dragInWorld(host, from, { x: 400, y: 400 });
      await untilSeen(host, `the food dragged at ${width}`, ({ food }) => isNear(food[0], { x: 400, y: 400 }, 8));
      await until("the drag to end", () => onStage(host, ({ props }) => !props.held));
    }
  }
  // A quick drag must not cost the next tap.
  await dragInWorld(host, { x: 400, y: 400 }, { x: 700, y: 700 });
  await host.getByRole("button", { name: "Step" }).tap();
  await untilSeen(host, "the step", ({ tick }) => tick === 1);
});

test("a wide world opens on an upright phone with its food in view, and the hint follows the view", async (t) => {
  const server = await startServer(t, "meadow");
  const places = [
    { x: 100, y: 200 },
    { x: 900, y: 700 },
  ];
  for (const [id, place] of places.entries()) await server.room("PUT", `food/${id}`, place);
  const phone = await (await device(t, SMALL_PHONE)).visit(server.url);
  for (const place of places) {
    const { x } = await onScreen(phone, place);
    assert.ok(x > 20 && x < 370, `food at ${x}`);
  }
  await sees(phone, "Drag the food");
  await phone.locator("flock-stage").focus();
  for (let presses = 0; presses < 5; presses++) await phone.keyboard.press("+");
  await phone.getByText("Drag the food").waitFor({ state: "detached" });
});
