// For everyone: axe-core on every view, the keyboard, screen readers, reduced motion and browser zoom.

import assert from "node:assert/strict";
import test from "node:test";
import { assertNoViolation } from "./rig/axe.js";
import {
  drawn,
  isNear,
  LAPTOP,
  onStage,
  openTab,
  PHONE,
  PROJECTOR,
  press,
  sees,
  setPreference,
  sharedBrowser,
  slider,
  untilSeen,
} from "./rig/browser.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

/** A world with a past, a spotlight and a second room, so that every view has something in it. */
async function busyServer(t) {
  const server = await startServer(t, "worksheet");
  await server.room("POST", "step", { ticks: 120 });
  await server.room("POST", "species/predator/boids", {});
  await server.room("PUT", "spotlight", { id: 5 });
  await server.room("POST", "bookmarks", { name: "Before" });
  await server.room("POST", "fork", { name: "other" });
  return server;
}

const TABS = {
  Tune: "Escape distance",
  Charts: "Rule shares",
  Watch: "Rule shares",
  Build: "Flocks with",
  Teach: "Roster",
  Rewind: "Latest changes",
  Experiment: "runs will take",
};

/** Opens the folds, and those within them. One species is enough, and axe takes seconds over a hundred sliders. */
async function openFolds(tab) {
  for (let depth = 0; depth < 2; depth++) {
    await tab
      .locator("details:not(.species-card + * *)")
      .evaluateAll((folds) => folds.map((fold) => fold.toggleAttribute("open", true)));
    await drawn(tab.page());
  }
}

async function checkTabs(page, who, names) {
  await assertNoViolation(page, who);
  await press(page, "Follow the spotlight");
  await sees(page, "follows this");
  await assertNoViolation(page, `${who}, asking why`);
  for (const name of names) {
    const tab = await openTab(page, name);
    await sees(tab, TABS[name]);
    await openFolds(tab);
    await assertNoViolation(page, `${who}, ${name}`);
  }
}

test("axe finds no violation in the forms and charts of a living world", async (t) => {
  const server = await startServer(t, "evolution");
  const patch = { groups: { all: ["finches"] }, formulas: { "species.hawks.noise": "tick" } };
  await server.room("PATCH", "scenario", { ...patch, species: { finches: { death: {} } } });
  await server.room("POST", "step");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await sees(host, "No finches are left");
  for (const [name, text] of Object.entries({ Build: "Advanced", Watch: "Sociability now" })) {
    const tab = await openTab(host, name);
    await sees(tab, text);
    await openFolds(tab);
    await assertNoViolation(host, name);
  }
});

test("axe finds no violation in the student's view or the host's console", async (t) => {
  const server = await busyServer(t);
  const phone = await (await device(t, PHONE)).visit(`${server.url}?room=main`);
  await checkTabs(phone, "student", ["Tune", "Charts"]);
  await phone.getByRole("tab", { name: "Charts" }).click();
  await press(phone, "Settings");
  await phone.getByRole("switch", { name: "Light theme" }).check();
  await phone.getByRole("switch", { name: "Color by rule" }).check();
  await assertNoViolation(phone, "settings");
  await press(phone, "Close");
  await server.room("PATCH", "policy", { frozen: true });
  await sees(await openTab(phone, "Tune"), "frozen");
  await assertNoViolation(phone, "student, light and frozen");

  const host = await (await device(t, LAPTOP)).visit(server.hostUrl.replace("#", "?room=main#"));
  await checkTabs(host, "host", Object.keys(TABS).slice(2));
  await setPreference(host, "Light theme", true);
  await openTab(host, "Build");
  await assertNoViolation(host, "host, light");
  await press(host, "Invite the class");
  await host.getByRole("dialog").getByRole("img").waitFor();
  await assertNoViolation(host, "invitation");
  await press(host, "Close");
  await server.api("PUT", "library/mine", await server.room("GET", "scenario"));
  await press(host, "Scenarios");
  await host.getByRole("button", { name: /^Delete/ }).waitFor();
  await assertNoViolation(host, "gallery");
});

test("axe finds no violation in the other views", async (t) => {
  const server = await busyServer(t);
  const laptop = await device(t, PROJECTOR);
  const page = await laptop.newPage();
  for (const [address, text] of [
    ["?view=rooms", "code "],
    [server.hostUrl.slice(server.url.length), "A room for each group"],
    ["?room=main&view=projector", "Which rule"],
    ["?room=other&view=projector&theme=light", "people here"],
    ["?room=main&view=compare&with=other", "Rule shares"],
    ["?room=main&view=wall", "main"],
    ["?room=nowhere", "No such room"],
  ]) {
    await page.goto(server.url + address);
    await sees(page, text);
    await assertNoViolation(page, address);
  }
});

test("the keyboard alone spawns, drags food, follows a boid, moves a slider and runs the clock", async (t) => {
  const server = await startServer(t, "worksheet");
  await server.room("PUT", "food/0", { x: 400, y: 400 });
  const page = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  const tabTo = async (target) => {
    await target.waitFor();
    await until("the focus", async () => {
      await keys("Tab");
      return target.evaluate((element) => element === document.activeElement);
    });
  };

  await tabTo(page.getByRole("application"));
  await page.keyboard.down("Shift");
  await keys("ArrowRight", "ArrowRight", "ArrowRight");
  await page.keyboard.up("Shift");
  const stride = 20 / (await onStage(page, ({ camera }) => camera.scale));
  await untilSeen(page, "the food moved", ({ food }) => isNear(food[0], { x: 400 + 3 * stride, y: 400 }));
  await keys("ArrowUp", "ArrowUp", "ArrowUp", "Enter");
  await untilSeen(page, "the predator", ({ counts }) => counts.predator === 2);
  await keys(".");
  await untilSeen(page, "a step", ({ tick }) => tick === 1);
  await keys("n");
  await sees(page, "Boid 101");

  await tabTo(page.getByRole("tab", { name: "Watch" }));
  await keys("ArrowDown", "ArrowUp");
  await tabTo(slider(page, "Prey speed"));
  await keys("ArrowRight");
  await until("the speed", async () => (await server.room("GET", "scenario")).species.prey.max_speed === 3.01);
  await keys("Escape");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Watch");
});

test("a screen reader is told what the flock does", async (t) => {
  const boids = [100, 200, 300].map((x) => ({ x, y: 100, vx: -2 }));
  const server = await startServer(t, straightFlight(boids, {}, { food: [{ x: 700, y: 700 }] }));
  const page = await (await device(t, PHONE)).visit(server.url);
  const flock = page.getByRole("status", { name: "The flock" });
  await until(
    "a description",
    async () => (await flock.textContent()) === "Paused. 3 birds, heading left. Food at the bottom right.",
  );
  await server.room("DELETE", "boids/0");
  await until("a new one", async () => (await flock.textContent()).includes("2 birds"));
});

test("reduced motion gives still pictures without trails, until the viewer says otherwise", async (t) => {
  const server = await startServer(t, straightFlight([{ x: 1, y: 1, vx: 1 }], { trail: 50 }), { paused: false });
  const page = await (await device(t, { ...PHONE, reducedMotion: "reduce" })).visit(server.url);
  await sees(page, "Still pictures");
  assert.equal(await onStage(page, ({ looks }) => looks[0].trail), 0);
  // A slow machine can only make the waits longer.
  await drawn(page);
  await onStage(page, ({ signals }) => {
    window.pictures = [];
    signals.on("painted", () => window.pictures.push(document.timeline.currentTime));
  });
  await until("three pictures", () => page.evaluate(() => window.pictures.length >= 3));
  const [first, second, third] = await page.evaluate(() => window.pictures);
  assert.ok(second - first > 900 && third - second > 900, `pictures at ${[first, second, third]} ms`);
  await setPreference(page, "Still pictures", false);
  await page.locator(".notices").getByText("Still pictures").waitFor({ state: "detached" });
});

test("on a narrow or zoomed screen nothing overflows, and tap targets are large", async (t) => {
  const server = await startServer(t, "worksheet");
  // 320 pixels is also a laptop at 400% zoom.
  const page = await (await device(t, { ...PHONE, viewport: { width: 320, height: 600 } })).visit(server.url);
  assert.doesNotMatch(await page.locator("meta[name=viewport]").getAttribute("content"), /user-scalable|maximum-scale/);
  for (const name of [null, "Tune", "Charts"]) {
    if (name) await openTab(page, name);
    const faults = await page
      .locator("a, button, select, summary, .tool, .toggle label, [type=range], [type=number]")
      .evaluateAll((targets) =>
        targets.flatMap((target) => {
          const { width, height, left, right } = target.getBoundingClientRect();
          const isFine = !target.checkVisibility() || (Math.min(width, height) >= 44 && left >= 0 && right <= 320);
          return isFine ? [] : [`${target.outerHTML.slice(0, 80)} is ${width} by ${height} at ${left}`];
        }),
      );
    assert.deepEqual(faults, []);
  }
});
