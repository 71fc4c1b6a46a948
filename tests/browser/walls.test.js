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
import { closeUp } from "./rig/pixels.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();
const isWall = (red, green, blue) => red === 0x84 && green === 0x96 && blue === 0xc4;

async function building(t, more) {
  const server = await startServer(t, straightFlight([{ x: 700, y: 700, vx: 0 }], {}, more));
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await pickTool(host, "Wall");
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
  return { host, walls, untilWalls };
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

  await dragInWorld(host, { x: 250, y: 200 }, { x: 50, y: 100 });
  await untilWalls(wall(0, 100, 300, 100), wall(400, 200, 400, 800));
  await pickTool(host, "Remove");
  await tapWorld(host, { x: 150, y: 104 });
  await untilWalls(wall(400, 200, 400, 800));

  await press(host, "Undo");
  await untilWalls(wall(400, 200, 400, 800), wall(0, 100, 300, 100));
  await host.keyboard.press("Control+z");
  await untilWalls(wall(400, 200, 400, 800), wall(100, 200, 400, 200));
  await host.keyboard.press("Control+z");
  await untilWalls(wall(100, 200, 400, 200));
});

test("a stroke that comes back to its start is closed, and Reset keeps it", async (t) => {
  const { host, walls, untilWalls } = await building(t);
  const hand = await fingers(host);
  const corners = wall(200, 200, 350, 202, 500, 200, 500, 500, 200, 500, 206, 210);
  for (const [index, [x, y]] of corners.entries()) await hand[index ? "move" : "down"](await onScreen(host, { x, y }));
  await hand.up();
  await untilWalls(wall(200, 200, 500, 200, 500, 500, 200, 500, 200, 200));
  const [pen] = await walls();
  assert.deepEqual(pen[4], pen[0]);

  await openTab(host, "World");
  await press(host, "Reset");
  await until("the new run", () => onStage(host, ({ room }) => room.world.legend.run === 2));
  assert.deepEqual(await walls(), [pen]);
});

test("Reset puts back a wall that a formula places, and keeps those that were drawn", async (t) => {
  const formulas = { "walls.0.points.1.0": "300 + 100" };
  const { host, untilWalls } = await building(t, { walls: [{ points: wall(100, 200, 400, 200) }], formulas });
  await dragInWorld(host, { x: 250, y: 200 }, { x: 350, y: 300 });
  await dragInWorld(host, { x: 100, y: 500 }, { x: 400, y: 500 });
  await untilWalls(wall(200, 300, 500, 300), wall(100, 500, 400, 500));
  await openTab(host, "World");
  await press(host, "Reset");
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
  await keys("ArrowUp");
  await drag("ArrowLeft");
  await untilWall("-1,0,1,0,1,2");
  await pickTool(host, "Remove");
  await host.locator("flock-stage").focus();
  await keys("Enter");
  await untilWall("");
});
