// The lesson on rules in the teacher's guide, from the QR code to the CSV.

import assert from "node:assert/strict";
import test from "node:test";
import {
  download,
  dragInWorld,
  isNear,
  LAPTOP,
  onScreen,
  onStage,
  openTab,
  PHONE,
  PROJECTOR,
  pickTool,
  press,
  sees,
  sharedBrowser,
  tapWorld,
  touchAndMove,
  untilSeen,
  wasTold,
} from "./rig/browser.js";
import { cardOf } from "./rig/host.js";
import { until } from "./rig/programs.js";
import { HOST, KEY, startServer } from "./rig/server.js";

const device = sharedBrowser();

test("a host, a projector and two phones play the whole lesson", async (t) => {
  const server = await startServer(t, "worksheet", { args: ["--share"] });
  await server.room("POST", "step", { ticks: 300 });
  const { boids } = await server.state();
  const places = Array.from({ length: 25 }, (_, at) => ({ x: 300 + 50 * (at % 5), y: 300 + 50 * Math.floor(at / 5) }));
  const clearing = places.find((place) => !boids.some((other) => isNear(other, place, 10)));
  const boid = { id: boids.find(({ species }) => species === "prey").id, ...clearing };
  await server.room("PUT", `boids/${boid.id}`, clearing);
  const laptop = await device(t, LAPTOP);
  const host = await laptop.visit(server.hostUrl);

  // The projector is another window of the teacher's own browser.
  const sentByProjector = [];
  const projector = await laptop.visit(`${server.url}?view=projector`, async (page) => {
    await page.setViewportSize(PROJECTOR.viewport);
    page.on("request", (request) => sentByProjector.push(request.url() + JSON.stringify(request.headers())));
    page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sentByProjector.push(payload)));
  });
  await until("the QR code", () =>
    projector.getByRole("img", { name: /QR code/ }).evaluate((image) => image.naturalWidth > 0),
  );
  const [hostName, code] = (await projector.locator(".address").textContent()).split("/");
  assert.equal(hostName, HOST);
  assert.equal(await projector.locator("button, input, select, a").count(), 0);

  // Students join by the short address.
  const ada = await (await device(t, PHONE)).visit(server.url + code);
  const ben = await (await device(t, PHONE)).visit(server.url + code);
  const [adaName, benName] = await Promise.all([ada, ben].map((phone) => phone.locator(".you").textContent()));
  assert.notEqual(adaName, benName);
  await sees(projector, "2 people here");

  // The teacher points at a boid and asks which rule it will follow.
  await pickTool(host, "Ask why");
  await tapWorld(host, boid);
  await host.getByRole("heading", { name: `Boid ${boid.id}`, exact: true }).waitFor();
  const why = await server.room("GET", `boids/${boid.id}`);
  await sees(host, why.conditions[0].sensors[0].text.split(",")[0]);
  assert.equal(await host.locator(".chosen strong").textContent(), why.rule);
  await press(host, "Spotlight");
  await sees(projector, `Which rule will boid ${boid.id} follow?`);
  await sees(projector, "distance(predator) =");
  await sees(projector, "escape_distance = 250");
  assert.equal(await projector.locator(".chosen").count(), 0);
  await sees(ben, "Follow the spotlight");
  await press(host, "Step");
  await sees(projector, `Boid ${boid.id} followed ${why.rule}`);
  await press(host, "Spotlight");

  // One student holds the food, and the other is told who has it.
  await server.room("PUT", "food/0", { x: 200, y: 200 });
  await untilSeen(ada, "the food", ({ food }) => isNear(food[0], { x: 200, y: 200 }));
  // A hold lapses after a second, which a slow machine could miss by looking.
  await onStage(ben, ({ room }) =>
    room.on("status", () => {
      window.holder ??= room.status.holds[0]?.by.name;
    }),
  );
  const lift = await touchAndMove(ada, [
    await onScreen(ada, { x: 200, y: 200 }),
    await onScreen(ada, { x: 600, y: 500 }),
  ]);
  await until("the hold", async () => (await ben.evaluate(() => window.holder)) === adaName);
  await lift();
  await untilSeen(projector, "the moved food", ({ food }) => isNear(food[0], { x: 600, y: 500 }));
  await wasTold(projector, new RegExp(`${adaName} moved`));

  // Predators, up to the room's quota.
  for (let added = 1; added <= 5; added++) {
    await tapWorld(added % 2 ? ben : ada, { x: 100 * added, y: 300 });
    await untilSeen(projector, "a new predator", ({ counts }) => counts.predator === 1 + added);
  }
  await wasTold(projector, new RegExp(`${benName} .*predator`));
  await tapWorld(ben, { x: 400, y: 700 });
  await wasTold(ben, /\b5 predators/);
  await openTab(host, "Teach");
  await press(host, "Clear 5 student predators");
  await untilSeen(ada, "the predators gone", ({ counts }) => counts.predator === 1);

  // The teacher takes the floor.
  await host.getByRole("switch", { name: "Freeze students’ input" }).check();
  await sees(ada, "The host has frozen the controls.");
  await dragInWorld(ada, { x: 600, y: 500 }, { x: 300, y: 300 });
  await wasTold(ada, /until they are given back/);
  assert.ok(isNear((await server.state()).food[0], { x: 600, y: 500 }));

  // The class puts `roam` above `feed`, and watches feeding stop.
  await cardOf(host, "prey", "Rules");
  await press(host, "Move roam up");
  await sees(host, "3. roam");
  await server.room("POST", "step", { ticks: 600 });
  await sees(projector.locator(".chart-key"), "feed 0%");
  const charts = await openTab(ben, "Charts");
  await sees(charts.locator(".chart-key"), "feed 0%");
  await sees(charts.locator(".events"), "The host");

  // Each takes the numbers home.
  const table = await download(ben, charts.getByRole("button", { name: "CSV" }));
  const [header, ...rows] = table.bytes
    .toString()
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  const feeding = rows.filter((row) => row[1] === "prey").map((row) => Number(row[header.indexOf("rules.feed")]));
  assert.match(table.name, /\.csv$/);
  assert.ok(feeding.length > 20 && feeding.at(-1) === 0);
  const picture = await download(ben, charts.getByRole("button", { name: "PNG" }));
  assert.equal(picture.bytes.toString("latin1", 1, 4), "PNG");
  assert.ok(picture.bytes.length > 20_000);

  assert.ok(sentByProjector.length > 10);
  assert.ok(![...sentByProjector, await projector.content()].join().includes(KEY));
});
