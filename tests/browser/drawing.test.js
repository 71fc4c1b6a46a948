// What is on the screen, pixel by pixel.

import assert from "node:assert/strict";
import test from "node:test";
import {
  dragInWorld,
  isNear,
  LAPTOP,
  launchChromium,
  newDevice,
  onScreen,
  onStage,
  openTab,
  PHONE,
  press,
  seenBy,
  sees,
  setPreference,
  sharedBrowser,
  swipe,
  untilSeen,
} from "./rig/browser.js";
import { closeUp, isFood, isMagenta, middleOf, screenshot } from "./rig/pixels.js";
import { atEnd, until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();
const SMALL = { viewport: { width: 760, height: 600 }, hasTouch: true };

const painterOf = (page) => onStage(page, ({ painter }) => painter.kind);

async function loseContext(page) {
  await onStage(page, ({ painter }) =>
    painter.canvas.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext(),
  );
  await until("the fallback", async () => (await painterOf(page)) === "canvas");
}

/** Notices and head counts come when they will, and would show in a comparison of two screenshots. */
const showOnlyTheWorld = (page) =>
  onStage(page, (stage) => {
    for (const other of stage.parentElement.children) if (other !== stage) other.style.visibility = "hidden";
  });

/** Steps a frame's worth of ticks at a time, as a running world does. */
async function fly(server, page, frames) {
  for (let frame = 0; frame < frames; frame++) {
    const { tick } = await server.room("POST", "step", { ticks: 3 });
    await untilSeen(page, "the step", (seen) => seen.tick === tick);
  }
}

async function assertBoidAt(page, place) {
  const expected = await onScreen(page, place);
  const points = (await screenshot(page)).find(isMagenta);
  assert.ok(points.length > 10 && isNear(middleOf(points), expected, 4), `${points.length} pixels`);
}

test("it draws with WebGL, and goes on drawing when the context is lost", async (t) => {
  const server = await startServer(t, straightFlight([{ x: 200, y: 300, vx: 10 }]));
  const page = await (await device(t, SMALL)).visit(server.url);
  assert.equal(await painterOf(page), "webgl");
  await assertBoidAt(page, { x: 200, y: 300 });
  await loseContext(page);
  await fly(server, page, 2);
  await assertBoidAt(page, { x: 260, y: 300 });
});

test("each boid of a crowd is drawn, and one that is removed leaves no ghost", async (t) => {
  const crowd = Array.from({ length: 1500 }, () => ({ x: 200, y: 300 }));
  const server = await startServer(t, straightFlight([...crowd, { x: 600, y: 300 }]));
  const page = await (await device(t, SMALL)).visit(server.url);
  const lastOne = async () =>
    (await closeUp(page, await onScreen(page, { x: 600, y: 300 }), 10)).find(isMagenta).length;
  assert.ok((await lastOne()) > 10);
  await server.room("DELETE", "boids/1500");
  await untilSeen(page, "one fewer", ({ counts }) => counts.birds === 1500);
  assert.equal(await lastOne(), 0);
});

test("it draws with WebGL off", async (t) => {
  const server = await startServer(t, straightFlight([{ x: 200, y: 300 }]));
  const browser = await launchChromium("--disable-3d-apis");
  atEnd(t, () => browser.close());
  const page = await (await newDevice(t, browser, SMALL)).visit(server.url);
  assert.equal(await painterOf(page), "canvas");
  await assertBoidAt(page, { x: 200, y: 300 });
});

for (const painter of ["webgl", "canvas"]) {
  test(`on ${painter}, a trail through a corner is short, and leaves exactly the background`, async (t) => {
    const server = await startServer(t, straightFlight([], { trail: 30 }));
    const page = await (await device(t, SMALL)).visit(`${server.url}?view=student`);
    if (painter === "canvas") await loseContext(page);
    await showOnlyTheWorld(page);
    const background = await screenshot(page);
    const strayPixels = async (...places) => {
      const near = await Promise.all(places.map((place) => onScreen(page, place)));
      const points = (await screenshot(page)).find(isMagenta);
      for (const place of near)
        assert.ok(
          points.some((point) => isNear(point, place, 40)),
          "something is drawn there",
        );
      return points.filter((point) => !near.some((place) => isNear(point, place, 70))).length;
    };

    await server.room("PATCH", "species/birds", { boids: [{ x: 760, y: 760, vx: 3, vy: 3 }] });
    await server.room("POST", "reset");
    await fly(server, page, 7);
    assert.equal(await strayPixels({ x: 790, y: 790 }, { x: 15, y: 15 }), 0);
    await server.room("POST", "reset");
    await untilSeen(page, "the reset", ({ tick }) => tick === 0);
    assert.equal(await strayPixels({ x: 760, y: 760 }), 0);

    await fly(server, page, 3);
    await server.room("DELETE", "boids/0");
    await fly(server, page, 11);
    const { data } = await screenshot(page);
    assert.equal(data.filter((byte, at) => byte !== background.data[at]).length, 0);
  });
}

test("every color mode shows, and dark and white boids stand out on both grounds", async (t) => {
  const bird = (x, more) => ({ x, y: 400, vx: 1, ...more });
  const species = (color, boids, more) => ({ color, boids, size: 60, max_speed: 5, ...more });
  const rules = [
    { name: "fast", when: "speed > 2", do: [] },
    { name: "slow", do: [] },
  ];
  const server = await startServer(t, {
    world: { width: 800, height: 800 },
    species: {
      a: species("heading", [bird(210), bird(290, { vx: -1 })]),
      b: species("rainbow", [bird(370), bird(450)]),
      c: species("#000000", [bird(690)]),
      d: species("hunger", [bird(50, { hunger: 900 }), bird(130, { hunger: 8 })], { feeding: {} }),
      e: species("rule", [bird(530, { vx: 3 }), bird(610)], { rules }),
    },
  });
  const page = await (await device(t, SMALL)).visit(server.url);
  await server.room("POST", "step");
  await untilSeen(page, "the step", ({ tick }) => tick === 1);
  const colors = [];
  for (const boid of (await server.state()).boids)
    colors.push([...(await closeUp(page, await onScreen(page, boid), 1)).data.subarray(0, 3)]);
  const [right, left, first, second, black, fed, starved, fast, slow] = colors;
  const differ = (a, b) => Math.hypot(...a.map((part, i) => part - b[i])) > 100;
  assert.deepEqual(fed, [255, 66, 77]);
  assert.ok(starved.every((part) => part > 240));
  assert.ok(differ(right, left) && differ(first, second) && differ(fast, slow));
  assert.ok(black.every((part) => part > 90));
  await sees(page.getByRole("list", { name: "Legend" }), "slow");

  await setPreference(page, "Light theme", true);
  const around = await closeUp(page, await onScreen(page, { x: 130, y: 400 }), 14);
  assert.ok(around.find((red) => red > 240).length > 400 && around.find((red) => red < 170).length > 20);
});

test("an obstacle on the edge of a world that wraps is drawn on both sides, and not beyond", async (t) => {
  const server = await startServer(t, straightFlight([], {}, { obstacles: [{ x: 0, y: 400, radius: 100 }] }));
  const page = await (await device(t, LAPTOP)).visit(server.url);
  const colorAt = async (x) => [...(await closeUp(page, await onScreen(page, { x, y: 400 }), 1)).data.subarray(0, 3)];
  const obstacle = [0x1b, 0x25, 0x40];
  assert.deepEqual([await colorAt(88), await colorAt(712)], [obstacle, obstacle]);
  assert.notDeepEqual(await colorAt(-88), obstacle);
});

test("food fades as it is eaten", async (t) => {
  const eater = straightFlight(
    [{ x: 400, y: 480, hunger: 0 }],
    { feeding: { reach: 100, gain: 0, bite: 10 } },
    { food: [{ x: 400, y: 400 }] },
  );
  const server = await startServer(t, eater);
  const page = await (await device(t, SMALL)).visit(server.url);
  const green = async () => (await closeUp(page, await onScreen(page, { x: 400, y: 400 }), 1)).data[1];
  const full = await green();
  await server.room("POST", "step", { ticks: 22 });
  await untilSeen(page, "less food", ({ food }) => food[0].size < 50);
  assert.ok(full > 220 && (await green()) < 0.6 * full);
});

for (const deviceScaleFactor of [1, 1.25, 3]) {
  test(`at a pixel ratio of ${deviceScaleFactor}, upright and turned, it is sharp and food lands under the finger`, async (t) => {
    const server = await startServer(t, straightFlight([], {}, { food: [{ x: 200, y: 200 }] }));
    const page = await (await device(t, { ...PHONE, deviceScaleFactor })).visit(server.url);
    for (const [viewport, finger] of [
      [PHONE.viewport, { x: 300, y: 500 }],
      [
        { width: 844, height: 390 },
        { x: 380, y: 150 },
      ],
    ]) {
      await page.setViewportSize(viewport);
      await until("canvases of the screen's own size", () =>
        onStage(
          page,
          (stage, { right, ratio }) => {
            const box = stage.getBoundingClientRect();
            const isSharp = (canvas) => canvas.width === Math.round(box.width * ratio);
            return (
              innerWidth === right && box.right > right - 100 && [...stage.querySelectorAll("canvas")].every(isSharp)
            );
          },
          { right: viewport.width, ratio: deviceScaleFactor },
        ),
      );
      await swipe(page, [await onScreen(page, (await seenBy(page)).food[0]), finger]);
      await until("the food to land", async () =>
        isNear(await onScreen(page, (await server.state()).food[0]), finger, 1),
      );
      await until("the hold to end", () =>
        onStage(page, ({ props, room }) => !props.held && room.status.holds.length === 0),
      );
      assert.ok(isNear(middleOf((await closeUp(page, finger, 20)).find(isFood)), finger, 1.5));
    }
  });
}

test("food dragged downward by touch moves, the page stays put, and the panel still scrolls", async (t) => {
  const server = await startServer(t, "worksheet");
  await server.room("PUT", "food/0", { x: 400, y: 150 });
  const page = await (await device(t, PHONE)).visit(server.url);
  const tab = await openTab(page, "Charts");
  await sees(tab, "Polarization");
  const openedAt = await page.evaluate(() => performance.timeOrigin);
  await dragInWorld(page, { x: 400, y: 150 }, { x: 400, y: 700 });
  await untilSeen(page, "the food lower down", ({ food }) => isNear(food[0], { x: 400, y: 700 }, 5));
  assert.deepEqual(await page.evaluate(() => [performance.timeOrigin, scrollY, visualViewport.offsetTop]), [
    openedAt,
    0,
    0,
  ]);

  const { x, y, height } = await tab.boundingBox();
  await swipe(page, [
    { x: x + 8, y: y + height - 20 },
    { x: x + 8, y: y + 20 },
  ]);
  await until("the panel to scroll", () => tab.evaluate(({ scrollTop }) => scrollTop > 100));
});

test("pinch, wheel and drag move only this viewer's camera", async (t) => {
  const server = await startServer(t, "worksheet");
  await server.room("PUT", "food/0", { x: 10, y: 10 });
  const { hash } = await server.state();
  const page = await (await device(t, LAPTOP)).visit(server.url);
  const camera = () => onStage(page, ({ camera: { x, scale } }) => ({ x, scale }));
  const whole = await camera();
  await swipe(
    page,
    [
      { x: 500, y: 350 },
      { x: 400, y: 350 },
    ],
    [
      { x: 600, y: 350 },
      { x: 700, y: 350 },
    ],
  );
  await until("a threefold zoom", async () => Math.abs((await camera()).scale / whole.scale - 3) < 0.05);
  const zoomed = await camera();
  await swipe(page, [
    { x: 600, y: 350 },
    { x: 400, y: 350 },
  ]);
  await until("a pan of 200 pixels", async () => Math.abs(((await camera()).x - zoomed.x) * zoomed.scale - 200) < 2);
  await page.mouse.move(550, 350);
  await page.mouse.wheel(0, 200);
  await until("a wider view", async () => (await camera()).scale < 0.8 * zoomed.scale);
  await press(page, "Show the whole world");
  assert.deepEqual(await camera(), whole);
  assert.equal((await server.state()).hash, hash);
});

test("full screen hides the controls and keeps trails, which in the end fade to nothing", async (t) => {
  const server = await startServer(t, straightFlight([{ x: 100, y: 400, vx: 10 }]));
  const page = await (await device(t, SMALL)).visit(server.url);
  await press(page, "Full screen");
  await page.locator(".dock").waitFor({ state: "hidden" });
  const trail = async () => (await closeUp(page, await onScreen(page, { x: 220, y: 400 }), 10)).data;
  const background = await trail();
  await fly(server, page, 10);
  await server.room("DELETE", "boids/0");
  await fly(server, page, 5);
  assert.ok(!(await trail()).equals(background));
  for (const ticks of [1800, 1800]) {
    const { tick } = await server.room("POST", "step", { ticks });
    await untilSeen(page, "half a minute on", (seen) => seen.tick === tick);
  }
  assert.ok((await trail()).equals(background));
  await page.keyboard.press("Escape");
  await page.locator(".dock").waitFor();
});

test("a huge world comes as a labeled sample, and whole once zoomed in", async (t) => {
  const crowd = { world: { width: 10_000, height: 10_000 }, species: { birds: { count: 250_000, max_speed: 1 } } };
  const server = await startServer(t, crowd);
  const page = await (await device(t, SMALL)).visit(server.url);
  await sees(page, /A sample: 1 boid in \d+/);
  assert.ok((await seenBy(page)).counts.birds < 250_000);
  await page.locator("flock-stage").focus();
  for (let presses = 0; presses < 9; presses++) await page.keyboard.press("+");
  await page.getByText("A sample").waitFor({ state: "detached" });
  assert.ok((await seenBy(page)).counts.birds > 500);
});
