// Real animals over the model's charts.

import assert from "node:assert/strict";
import test from "node:test";
import { LAPTOP, openTab, press, sees, sharedBrowser } from "./rig/browser.js";
import { startServer } from "./rig/server.js";

const device = sharedBrowser();

test("a table of tracks lies over the charts, in the world's units, once its doubt is settled", async (t) => {
  const server = await startServer(t, "classic");
  await server.room("POST", "step", { ticks: 300 });
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await openTab(host, "Charts");
  // Two fish swim abreast, 2.5 apart, at 30 a second.
  const rows = [0, 1, 2, 3, 4].flatMap((time) => [`1;a;${time};${30 * time};0`, `2;b;${time};${30 * time};2,5`]);
  const buffer = Buffer.from(["Tank 3", "", "id;track;Time (s);X;Y", ...rows].join("\r\n"));
  await host.getByLabel("A table of tracks").setInputFiles({ name: "fish.csv", mimeType: "text/csv", buffer });
  await sees(host, "The id could be in “id” or “track”");

  const enter = async (label, text) => {
    await host.getByLabel(label, { exact: true }).fill(text);
    await host.keyboard.press("Enter");
  };
  const chart = (title) => host.locator("figure").filter({ hasText: title });
  await enter("Column", "id=track");
  await sees(chart("Bearing of the nearest"), /real animals 90$/);
  await sees(chart("Mean speed"), /real animals 0.5$/);
  await enter("World units to one of its lengths", "10");
  await sees(chart("Distance to the nearest"), /real animals 25$/);
  await sees(chart("Mean speed"), /real animals 5$/);
  assert.equal(await chart("Distance to the center").getByRole("listitem").count(), 2);

  await press(host, "Remove tracks");
  await chart("Distance to the center").waitFor({ state: "detached" });
  assert.equal(await host.getByText(/of real animals/).count(), 0);
});
