// The host draws, moves and erases walls.

import assert from "node:assert/strict";
import test from "node:test";
import {
  dragInWorld,
  fingers,
  LAPTOP,
  onScreen,
  onStage,
  openTab,
  pickTool,
  press,
  sharedBrowser,
  tapWorld,
} from "./rig/browser.js";
import { pickBuildTool } from "./rig/host.js";
import { closeUp } from "./rig/pixels.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();
const isWall = (red, green, blue) => red === 0x84 && green === 0x96 && blue === 0xc4;

async function building(t, more) {
  const server = await startServer(t, straightFlight([{ x: 700, y: 700, vx: 0 }], {}, more));
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await pickBuildTool(host, "Wall");
  const walls = async () => ((await server.state()).walls ?? []).map(({ points }) => points);
  /** Waits until the server and the page both have these walls, to the nearest ten units. */
  const untilWalls = (...wanted) =>
    until(`the walls ${JSON.stringify(wanted)}`, async () => {
      const shown = await onStage(host, ({ room }) =>
        [...room.world.walls.values()].map((wall) => wall.map(({ x, y }) => [x, y])),
      );
      const roughly = (all) =>
        JSON.stringify(all, (_, value) => (typeof value === "number" ? 10 * Math.round(value / 10) : value));
      return [await walls(), shown].every((all) => roughly(all) === JSON.stringify(wanted));
    });
  return { server, host, walls, untilWalls };
}

const wall = (...numbers) => numbers.flatMap((x, index) => (index % 2 ? [] : [[x, numbers[index + 1]]]));

test("a finger draws, joins, moves and erases walls, and Undo takes each back", async (t) => {
  const { host, walls, untilWalls } = await building(t);
  await dragInWorld(host, { x: 100, y: 200 }, { x: 400, y: 200 });
  await untilWalls(wall(100, 200, 400, 200));
  assert.ok((await closeUp(host, await onScreen(host, { x: 250, y: 200 }), 5)).find(isWall).length >= 10);

  // It starts and ends a little off, and leaves no gap at the other wall or at the world's edge.
  await dragInWorld(host, { x: 406, y: 206 }, { x: 400, y: 790 });
  await untilWalls(wall(100, 200, 400, 200), wall(400, 200, 400, 800));
  const [first, second] = await walls();
  assert.deepEqual([second[0], second[1][1]], [first[1], 800]);

  await pickTool(host, "Move");
  await dragInWorld(host, { x: 250, y: 200 }, { x: 50, y: 100 });
  await untilWalls(wall(0, 100, 300, 100), wall(400, 200, 400, 800));
  await pickBuildTool(host, "Remove");
  await tapWorld(host, { x: 150, y: 104 });
  await untilWalls(wall(400, 200, 400, 800));

  await press(host, "Undo");
  await untilWalls(wall(0, 100, 300, 100), wall(400, 200, 400, 800));
  await host.keyboard.press("Control+z");
  await untilWalls(wall(100, 200, 400, 200), wall(400, 200, 400, 800));
  await host.keyboard.press("Control+z");
  await untilWalls(wall(100, 200, 400, 200));
});

test("a wall branches from the side of another and ends on a third, and no boid gets through the joints", async (t) => {
  const [top, bottom] = [wall(0, 210, 800, 290), wall(0, 610, 800, 530)];
  const { server, host, untilWalls } = await building(t, {
    walls: [{ points: top }, { points: bottom }],
    world: { width: 800, height: 800, edges: "bounce" },
  });
  await dragInWorld(host, { x: 400, y: 258 }, { x: 400, y: 562 });
  await untilWalls(top, bottom, wall(400, 250, 400, 570));

  // These press into both corners.
  const swarm = (y) => ({
    count: 100,
    max_speed: 5,
    noise: 40,
    start_area: [300, 350, 380, 450],
    behaviors: { drift: { x: 1, y } },
  });
  await server.room("PATCH", "scenario", { species: { birds: null, up: swarm(-1), down: swarm(1) } });
  await server.room("POST", "step", { ticks: 600 });
  const { boids } = await server.state();
  assert.ok(boids.filter(({ x }) => x > 380).length > 150);
  assert.deepEqual(
    boids.filter(({ x }) => x > 402),
    [],
  );
});

test("a stroke that comes back to its start is closed, and Start again keeps it", async (t) => {
  const { host, walls, untilWalls } = await building(t);
  const hand = await fingers(host);
  const corners = wall(200, 200, 350, 202, 500, 200, 500, 500, 200, 500, 206, 210);
  for (const [index, [x, y]] of corners.entries()) await hand[index ? "move" : "down"](await onScreen(host, { x, y }));
  await hand.up();
  await untilWalls(wall(200, 200, 500, 200, 500, 500, 200, 500, 200, 200));
  const [pen] = await walls();
  assert.deepEqual(pen[4], pen[0]);

  await openTab(host, "Watch");
  await press(host, "Start again");
  await until("the new run", () => onStage(host, ({ room }) => room.world.legend.run === 2));
  assert.deepEqual(await walls(), [pen]);
});

test("Start again puts back a wall that a formula places, and keeps those that were drawn", async (t) => {
  const formulas = { "walls.0.points.1.0": "300 + 100" };
  const { host, untilWalls } = await building(t, { walls: [{ points: wall(100, 200, 400, 200) }], formulas });
  await dragInWorld(host, { x: 100, y: 500 }, { x: 400, y: 500 });
  await pickTool(host, "Move");
  await dragInWorld(host, { x: 250, y: 200 }, { x: 350, y: 300 });
  await untilWalls(wall(200, 300, 500, 300), wall(100, 500, 400, 500));
  await openTab(host, "Watch");
  await press(host, "Start again");
  await untilWalls(wall(100, 200, 400, 200), wall(100, 500, 400, 500));
});

test("the keyboard draws, moves and erases a wall", async (t) => {
  const { host, walls } = await building(t);
  const keys = async (...names) => {
    for (const name of names) await host.keyboard.press(name);
  };
  const drag = async (...names) => {
    await host.keyboard.down("Shift");
    await keys(...names);
    await host.keyboard.up("Shift");
  };
  const stride = await onStage(host, ({ camera }) => 20 / camera.scale);
  const untilWall = (wanted) =>
    until(`the wall ${wanted}`, async () => {
      const shown = await onStage(host, ({ room }) =>
        [...room.world.walls.values()].flat().flatMap(({ x, y }) => [x, y]),
      );
      return [(await walls()).flat(2), shown].every(
        (all) => all.map((at) => Math.round((at - 400) / stride)).join() === wanted,
      );
    });
  await host.locator("flock-stage").focus();
  await drag("ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown");
  await untilWall("0,0,2,0,2,2");
  await pickTool(host, "Move");
  await host.locator("flock-stage").focus();
  await keys("ArrowUp");
  await drag("ArrowLeft");
  await untilWall("-1,0,1,0,1,2");
  await pickBuildTool(host, "Remove");
  await host.locator("flock-stage").focus();
  await keys("Enter");
  await untilWall("");
});
