// The big screen's question and chart, and the charts that people take home.

import assert from "node:assert/strict";
import test from "node:test";
import {
  download,
  LAPTOP,
  onScreen,
  openTab,
  PHONE,
  PROJECTOR,
  press,
  sees,
  sharedBrowser,
  untilSeen,
} from "./rig/browser.js";
import { closeUp } from "./rig/pixels.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

const projecting = async (t, server) => (await device(t, PROJECTOR)).visit(`${server.url}?view=projector`);

/** A bird 249.7 from the food and leaving, which is pulled down while it is within 250 and else up. */
function borderline(idleRules = 0) {
  const idle = Array.from({ length: idleRules }, (_, at) => ({
    name: `idle ${at}`,
    when: `speed > ${50 + at} and neighbors > 3`,
    do: [],
  }));
  const rules = [...idle, { name: "near", when: "distance(food) < 250", do: ["sink"] }, { name: "far", do: ["rise"] }];
  const behaviors = { sink: { kind: "drift", y: 0.1 }, rise: { kind: "drift", y: -0.1 } };
  return straightFlight([{ x: 349.7, y: 400, vx: 2 }], { rules, behaviors }, { food: [{ x: 100, y: 400 }] });
}

test("the question shows the digits that decide it, and the answer what was voted on", async (t) => {
  const server = await startServer(t, borderline());
  const projector = await projecting(t, server);
  await server.room("PUT", "spotlight", { id: 0 });
  await sees(projector, /^distance\(food\) = 249\.7$/);
  await server.room("POST", "step");
  await sees(projector, "Boid 0 followed near");
  assert.equal(await projector.locator(".chosen strong").textContent(), "near");
  await untilSeen(projector, "the step", ({ tick }) => tick === 1);
  const { x, y } = await onScreen(projector, { x: 351.7, y: 400 });
  const isArrow = (red, green, blue) => red > 230 && green > 150 && green < 195 && blue < 110;
  assert.ok((await closeUp(projector, { x, y: y + 65 }, 10)).find(isArrow).length >= 20);
  assert.equal((await closeUp(projector, { x, y: y - 65 }, 10)).find(isArrow).length, 0);
});

test("with many rules the projector shows them all, and a phone the one that holds", async (t) => {
  const server = await startServer(t, borderline(6));
  await server.room("PUT", "spotlight", { id: 0 });
  const projector = await projecting(t, server);
  const phone = await (await device(t, { ...PHONE, viewport: { width: 390, height: 720 } })).visit(server.url);
  await press(phone, "Follow the spotlight");
  const isOnShow = (element) => {
    const { left, bottom } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + 20, bottom - 3));
  };
  assert.ok(await projector.locator(".rule-checks > li").nth(7).evaluate(isOnShow));
  assert.ok(await phone.locator(".chosen").evaluate(isOnShow));
});

test("nothing that points at a boid outlives it or its run", async (t) => {
  const server = await startServer(t, "worksheet");
  const projector = await projecting(t, server);
  const phone = await (await device(t, PHONE)).visit(server.url);
  for (const [id, end, message] of [
    [7, () => server.room("DELETE", "boids/7"), "Boid 7 is gone"],
    [8, () => server.room("POST", "reset"), null],
  ]) {
    await server.room("PUT", "spotlight", { id });
    await press(phone, "Follow the spotlight");
    await sees(phone, "follows this");
    await sees(projector, `boid ${id}`);
    await end();
    await projector.getByRole("img", { name: /QR code/ }).waitFor();
    await phone.getByText("follows this").waitFor({ state: "detached" });
    if (message) await sees(phone, message);
    else assert.equal(await phone.getByRole("button", { name: "Let go" }).count(), 0);
  }
});

test("charts name their species, count catches, and leave out the share of an only rule", async (t) => {
  const server = await startServer(t, "vicsek");
  await server.room("POST", "step", { ticks: 30 });
  const projector = await projecting(t, server);
  await sees(projector.locator("figcaption"), "Polarization of particles (flying one way)");

  const scenario = straightFlight([
    { x: 400, y: 400 },
    { x: 0, y: 0 },
  ]);
  scenario.species.hawk = { max_speed: 5, boids: [{ x: 380, y: 400, vx: 5 }], catching: { target: "birds" } };
  await server.room("PUT", "scenario", scenario);
  await server.room("POST", "step", { ticks: 5 });
  const tab = await openTab(await (await device(t, LAPTOP)).visit(server.url), "Charts");
  await sees(tab.getByRole("figure", { name: "Catches so far" }), "hawk 1");
});

test("a picture that is asked for before the numbers have come waits for them", async (t) => {
  const server = await startServer(t, "worksheet");
  await server.room("POST", "step", { ticks: 60 });
  let clicked;
  const isClicked = new Promise((resolve) => (clicked = resolve));
  const page = await (await device(t, LAPTOP)).visit(server.url, (page) =>
    page.route("**/rooms/*/metrics*", (route) => isClicked.then(() => route.continue())),
  );
  const button = (await openTab(page, "Charts")).getByRole("button", { name: "PNG" });
  const { bytes } = await download(page, { click: () => button.click().then(clicked) });
  const height = bytes.readUInt32BE(20);
  assert.ok(height > 1500, `${height} pixels high`);
});

test("a class's many changes leave the chart clear", async (t) => {
  const server = await startServer(t, straightFlight([{ x: 1, y: 1, vx: 1 }], {}, { food: [{}] }));
  await server.room("POST", "step", { ticks: 600 });
  const report = await server.room("GET", "metrics");
  // A real class would take minutes to make these.
  report.changes = Array.from({ length: 30_000 }, (_, at) => ({
    tick: Math.floor(at / 50),
    ...(at === 100
      ? { by: "host", who: "The host", kind: "set", what: "set Speed to 2" }
      : { by: "participant", who: "Bold Owl", kind: "move_food", what: "moved the food" }),
  }));
  const page = await (await device(t, LAPTOP)).visit(server.url, (page) =>
    page.route("**/rooms/*/metrics*", (route) =>
      route.request().url().includes("since") ? route.continue() : route.fulfill({ json: report }),
    ),
  );
  const tab = await openTab(page, "Charts");
  await sees(tab.locator(".events"), "The host set Speed to 2");
  const inked = await tab
    .locator("canvas")
    .first()
    .evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((alpha, at) => at % 4 === 3 && alpha > 0).length / (canvas.width * canvas.height);
    });
  assert.ok(inked > 0.01 && inked < 0.2, `${inked} of the chart is inked`);
});

test("the projector and the wall keep the screen awake", async (t) => {
  // Only a secure context has the lock, and localhost is one.
  const server = await startServer(t, "worksheet", { publicUrl: null });
  const laptop = await device(t, PROJECTOR);
  await laptop.addInitScript(() => {
    if (!isSecureContext) return;
    const request = navigator.wakeLock.request.bind(navigator.wakeLock);
    navigator.wakeLock.request = (type) => {
      window.locked = type;
      return request(type);
    };
  });
  for (const view of ["projector", "wall"]) {
    const page = await laptop.visit(`${server.url}?view=${view}`);
    await until("the lock", () => page.evaluate(() => window.locked === "screen"));
  }
});
