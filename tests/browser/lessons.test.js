// The other lessons of the teacher's guide, step by step, with what it promises at each.

import assert from "node:assert/strict";
import test from "node:test";
import {
  answered,
  download,
  enter,
  LAPTOP,
  openTab,
  PHONE,
  PROJECTOR,
  press,
  sees,
  sharedBrowser,
  untilSeen,
  wasTold,
} from "./rig/browser.js";
import { chooseScenario } from "./rig/host.js";
import { until } from "./rig/programs.js";
import { startServer } from "./rig/server.js";

const device = sharedBrowser();

/** Three minutes of `evolution`, which runs at twice the usual speed. */
const THREE_MINUTES = 21_600;

/** A running server, with the teacher's page, the projector and a phone. */
async function classroom(t, scenario) {
  const server = await startServer(t, "worksheet", { paused: false });
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await chooseScenario(host, scenario);
  await wasTold(host, /^Switched to/);
  const projector = await (await device(t, PROJECTOR)).visit(`${server.url}?room=main&view=projector`);
  const phone = await (await device(t, PHONE)).visit(`${server.url}?room=main`);
  return { server, host, projector, phone };
}

async function finchesIn(server, room) {
  const { boids } = await server.api("GET", `rooms/${room}/state`);
  const all = boids.filter(({ species }) => species === "finches").map(({ traits }) => traits.sociability);
  const { caught } = (await server.api("GET", `rooms/${room}/metrics`)).species.finches;
  return { mean: all.reduce((a, b) => a + b) / all.length, least: Math.min(...all), most: Math.max(...all), caught };
}

test("why flock?", async (t) => {
  const { server, host, projector, phone } = await classroom(t, /^Evolution/);

  // 1. It waits at its start, where all are loners.
  const { paused, tick, seed } = await server.room("GET", "");
  assert.deepEqual([paused, tick, seed, (await finchesIn(server, "main")).most], [true, 0, 1, 0]);
  await enter((await openTab(host, "Rewind")).getByLabel("Name this moment"), "Start");
  await host.getByRole("button", { name: "Go to Start" }).waitFor();

  // 2. The mean climbs, the loners go, and the finches still differ.
  await server.room("POST", "step", { ticks: THREE_MINUTES });
  const evolved = await finchesIn(server, "main");
  assert.ok(evolved.mean > 0.6 && evolved.mean < 0.8 && evolved.least > 0.25 && evolved.most - evolved.least > 0.4);
  await sees(projector, "Sociability now");
  await sees(projector.locator(".chart-key"), /finches 0\.[67]\d* ± /);
  const hawk = (await server.state()).boids.find(({ species }) => species === "hawks");
  await untilSeen(host, "the step", ({ tick }) => tick === THREE_MINUTES);
  await server.room("PUT", "spotlight", { id: hawk.id });
  await press(host, "Follow the spotlight");
  await sees(host, "Chance to catch");
  await press(host, "Spotlight");

  // 3. The fork is on every screen, and she has its sliders.
  await openTab(host, "Rewind");
  await press(host, "Go to Start");
  await untilSeen(host, "the start", ({ tick }) => tick === 0);
  await enter(host.getByLabel("Name of the fork"), "unconfused");
  await enter(host.getByLabel("How much a crowd confuses a hawk, exactly").filter({ visible: true }), "0");
  for (const page of [host, projector, phone]) {
    await sees(page.locator(".half").last(), "How much a crowd confuses a hawk: 0");
    await sees(page.locator(".half").first(), "How much a crowd confuses a hawk: 1");
  }
  await host.locator(".half").last().click();
  await answered(host);
  assert.equal((await server.api("GET", "rooms/unconfused")).boids, 162);

  // 4. Flocking goes further, and twice as many are caught.
  for (const room of ["main", "unconfused"]) await server.api("POST", `rooms/${room}/step`, { ticks: THREE_MINUTES });
  const [again, unconfused] = await Promise.all(["main", "unconfused"].map((room) => finchesIn(server, room)));
  assert.deepEqual(again, evolved);
  assert.ok(
    unconfused.mean > 0.8 && Math.abs(unconfused.caught / evolved.caught - 2) < 0.4,
    JSON.stringify(unconfused),
  );
  await sees(projector.locator(".chart-key"), /finches in unconfused 0\.[89]/);
  await press(host, "Back to the world");
  for (const page of [host, projector, phone]) await page.locator(".shown").waitFor({ state: "detached" });

  // With no mutation from the start, nothing changes.
  await enter((await openTab(host, "Watch")).getByLabel("Mutation, exactly"), "0");
  await answered(host);
  await press(host, "Start again");
  await untilSeen(host, "the start", ({ tick }) => tick === 0);
  await server.room("POST", "step", { ticks: 3000 });
  const unchanged = await finchesIn(server, "main");
  assert.ok(unchanged.most === 0 && unchanged.caught > 100);
  assert.deepEqual((await server.api("GET", "library")).worlds, []);
});

test("is it chance?", async (t) => {
  const { server, host, projector, phone } = await classroom(t, /^Meadow/);
  await press(host, "Pause");
  const allSee = (text) => Promise.all([projector, phone].map((page) => sees(page.locator(".shown"), text)));
  const dotsOf = async (id) => (await server.api("GET", `experiments/${id}`)).outcomes.map(({ points }) => points);

  // 1. Runs of one scenario differ.
  const lab = await openTab(host, "Experiment");
  await lab.getByLabel("What to change").selectOption("Nothing: only repeat it");
  await press(host, "Run");
  await sees(lab, /^The mean number of prey caught was/);
  assert.equal(await projector.locator(".shown").count(), 0);
  await press(host, "Show the class");
  await allSee("Look at the dots");
  assert.equal(await projector.locator(".run").count(), 10);
  assert.ok(new Set((await dotsOf(1))[0].map(({ value }) => value)).size > 3);

  // 2. The class predicts, and another experiment meanwhile does not split it.
  await press(host, "All experiments");
  await lab.getByLabel("What to change").selectOption("Alarm distance");
  await press(host, "Ask the class first");
  await allSee("Which gives the highest number of prey caught?");
  await press(host, "All experiments");
  await lab.getByLabel("Repeats").fill("1");
  await press(host, "Run");
  await sees(lab, /too few runs/);
  await phone.locator(".ballot button").first().click();
  await sees(projector, "1 person has predicted.");

  // 3. The dots come before the verdict.
  await press(host, "All experiments");
  await lab.getByRole("button", { name: /voting/ }).click();
  await press(host, "Close the vote and run");
  await allSee("Look at the dots");
  assert.equal(await projector.getByText(/chance|the result/).count(), 0);
  await press(host, "Reveal the verdict");
  await allSee("probably more than chance");

  // 4. A small change cannot be told from chance, and one run is shown and left.
  await press(host, "All experiments");
  await lab.getByLabel("Values to try").fill("130 135");
  await lab.getByLabel("Repeats").fill("10");
  await press(host, "Ask the class first");
  await press(host, "Close the vote and run");
  await press(host, "Reveal the verdict");
  await allSee("this could be chance");
  const highest = (await dotsOf(4)).flat().sort((a, b) => b.value - a.value)[0];
  await lab.getByLabel("Pick a dot").selectOption(String(highest.run));
  await press(host, "Show this run");
  await allSee(`One run of the experiment, with seed ${highest.seed}`);
  // No panel acts on a world that is out of sight.
  assert.equal(await phone.getByRole("tab").count(), 0);
  await openTab(host, "Watch");
  await host.getByRole("application").waitFor();
  await sees(projector, "One run of the experiment");
  await press(host, "Back to the figure");
  await allSee("this could be chance");
  await until("the run's room to go", async () => (await server.api("GET", "rooms")).rooms.length === 1);

  // 5. The switch is her class's, and each experiment in the list can be told from the others.
  await press(host, "Back to the world");
  await host.getByRole("application").waitFor();
  await openTab(host, "Experiment");
  await press(host, "All experiments");
  await lab.getByRole("switch", { name: "Let students run experiments" }).check();
  const own = await openTab(phone, "Experiment");
  await until("four experiments", async () => (await own.locator(".experiments li").count()) === 4);
  const listed = await own.locator(".experiments li").allTextContents();
  assert.ok(listed.every((text) => /\d:\d\d/.test(text)) && listed.some((text) => text.includes("130 · 135")));
  await own.getByLabel("Repeats").fill("2");
  await press(phone, "Run");
  assert.match((await download(phone, own.getByRole("link", { name: "Figure" }))).name, /\.png$/);
  const [tab] = await Promise.all([
    phone.context().waitForEvent("page"),
    own.getByRole("link", { name: "SVG" }).click(),
  ]);
  await tab.locator("svg").waitFor();
});

for (const [title, counts] of [
  ["Hawks", "catch"],
  ["Survive", "seconds, less 5 for each time caught"],
  ["Designers", "child"],
  ["Herding", "% of the sheep in the pen"],
]) {
  test(`a round of ${title}`, async (t) => {
    const { server, host, projector, phone } = await classroom(t, new RegExp(`^${title}`));
    await press(host, "Pause");
    if (title === "Designers") {
      await press(phone, "Design a species");
      await sees(phone, "Eats rivals whose teeth and armor are both smaller.");
      await sees(phone, /^Each burns [\d.]+ energy/);
      await phone.getByRole("button", { name: /^Release/ }).click();
    } else await press(phone, "Play");
    await sees(phone.getByTitle("Scores"), counts);

    await press(host, "Start a round");
    for (const page of [phone, projector]) await sees(page.locator(".countdown"), "3");
    await sees(await openTab(phone, "Tune"), "A round is under way");
    const { round } = await server.room("GET", "");
    await server.room("POST", "step", { ticks: round.ends });
    for (const page of [phone, projector]) {
      await sees(page.locator(".outcome"), "Round 1 is over.");
      await sees(page.locator(".outcome"), counts);
    }
    const table = await download(host, (await openTab(host, "Teach")).getByRole("button", { name: "Save as CSV" }));
    assert.equal(table.bytes.toString().trim().split("\n").length, 2);
  });
}
