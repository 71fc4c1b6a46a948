// A host who never opens a terminal: the gallery, letting phones join, and quitting.

import assert from "node:assert/strict";
import test from "node:test";
import { LAPTOP, PHONE, press, sees, sharedBrowser, wasTold, worldShown } from "./rig/browser.js";
import { upload } from "./rig/host.js";
import { temporaryFolder, until } from "./rig/programs.js";
import { KEY, startServer } from "./rig/server.js";

const device = sharedBrowser();

/** A loopback address that only a shared server answers at. */
const NETWORK = "127.0.0.2";

test("a first visit offers every scenario with a picture and a lesson, and a reload does not", async (t) => {
  const server = await startServer(t, "meadow", { publicUrl: null });
  const host = await (await device(t, LAPTOP)).visit(`${server.url}?welcome#key=${KEY}`);
  const gallery = host.getByRole("dialog", { name: /Welcome/ });
  for (const { name, description } of await server.api("GET", "scenarios")) {
    const card = gallery.getByRole("button").filter({ has: host.locator(`img[src$="/${name}.png"]`) });
    assert.equal((await card.locator("strong").textContent()).toLowerCase(), name.replaceAll("_", " "));
    await card.scrollIntoViewIfNeeded();
    await until(`the picture of ${name}`, () => card.locator("img").evaluate((image) => image.naturalWidth > 0));
    assert.notEqual(await card.locator("span").textContent(), description, `${name} has no lesson`);
  }
  await gallery.getByRole("button", { name: /^Worksheet Four/ }).click();
  await wasTold(host, /Switched to Worksheet.*Invite/);
  assert.equal((await server.room("GET")).scenario_name, "worksheet");
  assert.doesNotMatch(host.url(), /welcome/);
  await host.reload();
  await press(host, "Scenarios");
  await sees(host.getByRole("dialog").locator("[aria-current]"), "worksheet");
  assert.equal(await gallery.count(), 0);
});

test("the gallery opens a file, and stays to say what is wrong with a bad one", async (t) => {
  const server = await startServer(t, "meadow");
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const gallery = host.getByRole("dialog");
  const choose = (text) => upload(host, "mine.toml", text);
  const world = "[world]\nwidth = 400\nheight = 300\n[species.birds]\nmax_speed = 2\n";
  await choose(`${world}cuont = 3`);
  await sees(gallery, /mine.toml was not opened/);
  await choose(`${world}count = 3`);
  await gallery.waitFor({ state: "detached" });
  assert.equal((await server.state()).boids.length, 3);
});

test("the host lets a phone join and disconnects it, and the phone comes back by itself", async (t) => {
  const server = await startServer(t, "worksheet", { publicUrl: null });
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const untilPresent = (count) => until(`${count} are here`, async () => (await server.room("GET")).present === count);
  await press(host, "Invite the class");
  await press(host, "Let phones join");
  await sees(host, "Disconnect phones");
  await worldShown(await (await device(t, PHONE)).visit(`http://${NETWORK}:${server.port}/`));
  await untilPresent(1);
  await press(host, "Disconnect phones");
  await untilPresent(0);
  await press(host, "Let phones join");
  await untilPresent(1);
});

test("the advice fits the reason that no phone has arrived, and the host's system", async (t) => {
  const server = await startServer(t, "worksheet", { publicUrl: null, args: ["--share"] });
  // The machine that runs the tests has networks of its own, so this reply is made up.
  const addresses = [{ url: `http://${NETWORK}:8080/`, network: "VPN (tun0)" }];
  const info = { ...(await server.api("GET", "server")), addresses, no_phones: "unlikely_network", system: "windows" };
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl, (page) =>
    page.route("**/api/v1/server", (route) => route.fulfill({ json: info })),
  );
  await press(host, "Invite the class");
  await sees(host, "Turn off any VPN");
  info.no_phones = "not_reached";
  for (const words of ["Windows Firewall", "mobile data", "local network", "five to ten"]) await sees(host, words);
  Object.assign(info, { no_phones: "no_network", addresses: [] });
  await sees(host, "this computer is on no network");
});

test("the host sees that a server saves nothing", async (t) => {
  const marks = async (url) => {
    const page = await (await device(t, LAPTOP)).visit(url);
    await press(page, "Quit flockd");
    return page.getByText("Not saving").filter({ visible: true }).count();
  };
  const unsaved = await startServer(t, "worksheet", { publicUrl: null });
  const saved = await startServer(t, "worksheet", { publicUrl: null, data: temporaryFolder(t) });
  assert.deepEqual([await marks(unsaved.hostUrl), await marks(saved.hostUrl)], [1, 0]);
});

test("quitting asks first, and then stops the server", async (t) => {
  const server = await startServer(t, "worksheet", { publicUrl: null });
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  await press(host, "Quit flockd");
  await sees(host, "your worlds will be lost");
  await press(host, "Cancel");
  await server.api("GET", "server");
  await press(host, "Quit flockd");
  await press(host, "Quit");
  await sees(host, "flockd has stopped");
  await until("the server is gone", async () => !(await server.api("GET", "server").catch(() => null)));
});
