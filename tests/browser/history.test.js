// The timeline, bookmarks, forks and the comparison.

import assert from "node:assert/strict";
import test from "node:test";
import {
  download,
  LAPTOP,
  openTab,
  PHONE,
  press,
  sees,
  sharedBrowser,
  slider,
  unfold,
  untilSeen,
  wasTold,
} from "./rig/browser.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

/** 600 ticks of `worksheet`, with a second predator from tick 300. */
async function hostWithAPast(t) {
  const server = await startServer(t, "worksheet");
  await server.room("POST", "step", { ticks: 300 });
  await server.room("POST", "species/predator/boids", { x: 400, y: 400 });
  await server.room("POST", "step", { ticks: 300 });
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const tab = await openTab(host, "Rewind");
  await until("the timeline", async () => (await slider(host, "Moment").getAttribute("max")) === "600");
  return { server, host, tab, end: await server.state() };
}

test("every viewer follows a scrub back, and the future is still there to scrub to", async (t) => {
  const { server, host, end } = await hostWithAPast(t);
  const phone = await (await device(t, PHONE)).visit(server.url);
  assert.equal(await host.locator(".marks .event").count(), 1);

  const { x, y, width, height } = await slider(host, "Moment").boundingBox();
  const scrub = async (from, to) => {
    await host.mouse.move(x + from * width, y + height / 2);
    await host.mouse.down();
    await host.mouse.move(x + to * width, y + height / 2, { steps: 8 });
    await host.mouse.up();
  };
  await scrub(0.95, 0.25);
  const tick = Number(await slider(host, "Moment").inputValue());
  assert.ok(tick > 100 && tick < 200);
  await untilSeen(phone, "the past", (seen) => seen.tick === tick && seen.counts.predator === 1);

  // The strip is fetched anew each second, and must keep the run that was left.
  await host.waitForResponse(/timeline\?run=/);
  await scrub(0.25, 1);
  await untilSeen(phone, "the future", (seen) => seen.tick === 600 && seen.counts.predator === 2);
  assert.equal((await server.state()).hash, end.hash);
});

test("a bookmark and the list of runs lead back to a future that was left", async (t) => {
  const { server, host, tab, end } = await hostWithAPast(t);
  await tab.getByLabel("Name this moment").fill("Two predators");
  await press(host, "Bookmark");
  await sees(host.locator(".marks"), "Two predators");

  const leave = async () => {
    await tab.getByRole("button", { name: /^Go to before/ }).click();
    await untilSeen(host, "the world without it", ({ tick, counts }) => tick === 300 && counts.predator === 1);
    await server.room("POST", "step", { ticks: 50 });
    await until(
      "the strip to show the new run",
      async () => (await slider(host, "Moment").getAttribute("max")) === "350",
    );
  };
  await unfold(tab, "Other runs");
  for (const way of ["Go to Two predators", `Go to the end of run ${(await server.room("GET", "")).run}`]) {
    await leave();
    await press(host, way);
    await untilSeen(host, "the end", ({ tick }) => tick === 600);
    assert.equal((await server.state()).hash, end.hash);
  }
  await press(host, "Remove the bookmark Two predators");
  await host.locator(".marks .bookmark").waitFor({ state: "detached" });
  assert.ok((await download(host, tab.getByRole("button", { name: "Download the recording" }))).bytes.length > 100);
});

test("a fork is compared with its parent, in step, with their charts overlaid", async (t) => {
  const { server, host, tab } = await hostWithAPast(t);
  await tab.getByLabel("Name of the fork").fill("calm");
  await press(host, "Fork");
  await sees(host, "In step at tick 600");
  const hashes = () =>
    Promise.all(["main", "calm"].map(async (name) => (await server.api("GET", `rooms/${name}/state`)).hash));

  await press(host, "Play both");
  await until("both to run", async () => (await server.api("GET", "rooms")).rooms.every(({ tick }) => tick > 630));
  await press(host, "Pause both");
  await host.locator("[aria-busy]").waitFor({ state: "detached" });
  assert.equal(new Set(await hashes()).size, 1);

  await server.api("POST", "rooms/calm/species/predator/boids", { count: 3 });
  await server.api("POST", "rooms/calm/step", { ticks: 1000 });
  await sees(host, "1,000 ticks apart");
  const { tick } = await server.api("GET", "rooms/calm");
  await press(host, "Pause both");
  await host.locator("[aria-busy]").waitFor({ state: "detached" });
  assert.equal((await server.room("GET", "")).tick, tick - 1000);
  await press(host, "Run main up to calm");
  await press(host, "Step one second");
  await sees(host, `In step at tick ${(tick + 60).toLocaleString("en-US")}`);
  await sees(host.locator(".chart-key"), "predator in main 2");
  await sees(host.locator(".chart-key"), "predator in calm 5");
  assert.deepEqual(
    (await host.locator(".events li").allTextContents()).map((text) => /\((.*)\)$/.exec(text)[1]),
    ["calm", "both rooms"],
  );

  // With one room's clock a little ahead, both pictures still show one moment.
  await server.api("POST", "rooms/calm/step", { ticks: 25 });
  for (const name of ["main", "calm"]) await server.api("PUT", `rooms/${name}/speed`, { speed: 0.1 });
  for (const name of ["calm", "main"]) await server.api("POST", `rooms/${name}/resume`);
  await until("one moment in both", () =>
    host
      .locator(".half flock-stage")
      .evaluateAll(
        ([left, right]) =>
          right.room.world.tick > left.room.world.tick + 5 && left.playback.shown === right.playback.shown,
      ),
  );
});

test("bookmarks and Before tell apart the changes of one tick, and the lists follow a rewind", async (t) => {
  const server = await startServer(t, "worksheet");
  const spawn = (count) => server.room("POST", "species/predator/boids", { count });
  await server.room("POST", "bookmarks", { name: "Calm" });
  await spawn(2);
  await spawn(3);
  const { run } = await server.room("GET", "");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const tab = await openTab(host, "Rewind");
  const untilListed = (...counts) =>
    until(`the changes ${counts}`, async () => {
      const texts = await tab.locator(".changes .grow").allTextContents();
      return texts.map((text) => /\d+/.exec(text)).join() === counts.join();
    });
  await untilListed(3, 2);

  await tab.getByRole("button", { name: /^Go to before.* 3 / }).click();
  await untilSeen(host, "the first two", ({ counts }) => counts.predator === 3);
  await untilListed(2);
  await spawn(4);
  await untilListed(4, 2);
  await press(host, "Go to Calm");
  await untilSeen(host, "none of them", ({ counts }) => counts.predator === 1);
  await untilListed();
  await unfold(tab, "Other runs");
  await press(host, `Go to the end of run ${run}`);
  await untilSeen(host, "all five", ({ counts }) => counts.predator === 6);
});

test("bookmarks that are close do not print over each other", async (t) => {
  const { server, host } = await hostWithAPast(t);
  for (const tick of [0, 300, 302, 330, 380, 590, 600]) {
    await server.room("POST", "bookmarks", { name: `A long name for tick ${tick}`, tick });
  }
  await sees(host.locator(".marks"), /tick 300 \+\d/);
  await host.getByRole("button", { name: "Go to A long name for tick 600" }).waitFor();
  const boxes = await host
    .locator(".marks .bookmark")
    .evaluateAll((marks) => marks.map((mark) => mark.getBoundingClientRect().toJSON()));
  assert.ok(boxes.length >= 4);
  for (const [at, box] of boxes.slice(1).entries()) assert.ok(box.left >= boxes[at].right - 1, `bookmark ${at + 1}`);
});

test("a fork that is refused leaves the class running", async (t) => {
  const server = await startServer(t, "worksheet", { paused: false });
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await (await openTab(host, "Rewind")).getByLabel("Name of the fork").fill("main");
  await press(host, "Fork");
  await wasTold(host, /“main” already/);
  assert.equal((await server.room("GET", "")).paused, false);
});

test("the charts of a fork and its parent begin shortly before the fork", async (t) => {
  const server = await startServer(t, straightFlight([{ x: 1, y: 1, vx: 1 }]));
  await server.room("POST", "step", { ticks: 7200 });
  await server.room("POST", "fork", { name: "other", paused: true });
  const page = await (await device(t, LAPTOP)).visit(`${server.url}?room=main&view=compare&with=other`, (page) =>
    page.addInitScript(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      window.times = new Set();
      CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        if (text.includes(":")) window.times.add(text);
        fillText.call(this, text, ...place);
      };
    }),
  );
  await sees(page, "Population");
  assert.equal((await page.evaluate(() => [...window.times])).sort()[0], "1:55");
});
