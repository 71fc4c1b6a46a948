// The host's own worlds: making one, finding it again, and what every screen of hers has.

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
  tapWorld,
  untilSeen,
} from "./rig/browser.js";
import { cardOf, chooseScenario, hosting, pickBuildTool } from "./rig/host.js";
import { temporaryFolder, until } from "./rig/programs.js";
import { startServer } from "./rig/server.js";

const device = sharedBrowser();

const titlesIn = async (server) => (await server.api("GET", "library")).worlds.map(({ title }) => title).sort();

test("two species, of which one hunts the other, are made from nothing and found again after a restart", async (t) => {
  const data = temporaryFolder(t);
  const server = await startServer(t, "classic", { data });
  const laptop = await device(t, LAPTOP);
  const host = await laptop.visit(server.hostUrl);
  await chooseScenario(host, /^New world/);
  for (const name of ["rabbits", "red fox"]) {
    await enter(host.getByLabel("Name of a new species"), name);
    await (await cardOf(host, name)).waitFor();
  }
  const relation = async (species, name) => (await cardOf(host, species)).getByRole("group", { name, exact: true });
  assert.deepEqual(await (await relation("rabbits", "Hunts")).locator("label").allTextContents(), ["red fox"]);
  await (await relation("red fox", "Hunts")).getByLabel("rabbits").check();
  await (await relation("rabbits", "Flees")).getByLabel("red fox").check();
  await (await relation("rabbits", "Eats")).getByLabel("grass").check();
  await enter(host.getByLabel("Title"), "Foxes & rabbits");
  await press(host, "Make a slider: Red fox: how many");
  await answered(host);

  const phone = await (await device(t, PHONE)).visit(server.url);
  await sees(phone, "Foxes & rabbits");
  await enter((await openTab(phone, "Tune")).getByLabel("Red fox: how many, exactly"), "9");
  await untilSeen(host, "nine foxes", ({ counts }) => counts.red_fox === 9);
  await server.room("POST", "step", { ticks: 600 });
  const { species } = await server.room("GET", "metrics");
  assert.ok(species.red_fox.catches > 5 && species.rabbits.grass < 1 && !species.rabbits.catches);

  await chooseScenario(host, /^Wolves/);
  await untilSeen(host, "another world", ({ counts }) => counts.sheep);
  await server.stop();
  const next = await startServer(t, "classic", { data });
  const later = await laptop.visit(next.hostUrl);
  await press(later, "Scenarios");
  const card = later.getByRole("dialog").getByRole("listitem").nth(1);
  await sees(card, "Foxes & rabbits");
  await until("its picture", () => card.locator("img").evaluate(({ naturalWidth }) => naturalWidth === 400));
  await card.getByRole("button").first().click();
  // What the student set is not part of her world.
  await untilSeen(later, "her world", ({ counts }) => counts.rabbits === 120 && counts.red_fox === 6);
  assert.ok(
    await (await cardOf(later, "red fox")).getByRole("group", { name: "Hunts" }).getByLabel("rabbits").isChecked(),
  );
});

test("the keyboard keeps its place when a species is renamed or removed", async (t) => {
  const { host } = await hosting(t, device, "hawks");
  const hasFocus = (what, control) => until(what, () => control.evaluate((it) => it === document.activeElement));
  await enter((await cardOf(host, "starlings")).getByLabel("Name of starlings"), "swifts");
  await hasFocus("the new name's box", host.getByLabel("Name of swifts"));
  await host.getByRole("button", { name: "Remove the species swifts" }).press("Enter");
  await hasFocus("the card before", host.locator("summary", { hasText: "More about hawks" }));
});

test("a changed built-in becomes a world of hers, which she renames, copies, downloads and deletes", async (t) => {
  const { server, host } = await hosting(t, device, "worksheet");
  await enter((await openTab(host, "Watch")).getByLabel("Prey speed, exactly"), "4");
  await answered(host);
  assert.deepEqual(await titlesIn(server), []);
  await pickBuildTool(host, "Obstacle");
  await tapWorld(host, { x: 400, y: 400 });
  await sees(host, "Saved among your worlds");

  await press(host, "Scenarios");
  const retitle = async (from, to) => {
    await host.getByRole("button", { name: from }).click();
    await host.getByRole("dialog").last().getByLabel("Title").fill(to);
    await host.getByRole("button", { name: "Save" }).dblclick();
    await host.getByRole("button", { name: `Rename ${to}`, exact: true }).waitFor();
  };
  await retitle(/^Rename /, "Estanque");
  await press(host, "Copy Estanque");
  await retitle("Rename Estanque (copy)", "Año 2");
  assert.deepEqual(await titlesIn(server), ["Año 2", "Estanque"]);
  const file = await download(host, host.getByRole("button", { name: "Download Año 2" }));
  assert.equal(file.name, "Año 2.toml");
  assert.match(file.bytes.toString(), /\[\[obstacles\]\]/);
  await press(host, "Delete Año 2");
  await press(host, "Delete the world");
  await host.getByText("Año 2").waitFor({ state: "detached" });
  assert.deepEqual(await titlesIn(server), ["Estanque"]);
});

test("Scenarios, Invite and Quit are on every screen of the host's, and old locks show where she invites", async (t) => {
  const server = await startServer(t, "worksheet", { publicUrl: null });
  await server.room("POST", "fork", { name: "other" });
  await server.room("PATCH", "policy", { closed: true, set: false });
  const laptop = await device(t, LAPTOP);
  const host = await laptop.visit(server.hostUrl.replace("#", "?room=main#"));
  assert.equal(await host.getByRole("tab").count(), 5);
  for (const [address, width] of [
    ["?room=main", 390],
    ["?room=main&view=compare&with=other", 683],
    ["?view=rooms", 1366],
  ]) {
    await host.setViewportSize({ width, height: 768 });
    await host.goto(server.url + address);
    for (const name of ["Scenarios", "Invite the class", "Quit flockd"]) {
      const box = await host.getByRole("button", { name }).boundingBox();
      assert.ok(box.x + box.width <= width && box.y < 20, `${name} at ${address}`);
    }
  }
  await host.locator(".locked").click();
  await sees(host.getByRole("dialog"), "The room is closed to newcomers. Students may not move sliders.");
  await press(host, "Unlock");
  await host.locator(".locked").waitFor({ state: "detached" });
  const { policy } = await server.room("GET", "");
  assert.deepEqual([policy.closed, policy.set], [false, true]);
  await press(host, "Close");
  await chooseScenario(host, /^Vicsek/);
  await host.waitForURL(/room=main/);
  await untilSeen(host, "the scenario", ({ counts }) => counts.particles === 400);
});

test("the class goes back to the world if the room on show is removed, and a group's room plays on after a look", async (t) => {
  const { server, host } = await hosting(t, device, "worksheet");
  await server.api("POST", "rooms", { name: "group" });
  const projector = await (await device(t, PROJECTOR)).visit(`${server.url}?room=main&view=projector`);
  const compare = async () => {
    await openTab(host, "Rewind");
    await press(host, "Compare with group");
    await sees(projector.locator(".half"), "group");
  };
  await compare();
  await press(host, "Back to the world");
  await projector.locator(".shown").waitFor({ state: "detached" });
  await compare();
  assert.equal((await server.api("GET", "rooms/group")).paused, false);
  await server.api("DELETE", "rooms/group");
  for (const page of [host, projector]) await page.locator(".shown").waitFor({ state: "detached" });
});
