// A server, with the host's page open on a laptop, and her ways around it.

import { LAPTOP, openTab, pickTool, press, unfold } from "./browser.js";
import { until } from "./programs.js";
import { startServer } from "./server.js";

export async function hosting(t, device, name) {
  const server = await startServer(t, name);
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const scenario = () => server.room("GET", "scenario");
  const untilScenario = (what, holds) => until(what, async () => holds(await scenario()));
  return { server, host, scenario, untilScenario };
}

/** A species' card under Build, with one of its folds open if that is named. */
export async function cardOf(host, species, fold) {
  const card = (await openTab(host, "Build")).getByRole("group", { name: species, exact: true });
  return fold ? unfold(card, `More about ${species}`, fold) : card;
}

export async function pickBuildTool(host, name) {
  await openTab(host, "Build");
  await pickTool(host, name);
}

/** @param {RegExp} title */
export async function chooseScenario(host, title) {
  await press(host, "Scenarios");
  await host.getByRole("dialog").getByRole("button", { name: title }).first().click();
  await host.getByRole("dialog").waitFor({ state: "detached" });
}

/** Opens the gallery if it is not open, and gives it a file. */
export async function upload(host, name, bytes) {
  if ((await host.getByRole("dialog").count()) === 0) await press(host, "Scenarios");
  await host
    .getByRole("dialog")
    .locator("[type=file]")
    .setInputFiles({ name, mimeType: "", buffer: Buffer.from(bytes) });
}
