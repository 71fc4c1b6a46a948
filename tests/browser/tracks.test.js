// Real animals over the model's charts.

import assert from "node:assert/strict";
import test from "node:test";
import { LAPTOP, openTab, press, sees, sharedBrowser, unfold } from "./rig/browser.js";
import { startServer } from "./rig/server.js";

const device = sharedBrowser();

async function openCharts(t) {
  const server = await startServer(t, "classic");
  await server.room("POST", "step", { ticks: 300 });
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await unfold(await openTab(host, "Watch"), "Compare with real animals");
  const file = (lines, nth) => ({
    name: `fish${nth}.csv`,
    mimeType: "text/csv",
    buffer: Buffer.from(lines.join("\r\n")),
  });
  return {
    server,
    host,
    add: (...files) => host.getByLabel("A table of tracks").setInputFiles(files.map(file)),
    chart: (title) => host.locator("figure").filter({ hasText: title }),
    async enter(label, text) {
      await host.getByLabel(label).fill(text);
      await host.keyboard.press("Enter");
    },
  };
}

test("a file with no header is settled by picking its columns, and lies over the charts", async (t) => {
  const { host, add, chart, enter } = await openCharts(t);
  // Two fish swim abreast, 2.5 apart, at 0.75 a frame.
  await add([0, 1, 2, 3, 4].flatMap((frame) => [1, 2].map((id) => `${id} ${frame} ${0.75 * frame + 0.1} ${2.5 * id}`)));
  await host.getByLabel("Which column has the time").selectOption({ label: "Column 2: 0; 0; 1 …" });
  await host.getByLabel("Which column tells the animals").selectOption({ label: "Column 1: 1; 2; 1 …" });
  await host.getByLabel("Which column has x").selectOption({ label: "Column 3: 0.1; 0.1; 0.85 …" });
  await host.getByLabel("Which column has y").selectOption({ label: "Column 4: 2.5; 5; 2.5 …" });
  await press(host, "Show the animals");
  await sees(chart("Nearest-neighbor bearing"), /real animals 90$/);
  // The scale gives them the boids' sight of 60, which is three times their distance.
  await sees(chart("Nearest-neighbor distance"), /real animals 20$/);
  assert.equal(
    await chart(/^Speed(?! spread)/)
      .getByText(/real animals/)
      .count(),
    0,
  );
  await enter("how many frames make a second", "30");
  await sees(chart(/^Speed(?! spread)/), /real animals 3$/);

  await host.getByText("How it was read").click();
  await enter("World units in one", "10");
  await sees(chart("Nearest-neighbor distance"), /real animals 25$/);
  await sees(chart(/^Speed(?! spread)/), /real animals 3.75$/);

  await press(host, "Remove tracks");
  await chart("Distance to the center").waitFor({ state: "detached" });
  assert.equal(await host.getByText(/of real animals/).count(), 0);
});

test("a file for each animal needs no answer, and a faulty one is named", async (t) => {
  const { host, add, chart } = await openCharts(t);
  const fish = (y) => ["Time (ms);X;Y", ...[0, 1, 2].map((step) => `${500 * step};${60 * step};${y}`)];
  await add(fish(0), [...fish(30), "1500;far;30"]);
  await sees(host, "In “fish1.csv”, line 5: “far” in the column “X” is not a number");
  await add(fish(0), fish(30));
  await sees(chart(/^Speed(?! spread)/), /real animals 2$/);
  await sees(chart("Nearest-neighbor distance"), /real animals 30$/);
  assert.equal(await host.getByLabel("make a second").count(), 0);
});

test("the sample fills the chart beside the model, and the key has the mean of each", async (t) => {
  const { server, host, add, chart } = await openCharts(t);
  await host.getByRole("button", { name: "Try a sample" }).dblclick({ delay: 150 });
  await sees(host, "It has 16 animals at 600 times, in cm and seconds.");
  await sees(chart("Population"), /mean of boids 300.*mean of sample animals 16$/);
  const { history, ...now } = await server.room("GET", "metrics");
  const all = [...history, now].map(({ species }) => species.boids.polarization);
  const shown = Number((await chart("Polarization").getByRole("listitem").first().innerText()).match(/(\d+)%/)[1]);
  assert.ok(Math.abs(shown - (100 * all.reduce((a, b) => a + b)) / all.length) < 2, `${shown}`);

  // Ten days of collars beside five seconds of boids: the boids' line still spans the chart.
  await add(["date,id,x,y", ...[10, 15, 20].flatMap((day) => [1, 2].map((id) => `2031-05-${day},${id},${day},${id}`))]);
  await sees(chart("Population"), /real animals 2$/);
  const share = await chart("Population")
    .locator("canvas")
    .evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const columns = new Set();
      for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] > 200 && data[at + 2] - data[at] > 80) columns.add((at / 4) % canvas.width);
      }
      return columns.size / canvas.width;
    });
  assert.ok(share > 0.7, `${share}`);
});
