// The lab: from a question to a figure, on the host's page, the phones and the projector.

import assert from "node:assert/strict";
import test from "node:test";
import { assertNoViolation } from "./rig/axe.js";
import { download, LAPTOP, middle, openTab, PHONE, PROJECTOR, press, sees, sharedBrowser } from "./rig/browser.js";
import { until } from "./rig/programs.js";
import { startServer } from "./rig/server.js";

const device = sharedBrowser();

async function shorten(place) {
  await place.getByText("Length and more").click();
  await place.getByLabel("Ticks in a run").fill("30");
  await place.getByLabel("Repeats").fill("6");
}

test("three clicks give a figure and a verdict, and a dot opens as the same run", async (t) => {
  const server = await startServer(t, "worksheet");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const lab = await openTab(host, "Experiment");
  await sees(lab, /30 runs will take about \d+ /);
  assert.equal(await lab.getByRole("option", { name: "Speed spread" }).count(), 1);
  await assertNoViolation(host, "the lab");
  await press(host, "Run");
  await sees(lab, /was highest with .* chance/);
  assert.deepEqual([await lab.locator(".run").count(), await lab.locator(".interval").count()], [30, 3]);
  await lab.getByText("Repeat it in a terminal").click();
  await sees(lab, 'flockd sweep worksheet --vary "parameters.escape_distance=0,250,400" --seeds 10');
  await assertNoViolation(host, "the lab");

  const dot = lab.locator(".run").nth(13);
  await dot.scrollIntoViewIfNeeded();
  const { x, y } = await middle(dot);
  await host.mouse.click(x, y);
  await press(host, "Show this run");
  const { run, value } = (await server.api("GET", "experiments/1")).outcomes[1].points[3];
  await sees(host, "One run of the experiment");
  const room = `rooms/experiment-1-run-${run}`;
  await server.api("PUT", `${room}/speed`, { speed: 32 });
  await until("the run to end", async () => (await server.api("GET", room)).paused);
  const { species } = await server.api("GET", `${room}/metrics`);
  assert.ok(Math.abs(species.prey.polarization - value) < 1e-6);
});

test("the class predicts on its phones, and takes the result home", async (t) => {
  const server = await startServer(t, "worksheet");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const phone = await (await device(t, PHONE)).visit(server.url);
  // Several charts give the projector another layout, which must leave the figure its room.
  await server.room("PATCH", "scenario", { charts: ["speed", "flocks"] });
  const projector = await (await device(t, PROJECTOR)).visit(`${server.url}?view=projector`);
  const lab = await openTab(host, "Experiment");
  await lab.getByLabel("What to change").selectOption("Prey speed");
  await lab.getByLabel("What to measure").selectOption("Speed");
  await lab.getByLabel("Values to try").fill("1, fast");
  await sees(lab, /Values to try: .*fast/);
  await lab.getByLabel("Values to try").fill("0,5 4");
  await shorten(lab);
  await press(host, "Ask the class first");

  await sees(phone, "Which gives the highest speed of prey?");
  await press(phone, "4");
  await press(phone, "0.5");
  await sees(phone, "Your prediction is in.");
  await assertNoViolation(phone, "the lab");
  await sees(projector, "1 person has predicted.");
  await press(host, "Close the vote and run");
  await press(host, "Reveal the verdict");
  for (const page of [projector, phone]) {
    await sees(page, "more than chance");
    const tally = await page.locator(".tally li").allTextContents();
    assert.deepEqual(tally, [
      `0.5${page === phone ? " yours" : ""}1 vote`,
      "4the result0 votes",
      "No clear difference0 votes",
    ]);
  }
  assert.ok((await projector.locator(".plot-area").boundingBox()).height > PROJECTOR.viewport.height / 3);
  const table = await download(phone, phone.getByRole("link", { name: "Table" }));
  assert.deepEqual([table.name, table.bytes.toString().trim().split("\n").length], ["experiment-1.csv", 25]);
  assert.match((await download(phone, phone.getByRole("link", { name: "Figure" }))).name, /^experiment-1\.png$/);

  await press(host, "Back to the world");
  await projector.locator(".shown").waitFor({ state: "detached" });
});

test("a student runs an experiment once the host allows it", async (t) => {
  const server = await startServer(t, "worksheet");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const phone = await (await device(t, PHONE)).visit(server.url);
  assert.equal(await phone.getByRole("tab", { name: "Experiment" }).count(), 0);
  const lab = await openTab(host, "Experiment");
  await lab.getByRole("switch", { name: "Let students run experiments" }).check();
  await openTab(phone, "Experiment");
  await phone.getByLabel("What to change").selectOption("“escape” of prey, on and off");
  await phone.getByLabel("Repeats").fill("99");
  await sees(phone, "That makes 198 runs");
  await shorten(phone);
  await press(phone, "Run");
  await sees(phone, /was highest with “The escape rule of prey = (on|off)”/);
  await lab.getByRole("button", { name: /by the “escape” rule/ }).click();
  await sees(lab, /^By \w+ \w+\. 6 repeats/);
});
