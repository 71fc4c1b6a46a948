// Handing a world out: as a link, as a file, and inside a course page.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { inflateSync } from "node:zlib";
import { assertNoViolation } from "./rig/axe.js";
import {
  download,
  enter,
  fingers,
  LAPTOP,
  middle,
  onStage,
  openTab,
  PHONE,
  press,
  sees,
  sharedBrowser,
  slider,
  unfold,
  untilSeen,
  wasTold,
  worldShown,
} from "./rig/browser.js";
import { until } from "./rig/programs.js";
import { KEY, startServer, straightFlight } from "./rig/server.js";
import { exported, fileOf, flockd, hostSite, inRoom, linkHolding, linkTo, SITE, statusOf } from "./rig/site.js";

const device = sharedBrowser();

const [DESK, HANDHELD] = [LAPTOP, PHONE].map((kind) => ({ ...kind, serviceWorkers: "block" }));
const POND = { title: "Pond", world: { width: 600, height: 400 }, species: { fish: { count: 30, max_speed: 3 } } };
const QUESTION = "What keeps them together?";

const button = (page, name) => page.getByRole("button", { name, exact: true });
const contentsOf = (link) => JSON.parse(inflateSync(Buffer.from(link.split("#world=1.")[1], "base64url")));
const nativeHash = (...args) => JSON.parse(flockd("run", ...args, "--ticks=50", "--state=-")).hash;
const hashAt50 = async (page) => (await inRoom(page, "POST", "step", { ticks: 50, state: true })).state.hash;

/** Fills in the Share dialog, and gives the link once it holds all of that. */
async function share(page, { onlySliders = false } = {}) {
  await press(page, "Share");
  await page.getByLabel("A question to show").fill(QUESTION);
  await page.getByRole("switch", { name: "Show only the sliders" }).setChecked(onlySliders);
  await page.getByRole("switch", { name: "Open it paused" }).check();
  const link = () => page.getByLabel("Link", { exact: true }).inputValue();
  await until("the link", async () => contentsOf(await link()).paused);
  return link();
}

test("a link opens the author's run for everyone, with her question and only her sliders", async (t) => {
  const site = await hostSite(t);
  const author = await (await device(t, DESK)).visit(`${site.url}?scenario=worksheet`);
  await inRoom(author, "PATCH", "species/prey", { max_speed: 4.5 });
  await inRoom(author, "POST", "reset", { seed: 77 });
  const link = await share(author, { onlySliders: true });
  await assertNoViolation(author, "the Share dialog");
  assert.ok(link.startsWith(`${site.url}#world=1.`) && link.length < 2000, link);
  await author.close();

  // As a mail program may pass it on.
  const phone = await (await device(t, HANDHELD)).visit(`${link.replace("=", "%3D")}>).`);
  await sees(phone, QUESTION);
  assert.equal(await hashAt50(phone), nativeHash("worksheet", "--seed=77", "--set=species.prey.max_speed=4.5"));
  assert.deepEqual([await phone.getByRole("tab").count(), await button(phone, "Scenarios").count()], [0, 0]);
  await slider(phone, "Prey speed").press("Home");
  await until("the speed", async () => (await statusOf(phone)).scenario.species.prey.max_speed < 4);
  await press(phone, "Start again");
  await untilSeen(phone, "the start", ({ tick }) => tick === 0);
  await sees(phone, "Polarization of prey");
  await assertNoViolation(phone, "the sliders");
});

test("a link that the first release made opens", async (t) => {
  const site = await hostSite(t);
  const link = readFileSync(new URL("../fixtures/format-3/link.txt", import.meta.url), "utf8").trim();
  const page = await (await device(t, DESK)).visit(site.url + link);
  await sees(page, "¿Qué pasa con el olor?");
  const { seed, paused } = await statusOf(page);
  assert.deepEqual([seed, paused], [12, true]);
  const { species, fields } = await inRoom(page, "GET", "scenario");
  assert.deepEqual([species.ants.count, Object.keys(fields)], [123, Object.keys(contentsOf(link).scenario.fields)]);
});

test("a reload goes on, a link opened again starts again, and neither touches her own world", async (t) => {
  const site = await hostSite(t);
  const laptop = await device(t, DESK);
  const home = await laptop.visit(site.url);
  await press(home, "Pause");
  await inRoom(home, "PUT", "../../library/pond", POND);
  await inRoom(home, "PUT", "scenario", "pond");
  const own = () => Promise.all(["../../library/pond", "state"].map((path) => inRoom(home, "GET", path)));
  const before = await own();

  const link = site.url + linkTo(t, POND, "--paused");
  const page = await laptop.visit(link);
  await enter((await openTab(page, "Build")).getByLabel("Name of a new species"), "pike");
  await untilSeen(page, "pike", ({ counts }) => counts.pike > 0);
  await until("a second world", async () => (await inRoom(home, "GET", "../../library")).worlds.length === 2);
  await page.reload();
  await worldShown(page);
  await untilSeen(page, "pike", ({ counts }) => counts.pike > 0);
  await page.close();

  const again = await laptop.visit(link);
  await wasTold(again, /Undo goes back to where you left off/);
  assert.deepEqual(Object.keys((await statusOf(again)).scenario.species), ["fish"]);
  await press(again, "Undo");
  await untilSeen(again, "pike", ({ counts }) => counts.pike > 0);
  await home.reload();
  await worldShown(home);
  assert.deepEqual(await own(), before);
});

test("a stranger's link is text, fetches nothing, and says what is wrong with it", async (t) => {
  const site = await hostSite(t);
  const laptop = await device(t, DESK);
  const good = linkTo(t, POND, "--paused");
  const changed = (changes) => linkHolding(JSON.stringify({ ...contentsOf(good), ...changes }));
  const { scenario } = contentsOf(good);
  const withFish = (fish) => ({ scenario: { ...scenario, species: { fish: { ...scenario.species.fish, ...fish } } } });
  const cases = [
    [good.slice(0, -1), /cut short or damaged/],
    [good.slice(0, -8), /cut short or damaged/],
    [good.slice(0, 200), /cut short or damaged/],
    ["#world=", /cut short or damaged/],
    [`#${good.slice(30)}`, /cut short or damaged/],
    [good.replace("=1.", "=2."), /A newer flockd made this link/],
    [linkHolding(" ".repeat(200e6)), /more than 4 MiB/],
    [linkHolding("[".repeat(100_000)), /cut short or damaged/],
    [changed({ question: "?".repeat(501) }), /500/],
    [changed(withFish({ count: 1_900_000 })), /a browser takes 1,100,000/],
    [changed(withFish({ max_speed: -1 })), /Fish.*speed: .*from 0 to/i],
    ["?scenario=medow", /Did you mean “meadow”/],
  ];
  for (const [address, message] of cases) {
    const page = await laptop.newPage();
    await page.goto(site.url + address);
    await sees(page, "This world cannot be opened");
    assert.match(await page.locator("main p").textContent(), message);
    await page.close();
  }

  const markup = `<img src="/spy.png" onerror="document.title='run'"></script>`;
  const spying = withFish({ color: "url(/spy.png)" }).scenario;
  const texts = { question: markup, name: markup, scenario: { ...scenario, title: markup, description: markup } };
  const page = await laptop.visit(site.url + changed(texts));
  await openTab(page, "Watch");
  assert.equal(await page.getByText(markup, { exact: true }).count(), 3);
  await press(page, "Share");
  const line = await (await unfold(page, "Put it into a course page")).getByLabel("Line of HTML").inputValue();
  const tagsIn = (html) => [...new DOMParser().parseFromString(html, "text/html").body.children].map((it) => it.title);
  assert.deepEqual(await page.evaluate(tagsIn, line), [markup]);
  await page.goto(site.url + changed({ scenario: spying }));
  await page.locator("flock-stage, main a").first().waitFor();
  assert.ok(!site.asked.includes("/spy.png"));
});

test("a link with ticks of minutes waits, can be stopped, and can then be fixed", async (t) => {
  const site = await hostSite(t);
  const fish = { count: 400_000, max_speed: 3, sight: 1000, behaviors: { alignment: {} } };
  const page = await (await device(t, { ...DESK, reducedMotion: "reduce" })).visit(
    site.url + linkTo(t, { ...POND, species: { fish } }),
  );
  await wasTold(page, /very slow to compute/);
  assert.equal((await statusOf(page)).paused, true);
  await inRoom(page, "POST", "resume");
  await sees(page, "This is taking a long time");
  await press(page, "Stop");
  const { paused, tick } = await inRoom(page, "GET", "../main");
  assert.deepEqual([paused, tick], [true, 0]);
  await assert.rejects(inRoom(page, "GET", "metrics"), /seconds to measure/);
  await inRoom(page, "PATCH", "species/fish", { count: 20 });
  await inRoom(page, "POST", "resume");
  await untilSeen(page, "motion", ({ tick, counts }) => tick > 20 && counts.fish === 20);
});

test("a world with a picture becomes a file, which works from a disk and can be passed on", async (t) => {
  const site = await hostSite(t);
  const laptop = await device(t, DESK);
  const author = await laptop.visit(site.url + linkTo(t, "portrait", "--paused", "--set=species.birds.count=50"));
  await (await openTab(author, "Watch")).locator("[type=file]").first().setInputFiles(`${SITE}/scenarios/million.png`);
  await until("the picture", async () =>
    Object.values((await statusOf(author)).scenario.fields).some((it) => it.picture),
  );
  await press(author, "Share");
  await sees(author, "too large for a link");
  await author.getByRole("switch", { name: "Open it paused" }).check();
  const first = await download(author, button(author, "Save as a web page"));
  await inRoom(author, "POST", "reset", {});
  const hash = await hashAt50(author);
  site.stop();

  const requests = [];
  const open = ({ bytes }) =>
    laptop.visit(pathToFileURL(fileOf(t, `Zoë's world ${randomBytes(2).toString("hex")}.html`, bytes)).href, (page) =>
      page.on("request", (request) => /^(blob|data):/.test(request.url()) || requests.push(request.url())),
    );
  const student = await open(first);
  assert.equal(await hashAt50(student), hash);
  await press(student, "Share");
  await student.getByLabel("A question to show").fill(QUESTION);
  await student.getByRole("switch", { name: "Open it paused" }).check();
  const friend = await open(await download(student, button(student, "Save as a web page")));
  await sees(friend, QUESTION);
  assert.equal(await hashAt50(friend), hash);
  await press(friend, "Scenarios");
  await friend.getByRole("button", { name: /^New world/ }).waitFor();
  assert.equal(requests.length, 2);
});

test("a teacher's own flockd gives a file, and a link to a site that she names", async (t) => {
  const site = await hostSite(t);
  const laptop = await device(t, DESK);
  const server = await startServer(t, "worksheet", { environment: { FLOCKD_SITE: SITE } });
  const host = await laptop.visit(server.hostUrl);
  await press(host, "Share");
  await sees(host, "A link needs a site");
  await host.getByLabel("Address of a flockd site").fill(` ${site.url}?scenario=ants#old `);
  await press(host, "Close");
  const link = await share(host);
  const file = await download(host, button(host, "Save as a web page"));
  assert.equal(file.name, "Worksheet.html");
  assert.equal(String(file.bytes), readFileSync(exported(t, "worksheet", "--paused", "--question", QUESTION), "utf8"));
  assert.equal(await hashAt50(await laptop.visit(link)), nativeHash("worksheet"));

  const plain = await laptop.visit((await startServer(t, "worksheet")).hostUrl);
  await press(plain, "Share");
  await press(plain, "Save as a web page");
  await sees(plain, /built without its WebAssembly part.*scripts\/site/);
});

const coursePage = (frame) =>
  `<!doctype html><meta name="viewport" content="width=device-width">${frame}<p style="height: 300vh">`;

test("one line puts a world into a course page, which still scrolls over it", async (t) => {
  const site = await hostSite(t);
  const world = straightFlight([{ x: 100, y: 100, vx: 0, vy: 0 }], {}, { food: [{ x: 400, y: 400 }] });
  const author = await (await device(t, DESK)).visit(site.url + linkTo(t, world, "--paused"));
  await share(author);
  const line = await (await unfold(author, "Put it into a course page")).getByLabel("Line of HTML").inputValue();
  const course = await hostSite(t, { "/index.html": coursePage(line) });
  const embedded = async (kind) => {
    const page = await (await device(t, kind)).newPage();
    await page.goto(`http://localhost:${course.port}/`);
    const frame = await (await page.locator("iframe").elementHandle()).contentFrame();
    await worldShown(frame);
    return [page, frame, await middle(frame.locator("flock-stage"))];
  };
  const untilScrolled = (page) => page.waitForFunction(() => scrollY > 20);

  const [page, frame, center] = await embedded(DESK);
  const scale = () => onStage(frame, ({ camera }) => camera.scale);
  const whole = await scale();
  await page.mouse.move(center.x, center.y);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -50);
  await page.keyboard.up("Control");
  await until("the zoom", async () => (await scale()) > whole);
  await page.mouse.wheel(0, 100);
  await untilScrolled(page);

  const [phone, small, food] = await embedded(HANDHELD);
  const hand = await fingers(phone);
  const swipeUp = async ({ x, y }) => {
    await hand.down({ x, y });
    for (let step = 1; step <= 8; step++) await hand.move({ x, y: y - 12 * step });
    await hand.up();
  };
  await swipeUp(food);
  await untilSeen(small, "the food moved", ({ food: [{ y }] }) => y < 300);
  assert.equal(await phone.evaluate(() => scrollY), 0);
  await swipeUp({ x: food.x + 90, y: food.y + 90 });
  await untilScrolled(phone);
});

test("a file works in a learning platform's sandbox", async (t) => {
  const pages = { "/world.html": readFileSync(exported(t, POND)) };
  pages["/index.html"] = coursePage(
    '<iframe sandbox="allow-scripts" src="world.html" width="900" height="600"></iframe>',
  );
  const platform = await hostSite(t, pages);
  const page = await (await device(t, LAPTOP)).newPage();
  await page.goto(`http://127.0.0.1:${platform.port}/`);
  const frame = await (await page.locator("iframe").elementHandle()).contentFrame();
  await untilSeen(frame, "motion", ({ tick }) => tick > 20);
  await sees(frame, "Not saving");
});

test("--allow-origin lets that origin frame a live room's views for guests, and never the host's", async (t) => {
  const [allowed, other] = [await hostSite(t), await hostSite(t)];
  const args = ["--allow-origin", `http://127.0.0.1:${allowed.port}`];
  const server = await startServer(t, "worksheet", { publicUrl: null, args });
  // A refused frame is reported on the console, which the usual device takes for a fault.
  const laptop = await (await device(t, LAPTOP)).browser().newContext(LAPTOP);
  t.after(() => laptop.close());
  const page = await laptop.newPage();
  await page.goto(server.hostUrl);
  await worldShown(page);
  const framed = async (site, address) => {
    site.pages["/index.html"] = coursePage(`<iframe src="${server.url}${address}" width="900" height="600"></iframe>`);
    await page.goto(`http://127.0.0.1:${site.port}/`);
    const [frame] = page.mainFrame().childFrames();
    return frame.url().startsWith(server.url) ? frame : null;
  };
  for (const view of ["play", "student", "projector", "wall"]) {
    const frame = await framed(allowed, `?room=main&view=${view}#key=${KEY}`);
    await worldShown(frame);
    assert.equal(await onStage(frame, ({ room }) => room.isHost), false);
  }
  for (const address of ["", "?room=main", "?view=rooms", "?view=compare", "?view=&view=play", "docs/?view=play"])
    assert.equal(await framed(allowed, address), null, address);
  assert.equal(await framed(other, "?room=main&view=play"), null);
});
