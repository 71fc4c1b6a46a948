// Nothing that the host built is lost: Undo, Reset, and files.

import assert from "node:assert/strict";
import test from "node:test";
import {
  answered,
  download,
  dragInWorld,
  enter,
  isNear,
  middle,
  openTab,
  PHONE,
  pickTool,
  press,
  sees,
  sharedBrowser,
  slider,
  swipe,
  tapWorld,
  unfold,
  untilSeen,
  wasTold,
} from "./rig/browser.js";
import { cardOf, chooseScenario, hosting, pickBuildTool, upload } from "./rig/host.js";
import { until } from "./rig/programs.js";

const device = sharedBrowser();

/** Draws two obstacles and adds a food. */
async function build(host) {
  await pickBuildTool(host, "Obstacle");
  await tapWorld(host, { x: 100, y: 600 });
  await dragInWorld(host, { x: 600, y: 600 }, { x: 660, y: 600 });
  await pickTool(host, "Add food");
  await tapWorld(host, { x: 400, y: 100 });
  await untilSeen(host, "what was built", ({ food, obstacles }) => food.length === 2 && obstacles.length === 2);
}

const placesOf = (things) => things.map(({ x, y, radius }) => ({ x, y, radius }));

test("Undo takes back the host's changes one by one, and leaves the clock and a student's change alone", async (t) => {
  const { server, host, scenario, untilScenario } = await hosting(t, device, "worksheet");
  const before = await scenario();
  await openTab(host, "Watch");
  const from = await middle(slider(host, "Prey speed"));
  await swipe(host, [from, { x: from.x + 120, y: from.y }]);
  await answered(host);
  await cardOf(host, "prey", "Rules");
  await press(host, "Remove the rule dodge");
  await sees(host, "2. feed");
  const phone = await (await device(t, PHONE)).visit(server.url);
  await enter((await openTab(phone, "Tune")).getByLabel("Predator speed, exactly"), "5");
  await untilScenario("the student's change", ({ species }) => species.predator.max_speed === 5);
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
  await host.getByRole("button", { name: "Undo", exact: true, disabled: true }).waitFor();
  await press(host, "Redo");
  await host.keyboard.press("Control+y");
  await sees(host, "2. feed");
  assert.ok((await scenario()).species.prey.max_speed > 4);
});

test("an obstacle that was drawn, moved and removed is undone back to nothing", async (t) => {
  const { host } = await hosting(t, device, "worksheet");
  const untilObstacleAt = (place) =>
    untilSeen(host, "the obstacle", ({ obstacles }) =>
      place ? obstacles[0] && isNear(obstacles[0], place) : !obstacles[0],
    );
  const first = { x: 300, y: 600 };
  const second = { x: 500, y: 600 };
  await pickBuildTool(host, "Obstacle");
  await tapWorld(host, first);
  await untilObstacleAt(first);
  await dragInWorld(host, first, second);
  await untilObstacleAt(second);
  await pickBuildTool(host, "Remove");
  await tapWorld(host, second);
  await untilObstacleAt(null);
  for (const place of [second, first, null]) {
    await press(host, "Undo");
    await untilObstacleAt(place);
  }
});

test("removing a species that is in use says that more went with it, and Undo offers its very boids back", async (t) => {
  const { server, host, scenario, untilScenario } = await hosting(t, device, "meadow");
  await server.room("POST", "step", { ticks: 50 });
  const [before, { hash }] = [await scenario(), await server.state()];
  await cardOf(host, "predator");
  await press(host, "Remove the species predator");
  await wasTold(host, /Removed predator, and all that used it/);
  await untilScenario("the species to go", ({ species }) => !species.predator);
  await press(host, "Undo");
  await untilScenario("it back", ({ species }) => species.predator);
  assert.deepEqual(await scenario(), before);
  assert.notEqual((await server.state()).hash, hash);
  await press(host, "Bring them back");
  await until("the boids as they were", async () => (await server.state()).hash === hash);
  await host.getByText("Bring them back").waitFor({ state: "detached" });

  await unfold(await cardOf(host, "prey", "Behaviors"), "More about cohesion");
  await press(host, "Remove the behavior cohesion");
  await untilScenario("the behavior to go", ({ species }) => !species.prey.behaviors.cohesion);
});

test("Undo takes back what a formula did, and gives grass its slider back", async (t) => {
  const { host, scenario, untilScenario } = await hosting(t, device, "ecosystem");
  const before = await scenario();
  const tab = await unfold(await openTab(host, "Build"), "The world and its grass", "Advanced", "Formulas");
  await tab.getByLabel("Value", { exact: true }).fill("species.hunters.sight");
  await enter(tab.getByLabel("Formula", { exact: true }), "7 + tick");
  await untilScenario("the formula", ({ species }) => species.hunters.sight === 7);
  await tab.getByRole("switch", { name: "Grass" }).uncheck();
  await untilScenario("no grass", ({ grass, sliders }) => !grass && sliders.length < before.sliders.length);
  await press(host, "Undo");
  await untilScenario("the grass", ({ grass }) => grass);
  await host.keyboard.press("Control+z");
  await untilScenario("no formula", ({ formulas }) => !formulas);
  assert.deepEqual(await scenario(), before);
});

test("Start again keeps what the host built, and what drops it says so and can be undone", async (t) => {
  const { server, host } = await hosting(t, device, "worksheet");
  await build(host);
  const built = await server.state();
  await server.room("POST", "step", { ticks: 30 });
  await untilSeen(host, "the step", ({ tick }) => tick === 30);
  await unfold(await openTab(host, "Watch"), "Other ways to start");
  await press(host, "Start again");
  await untilSeen(host, "the reset", ({ tick, food, obstacles }) => tick === 0 && food.length + obstacles.length === 4);
  assert.deepEqual(placesOf((await server.state()).obstacles), placesOf(built.obstacles));

  await server.room("POST", "step", { ticks: 20 });
  const { hash } = await server.state();
  await press(host, "Undo all changes");
  await untilSeen(host, "the bare scenario", ({ food, obstacles }) => food.length === 1 && obstacles.length === 0);
  await wasTold(host, /Undo brings back/);
  await press(host, "Undo");
  await untilSeen(host, "the world as it was", ({ tick }) => tick === 20);
  assert.equal((await server.state()).hash, hash);
});

test("a downloaded world comes back whole as one of the host's worlds, and so does a recording", async (t) => {
  const { server, host } = await hosting(t, device, "worksheet");
  await build(host);
  await server.room("POST", "step", { ticks: 40 });
  const built = await server.state();
  const scenario = await download(host, host.getByRole("button", { name: "Download this world" }));
  const recording = await download(host, (await openTab(host, "Rewind")).getByRole("button", { name: /recording/ }));

  await chooseScenario(host, /^Vicsek/);
  await untilSeen(host, "another world", ({ counts }) => counts.particles);
  await upload(host, "Our pond (2).toml", scenario.bytes);
  await host.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal((await server.room("GET", "")).saved_as, "Our_pond_2");
  const { food, obstacles } = await server.state();
  assert.deepEqual(placesOf([food[1], ...obstacles]), placesOf([built.food[1], ...built.obstacles]));

  await upload(host, "lesson.flock", recording.bytes);
  await untilSeen(host, "the recording's end", ({ tick }) => tick === 40);
  assert.equal((await server.state()).hash, built.hash);
});
