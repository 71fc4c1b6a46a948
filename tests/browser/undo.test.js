// Nothing that the host built is lost: Undo, Reset, and files.

import assert from "node:assert/strict";
import test from "node:test";
import {
  answered,
  download,
  dragInWorld,
  isNear,
  middle,
  openTab,
  pickTool,
  press,
  sees,
  sharedBrowser,
  slider,
  swipe,
  tapWorld,
  untilSeen,
  wasTold,
} from "./rig/browser.js";
import { hosting } from "./rig/host.js";

const device = sharedBrowser();

/** Draws two obstacles and adds a food. */
async function build(host) {
  await pickTool(host, "Obstacle");
  await tapWorld(host, { x: 100, y: 600 });
  await dragInWorld(host, { x: 600, y: 600 }, { x: 660, y: 600 });
  const tab = await openTab(host, "World");
  await press(host, "Add food");
  await untilSeen(host, "what was built", ({ food, obstacles }) => food.length === 2 && obstacles.length === 2);
  return tab;
}

const placesOf = (things) => things.map(({ x, y, radius }) => ({ x, y, radius }));

test("Undo takes back the host's changes one by one, and leaves the clock and a student's change alone", async (t) => {
  const { server, host, scenario, untilScenario } = await hosting(t, device, "worksheet");
  const before = await scenario();
  await openTab(host, "Tune");
  const from = await middle(slider(host, "Prey speed"));
  await swipe(host, [from, { x: from.x + 120, y: from.y }]);
  await answered(host);
  await openTab(host, "Rules");
  await press(host, "Remove the rule dodge");
  await sees(host, "2. feed");
  await server.room("PATCH", "species/predator", { max_speed: 5 });
  const { run, tick } = await server.room("POST", "step", { ticks: 30 });

  await press(host, "Undo");
  await sees(host, "2. dodge");
  assert.ok((await scenario()).species.prey.max_speed > 4);
  await host.keyboard.press("Control+z");
  await untilScenario("the speed from before the drag", ({ species }) => species.prey.max_speed === 3);
  before.species.predator.max_speed = 5;
  assert.deepEqual(await scenario(), before);
  const now = await server.room("GET", "");
  assert.deepEqual([now.run, now.tick], [run, tick]);
  await host.getByRole("button", { name: "Undo", disabled: true }).waitFor();
});

test("an obstacle that was drawn, moved and removed is undone back to nothing", async (t) => {
  const { host } = await hosting(t, device, "worksheet");
  const untilObstacleAt = (place) =>
    untilSeen(host, "the obstacle", ({ obstacles }) =>
      place ? obstacles[0] && isNear(obstacles[0], place) : !obstacles[0],
    );
  const first = { x: 300, y: 600 };
  const second = { x: 500, y: 600 };
  await pickTool(host, "Obstacle");
  await tapWorld(host, first);
  await untilObstacleAt(first);
  await dragInWorld(host, first, second);
  await untilObstacleAt(second);
  await pickTool(host, "Remove");
  await tapWorld(host, second);
  await untilObstacleAt(null);
  for (const place of [second, first, null]) {
    await press(host, "Undo");
    await untilObstacleAt(place);
  }
});

test("removing a species that is in use says what uses it, takes that too, and can be undone", async (t) => {
  const { host, scenario, untilScenario } = await hosting(t, device, "meadow");
  const before = await scenario();
  const tab = await openTab(host, "Rules");
  await tab.getByText("Add or remove a species").click();
  for (const [name, uses] of [
    ["predator", ["the behavior evade of prey", "the rule escape of prey", "the slider Predator speed"]],
    [
      "prey",
      [
        "the behavior pursue of predator",
        "the rule hunt of predator",
        "catching by predator",
        "the slider Prey speed",
        "the slider Cohesion",
      ],
    ],
  ]) {
    await tab.getByLabel("Species", { exact: true }).selectOption(name);
    await press(host, "Remove the species shown");
    assert.deepEqual(await host.getByRole("dialog").getByRole("listitem").allTextContents(), uses);
    await press(host, "Remove them all");
    await untilScenario("the species to go", ({ species }) => !species[name]);
    await press(host, "Undo");
    await untilSeen(host, "it back", ({ counts }) => counts.prey === 400 && counts.predator === 1);
    await untilScenario("it back", ({ species }) => species[name]);
    assert.deepEqual(await scenario(), before);
  }

  await tab.getByLabel("Species", { exact: true }).selectOption("prey");
  await tab.getByText("Add or remove a behavior").click();
  await press(host, "Remove the behavior cohesion");
  await sees(host.getByRole("dialog"), "its place in the rule flock");
  await press(host, "Remove them all");
  await untilScenario("the behavior to go", ({ species }) => !species.prey.behaviors.cohesion);
});

test("Reset keeps what the host built, and what drops it says so and can be undone", async (t) => {
  const { server, host } = await hosting(t, device, "worksheet");
  await build(host);
  const built = await server.state();
  await server.room("POST", "step", { ticks: 30 });
  await untilSeen(host, "the step", ({ tick }) => tick === 30);
  await press(host, "Reset");
  await untilSeen(host, "the reset", ({ tick, food, obstacles }) => tick === 0 && food.length + obstacles.length === 4);
  assert.deepEqual(placesOf((await server.state()).obstacles), placesOf(built.obstacles));
  assert.equal((await server.room("GET", "")).scenario_name, "worksheet");

  await server.room("POST", "step", { ticks: 20 });
  const { hash } = await server.state();
  await press(host, "Undo all changes");
  await untilSeen(host, "the bare scenario", ({ food, obstacles }) => food.length === 1 && obstacles.length === 0);
  await wasTold(host, /Undo brings back/);
  await press(host, "Undo");
  await untilSeen(host, "the world as it was", ({ tick }) => tick === 20);
  assert.equal((await server.state()).hash, hash);
});

test("a downloaded world comes back whole under its file's name, and so does a recording", async (t) => {
  const { server, host } = await hosting(t, device, "worksheet");
  const tab = await build(host);
  await server.room("POST", "step", { ticks: 40 });
  const built = await server.state();
  const scenario = await download(host, tab.getByRole("link", { name: "Download" }));
  const recording = await download(host, (await openTab(host, "History")).getByRole("link", { name: /recording/ }));
  const upload = (name, buffer) =>
    tab.locator("[type=file]").setInputFiles({ name, mimeType: "application/octet-stream", buffer });

  await openTab(host, "World");
  await tab.getByRole("button", { name: /^vicsek/ }).click();
  await untilSeen(host, "another world", ({ counts }) => counts.particles);
  await upload("Our pond (2).toml", scenario.bytes);
  await host.getByRole("heading", { name: "Our pond (2)", exact: true }).waitFor();
  const { food, obstacles } = await server.state();
  assert.deepEqual(placesOf([...food, ...obstacles]), placesOf([...built.food, ...built.obstacles]));

  await upload("lesson.flock", recording.bytes);
  await untilSeen(host, "the recording's end", ({ tick }) => tick === 40);
  assert.equal((await server.state()).hash, built.hash);
});
