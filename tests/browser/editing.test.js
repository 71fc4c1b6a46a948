// The host changes a world by hand, and anyone asks a boid why.

import assert from "node:assert/strict";
import test from "node:test";
import {
  download,
  dragInWorld,
  enter,
  isNear,
  onScreen,
  openTab,
  PHONE,
  pickTool,
  press,
  sees,
  sharedBrowser,
  slider,
  tapWorld,
  unfold,
  untilSeen,
} from "./rig/browser.js";
import { cardOf, hosting, pickBuildTool, upload } from "./rig/host.js";
import { closeUp } from "./rig/pixels.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

test("rules are edited in place, and a mistake is marked where it is", async (t) => {
  const { server, host, untilScenario } = await hosting(t, device, "worksheet");
  const tab = await cardOf(host, "prey", "Rules");
  const condition = tab.getByLabel("When to escape");
  await condition.fill("distance(predater) < 100");
  await condition.press("Enter");
  await sees(tab.locator(".fault"), /predator/);
  assert.equal(await tab.locator("mark").textContent(), "predater");

  // Someone else's slider must not wipe what the host is typing.
  await server.room("PATCH", "species/prey", { max_speed: 4 });
  await server.room("POST", "step");
  await untilSeen(host, "the step", ({ tick }) => tick === 1);
  assert.equal(await condition.inputValue(), "distance(predater) < 100");

  await condition.fill("distance(predator) < 100");
  await condition.press("Enter");
  await untilScenario("the condition", ({ species }) => species.prey.rules[0].when === "distance(predator) < 100");
  await tab.getByRole("group", { name: "Behaviors of escape" }).getByLabel("cohesion").uncheck();
  await untilScenario("the behavior", ({ species }) => !species.prey.rules[0].do.includes("cohesion"));

  await tab.getByLabel("Rule name").fill("feel lonely");
  await press(host, "Add rule");
  await sees(tab, "4. feel lonely");
  await press(host, "Remove the rule dodge");
  await untilScenario(
    "the list",
    ({ species }) => species.prey.rules.map(({ name }) => name).join() === "escape,feed,feel lonely,roam",
  );
});

test("the host adds a species, gives it a behavior, and tunes it", async (t) => {
  const { host, untilScenario } = await hosting(t, device, "worksheet");
  await enter((await openTab(host, "Build")).getByLabel("Name of a new species"), "gulls");
  await untilSeen(host, "the gulls", ({ counts }) => counts.gulls === 6);
  const gulls = await cardOf(host, "gulls", "Behaviors");
  await gulls.getByLabel("Kind").selectOption("flee");
  await gulls.getByLabel("Target").selectOption("predator");
  await press(host, "Add behavior");
  await untilScenario("the behavior", ({ species }) => species.gulls.behaviors.flee?.target === "predator");

  await slider(host, "How many, gulls").fill("12");
  await untilSeen(host, "more gulls", ({ counts }) => counts.gulls === 12);
  await unfold(gulls, "Life and death", "Body and senses");
  await gulls.getByRole("switch", { name: "Energy" }).check();
  await slider(host, "Reach, gulls feeding").fill("33");
  await gulls.getByLabel("Color", { exact: true }).selectOption("rainbow");
  await untilScenario(
    "the values",
    ({ species: { gulls } }) => gulls.feeding?.reach === 33 && gulls.color === "rainbow",
  );
});

test("obstacles are drawn, moved and removed, and a paused boid is dragged", async (t) => {
  const { server, host } = await hosting(t, device, straightFlight([{ x: 600, y: 200 }]));
  await pickBuildTool(host, "Obstacle");
  await dragInWorld(host, { x: 300, y: 300 }, { x: 380, y: 300 });
  await untilSeen(
    host,
    "the obstacle",
    ({ obstacles }) => obstacles.length === 1 && Math.abs(obstacles[0].size - 80) < 3,
  );
  await dragInWorld(host, { x: 310, y: 300 }, { x: 310, y: 450 });
  await untilSeen(host, "the obstacle moved", ({ obstacles }) => isNear(obstacles[0], { x: 300, y: 450 }));
  await pickBuildTool(host, "Remove");
  await tapWorld(host, { x: 300, y: 450 });
  await untilSeen(host, "no obstacle", ({ obstacles }) => obstacles.length === 0);

  await pickTool(host, "Ask why");
  await dragInWorld(host, { x: 600, y: 200 }, { x: 500, y: 400 });
  await until("the boid to move", async () => isNear((await server.state()).boids[0], { x: 500, y: 400 }));
});

test("a scenario goes out as a file and comes back, and a bad file is explained by line", async (t) => {
  const { host } = await hosting(t, device, "worksheet");
  const tab = await openTab(host, "Build");
  const text = (await download(host, tab.getByRole("button", { name: "Download this world" }))).bytes.toString();
  await upload(host, "ours.toml", text.replace("max_speed", "max_sped"));
  await sees(host.getByRole("dialog").locator(".fault"), /max_sped[\s\S]*max_speed/);
  await upload(host, "ours.toml", text.replace("count = 100", "count = 7"));
  await untilSeen(host, "the uploaded scenario", ({ counts }) => counts.prey === 7);
});

test("a seed is exact or refused", async (t) => {
  const { server, host } = await hosting(t, device, "worksheet");
  const tab = await unfold(await openTab(host, "Watch"), "Other ways to start");
  await tab.getByLabel("Seed").fill("9007199254740993");
  await press(host, "Use this seed");
  await sees(tab, "A seed is a whole number");
  assert.equal((await server.room("GET", "")).seed, 1);
  await tab.getByLabel("Seed").fill("9007199254740991");
  await press(host, "Use this seed");
  await until("the seed", async () => (await server.room("GET", "")).seed === Number.MAX_SAFE_INTEGER);
});

test("the inspector draws a boid's forces, and says when the boid is caught", async (t) => {
  const scenario = straightFlight([{ x: 400, y: 400 }], { max_speed: 0.01, behaviors: { drift: { y: 1 } } });
  scenario.species.hawk = { max_speed: 5, boids: [{ x: 300, y: 400, vx: 5 }], catching: { target: "birds" } };
  const server = await startServer(t, scenario);
  const phone = await (await device(t, PHONE)).visit(server.url);
  await tapWorld(phone, { x: 405, y: 395 });
  await sees(phone.locator(".forces").first(), "1, down");
  const { x, y } = await onScreen(phone, { x: 400, y: 400 });
  const isArrow = (red, green, blue) => red > 230 && green > 150 && blue < 110;
  assert.ok((await closeUp(phone, { x, y: y + 50 }, 10)).find(isArrow).length >= 20);
  assert.equal((await closeUp(phone, { x, y: y - 50 }, 10)).find(isArrow).length, 0);

  await server.room("POST", "step", { ticks: 25 });
  await sees(phone, "Boid 0 is gone: it was caught");
});
