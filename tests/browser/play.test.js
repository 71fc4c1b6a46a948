// Games on the page: flying a boid, designing a lineage, and rounds.

import assert from "node:assert/strict";
import test from "node:test";
import { ownerColor, parseColor } from "../../page/web/draw/palette.js";
import { assertNoViolation } from "./rig/axe.js";
import {
  download,
  drawn,
  enter,
  fingers,
  isNear,
  LAPTOP,
  middle,
  onScreen,
  onStage,
  openTab,
  PHONE,
  PROJECTOR,
  pickTool,
  press,
  sees,
  sharedBrowser,
  slider,
  swipe,
  tapWorld,
  unfold,
  untilSeen,
  wasTold,
  worldShown,
} from "./rig/browser.js";
import { game, ownedIn, recordWords, untilFlying, untilOwned } from "./rig/game.js";
import { startRelay } from "./rig/network.js";
import { closeUp } from "./rig/pixels.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

const hasColor = (hex) => {
  const wanted = parseColor(hex);
  return (...seen) => seen.every((part, nth) => Math.abs(part - wanted[nth]) < 12);
};

/** Notes each `steer` that the page sends, with the page's own time. */
const recordSteers = (page) =>
  page.addInitScript(() => {
    window.steers = [];
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text) {
      const { command } = JSON.parse(text);
      if (command?.type === "steer") window.steers.push({ ...command, at: performance.now() });
      send.call(this, text);
    };
  });

/** Runs in the page. Returns the words that are lettered on its stage in one picture, with their boxes. */
async function lettering(stage) {
  const { fillText } = CanvasRenderingContext2D.prototype;
  let found = [];
  const begin = () => {
    found = [];
  };
  CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
    if (stage.contains(this.canvas)) found.push({ text, x, y, width: this.measureText(text).width });
    fillText.call(this, text, x, y);
  };
  stage.marks = new Set([begin, ...stage.marks]);
  stage.redrawMarks();
  for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame);
  stage.marks.delete(begin);
  CanvasRenderingContext2D.prototype.fillText = fillText;
  return found;
}

const wordsOn = async (page) => (await onStage(page, lettering)).map(({ text }) => text);

test("a finger flies a boid, and its goal shows before the server has answered", async (t) => {
  const server = await startServer(t, game());
  const relay = await startRelay(t, server.port);
  relay.delayMs = 150;
  const phone = await (await device(t, PHONE)).visitPatiently(relay.url, recordSteers);
  await assertNoViolation(phone, "before playing");
  await phone.getByRole("button", { name: "Play" }).tap();
  await untilFlying(phone);
  const [boid] = await ownedIn(server);
  const { color } = await onStage(phone, ({ room }) => room.participant);
  await until("the camera to rest", () =>
    onStage(phone, ({ camera }, at) => Math.hypot(camera.x - at.x, camera.y - at.y) < 2, boid),
  );
  const center = await onScreen(phone, boid);
  assert.ok((await closeUp(phone, center, 6)).find(hasColor(color)).length > 8);
  assert.deepEqual(await wordsOn(phone), ["You"]);

  // Nothing comes back from now on, so what shows is the page's own answer.
  relay.stall();
  const hand = await fingers(phone);
  const right = { x: center.x + 150, y: center.y };
  await hand.down(right);
  assert.ok((await closeUp(phone, right, 14)).find(hasColor(color)).length > 60);
  await untilOwned(server, "the goal", ({ goal }) => goal?.[0] > boid.x + 150);
  relay.mend();

  await server.room("POST", "resume");
  for (let step = 0; step < 30; step++) await hand.move({ x: right.x, y: right.y + (step % 3) });
  await untilOwned(server, "a finger at rest to lead it on", ({ x }) => x > boid.x + 400);
  await hand.up();
  const steers = await phone.evaluate(() => window.steers);
  assert.ok(steers.length > 5 && steers.every(({ x, y }) => Number.isInteger(x) && Number.isInteger(y)));
  assert.ok(steers.slice(1).every(({ at }, nth) => at - steers[nth].at >= 95));
  assert.ok(await onStage(phone, ({ camera, playback }, id) => camera.shows(playback.locate(id)), boid.id));

  await server.room("POST", "pause");
  await phone.reload();
  await untilFlying(phone);
  relay.cut();
  await sees(phone, "Connection lost");
  relay.mend();
  await until("the link", () => onStage(phone, ({ room }) => room.link === "live"));
  await phone.touchscreen.tap(center.x, center.y - 200);
  await untilOwned(server, "the same boid to get a goal", ({ id, y, goal }) => id === boid.id && goal?.[1] < y - 150);

  await pickTool(phone, "Ask why");
  await tapWorld(phone, (await ownedIn(server))[0]);
  await sees(phone, "A player flies me");
  await assertNoViolation(phone, "playing");
});

test("the mouse and the arrow keys fly it too, and the host can stop that", async (t) => {
  const server = await startServer(t, game());
  const laptop = await (await device(t, { viewport: LAPTOP.viewport })).visit(server.url);
  await press(laptop, "Play");
  await untilFlying(laptop);
  const heading = (what, holds) =>
    untilOwned(server, what, ({ x, y, goal }) => goal && holds(goal[0] - x, goal[1] - y));
  await laptop.mouse.move(100, 320);
  await heading("a goal on the left", (dx) => dx < -200);
  await laptop.keyboard.down("ArrowUp");
  await heading("a goal above", (dx, dy) => Math.abs(dx) < 2 && dy < -50);
  await laptop.keyboard.down("ArrowRight");
  await heading("a goal up and right", (dx, dy) => dx > 30 && Math.abs(dx + dy) < 3);

  await server.room("PATCH", "policy", { frozen: true });
  await sees(laptop, "The host has frozen the controls.");
  await server.room("POST", "resume");
  await untilOwned(server, "the goal to go", ({ goal }) => !goal);
  await server.room("POST", "pause");
  await server.room("PATCH", "policy", { frozen: false });
  await heading("the keys to work again", (dx) => dx > 30);

  await laptop.getByTitle("Scores").click();
  await press(laptop, "Leave the game");
  await press(laptop, "Cancel");
  assert.equal((await ownedIn(server)).length, 1);
  await press(laptop, "Leave the game");
  await press(laptop, "Leave");
  await laptop.getByRole("button", { name: "Play" }).waitFor();
  assert.deepEqual(await ownedIn(server), []);
  await server.room("PATCH", "policy", { play: false });
  await sees(laptop, "The host has turned off playing.");
});

test("a player who is caught is told by what, and comes back", async (t) => {
  const scenario = game();
  scenario.species.owls = { max_speed: 0.01, catching: { target: "birds", reach: 30, respawn: false } };
  const server = await startServer(t, scenario);
  const phone = await (await device(t, PHONE)).visit(server.url);
  await press(phone, "Play");
  await sees(phone, "Place 1 of 1");
  const [first] = await ownedIn(server);
  const { ids } = await server.room("POST", "species/owls/boids", { x: first.x, y: first.y });
  await server.room("POST", "step", { ticks: 2 });
  await wasTold(phone, /^Caught by owls!$/);
  assert.equal(await phone.getByRole("button", { name: "Play" }).count(), 0);
  await server.room("DELETE", `boids/${ids[0]}`);
  await server.room("POST", "step", { ticks: 70 });
  await untilSeen(phone, "the new boid", ({ counts }) => counts.birds === 1);
  await phone.touchscreen.tap(60, 400);
  await untilOwned(server, "the new boid to get a goal", ({ id, goal }) => id !== first.id && goal);
});

test("a hunter is cheered for a catch, and a finger leads it over the world's edge", async (t) => {
  const scenario = game({ score: "catches" }, { start_area: [1960, 990, 1961, 991], catching: { target: "moths" } });
  scenario.species.moths = { max_speed: 0.01, boids: [{ x: 40, y: 990, vx: 0 }] };
  const server = await startServer(t, scenario);
  const phone = await (await device(t, PHONE)).visit(server.url);
  await press(phone, "Play");
  await sees(phone, "Place 1 of 1");
  await until("the view to pass the edge", () =>
    onStage(phone, ({ camera }) => camera.toWorld({ x: 390, y: 0 }).x > 2150),
  );
  const wasSaid = await recordWords(phone);
  await tapWorld(phone, { x: 2040, y: 990 });
  await untilOwned(
    server,
    "a goal on the far side",
    ({ goal }) => goal && isNear({ x: goal[0], y: goal[1] }, { x: 40, y: 990 }),
  );
  await server.room("POST", "resume");
  await wasSaid("Got one!");
  await phone
    .getByTitle("Scores")
    .filter({ hasText: /^1catchPlace/ })
    .waitFor();
});

test("a student flies the predator that they drop once the host allows it", async (t) => {
  const scenario = straightFlight([]);
  scenario.species.hawks = { predator: true, max_speed: 3, max_force: 1 };
  const server = await startServer(t, scenario);
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const phone = await (await device(t, PHONE)).visit(server.url);
  const tab = await openTab(host, "Teach");
  await tab.getByText("What students may do").click();
  await tab.getByRole("switch", { name: "Fly the predators" }).check();
  await until("the policy", () => onStage(phone, ({ room }) => room.status.policy.fly_predators));
  await tapWorld(phone, { x: 400, y: 400 });
  await untilFlying(phone);
  await tapWorld(phone, { x: 450, y: 300 });
  await untilOwned(server, "its goal", ({ goal }) => goal && isNear({ x: goal[0], y: goal[1] }, { x: 450, y: 300 }));
  await press(host, "Clear 1 student predator");
  await phone.getByRole("radio", { name: "Fly" }).waitFor({ state: "detached" });
  assert.ok(await phone.getByRole("radio", { name: "Predator" }).isChecked());
});

test("a student designs a lineage, sees its cost, and tries again once it has died out", async (t) => {
  const birds = {
    traits: { bold: { start: 2, range: [0, 10] } },
    feeding: { decay: 0, cost: "bold / 10" },
    death: { when: "age > 5" },
    start_area: [700, 700, 1300, 1300],
  };
  const server = await startServer(t, game({ steer: false, boids: 3, traits: ["bold"], score: "alive" }, birds));
  const phone = await (await device(t, PHONE)).visit(server.url);
  await phone.getByRole("button", { name: "Design a species" }).tap();
  await sees(phone, "burns 12 energy");
  await assertNoViolation(phone, "designing");
  const track = await middle(slider(phone, "Bold"));
  await swipe(phone, [track, { x: 385, y: track.y }]);
  await sees(phone, "burns 60 energy");
  await phone.getByRole("button", { name: "Release 3 boids" }).tap();
  await phone
    .getByTitle("Scores")
    .filter({ hasText: /^3alivePlace 1 of 1$/ })
    .waitFor();
  const owned = await ownedIn(server);
  assert.deepEqual(
    owned.map(({ traits }) => traits.bold),
    [10, 10, 10],
  );
  assert.deepEqual(await wordsOn(phone), ["Yours"]);
  assert.equal(await phone.getByRole("radio", { name: "Fly" }).count(), 0);

  await server.room("POST", "step", { ticks: 10 });
  await wasTold(phone, /Your family has died out/);
  await press(phone, "Try again");
  assert.equal(await phone.getByLabel("Bold, exactly").inputValue(), "10");
});

test("the host makes a game and runs a round, which the projector and a phone follow", async (t) => {
  const { play: _play, ...plain } = game();
  const server = await startServer(t, plain);
  const screen = await device(t, LAPTOP);
  const host = await screen.visit(server.hostUrl);
  await unfold(await openTab(host, "Build"), "A game");
  await host.getByRole("switch", { name: "Students play" }).check();
  await enter(host.getByLabel("Score, play"), "lifetime / 60");
  await enter(host.getByLabel("Counts"), "seconds alive");
  const tab = await openTab(host, "Teach");
  await until("the score", async () => (await server.room("GET", "scenario")).play.score === "lifetime / 60");
  const [phone] = await Promise.all([
    screen.waitForEvent("page"),
    host.getByRole("link", { name: "Play in a new tab" }).click(),
  ]);
  await worldShown(phone);
  await press(phone, "Play");
  await untilFlying(phone);
  const { name } = await onStage(phone, ({ room }) => room.participant);
  const projector = await (await device(t, PROJECTOR)).visit(`${server.url}?room=main&view=projector`);
  await until("the name", async () => (await wordsOn(projector)).includes(name));

  await tab.getByLabel("Seconds").fill("20");
  await press(host, "Start");
  for (const [ticks, count, clock] of [
    [0, "3", "0:20"],
    [125, "1", "0:20"],
    [55, "Go!", "0:20"],
    [600, "", "0:10"],
  ]) {
    if (ticks > 0) await server.room("POST", "step", { ticks });
    for (const page of [phone, projector]) {
      await until(`${count} and ${clock}`, async () => {
        const shown = await page.locator(".countdown, .round-clock").allTextContents();
        return shown.join() === [clock, count].join();
      });
    }
  }
  await server.room("POST", "commands", { commands: [{ type: "play", player: 50 }] });
  await server.room("POST", "step", { ticks: 60 });
  await sees(phone, "Place 1 of 2");
  const rows = projector.locator(".leaderboard li");
  await rows.filter({ hasText: /^2Player 501$/ }).waitFor();
  assert.equal(await rows.first().textContent(), `1${name}11`);
  await assertNoViolation(projector, "the projector");
  await assertNoViolation(host, "the Teach tab");

  await tab.getByRole("switch", { name: "Show the leaderboard" }).uncheck();
  await rows.first().waitFor({ state: "hidden" });
  await phone.getByText("Place 1 of 2").waitFor({ state: "detached" });
  await press(host, "End the round");
  await sees(phone, "Your score: 11 seconds alive");
  await sees(projector, "Round 1 is over");
  assert.equal(await projector.getByText(/wins/).count(), 0);
  const file = await download(host, tab.getByRole("button", { name: "Save as CSV" }));
  assert.equal(file.name, "main-round-1.csv");
  assert.match(file.bytes.toString(), new RegExp(`${name}.*\\n.*Player 50`));
  await tab.getByRole("switch", { name: "Show the leaderboard" }).check();
  await sees(projector, `${name} wins!`);
  await sees(phone, "You win!");
});

test("the projector names 200 players in turns, and no name covers another", async (t) => {
  const server = await startServer(
    t,
    game({}, { start_area: [0, 0, 1600, 900], max_speed: 0.01 }, { width: 1600, height: 900 }),
  );
  const commands = Array.from({ length: 200 }, (_, nth) => ({ type: "play", player: nth + 1 }));
  await server.room("POST", "commands", { commands });
  const { players } = await server.room("GET", "players");
  assert.deepEqual(
    players.map(({ color }) => color),
    commands.map(({ player }) => ownerColor(player)),
  );
  const projector = await (await device(t, PROJECTOR)).visit(`${server.url}?room=main&view=projector`);
  await server.room("POST", "resume");
  await drawn(projector);
  const named = new Set();
  await until("a second turn of names", async () => {
    const tags = await onStage(projector, lettering);
    assert.ok(tags.length <= 12);
    for (const [nth, a] of tags.entries()) {
      named.add(a.text);
      const covers = (b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < 20;
      assert.equal(tags.slice(0, nth).find(covers), undefined);
    }
    return named.size >= 20;
  });
});

test("with the leaderboard hidden, the projector does not single out the largest lineages", async (t) => {
  const birds = { start_area: [0, 0, 1600, 900], max_speed: 0.01 };
  const server = await startServer(t, game({ steer: false }, birds, { width: 1600, height: 900 }));
  const commands = Array.from({ length: 9 }, (_, nth) => ({ type: "play", player: nth + 1 }));
  await server.room("POST", "commands", { commands });
  const projector = await (await device(t, PROJECTOR)).visit(`${server.url}?room=main&view=projector`);
  await until("five names", async () => (await wordsOn(projector)).length === 5);
  await server.room("PATCH", "policy", { leaderboard: false });
  await until("the others' names", async () => (await wordsOn(projector)).length > 5);
});

test("a phone's sliders wait for the end of a round", async (t) => {
  const server = await startServer(t, "survive");
  const phone = await (await device(t, PHONE)).visit(server.url);
  const tune = await openTab(phone, "Tune");
  await server.room("POST", "commands", { commands: [{ type: "start_round" }] });
  await sees(tune, "A round is under way");
  assert.ok(await tune.getByRole("slider").first().isDisabled());
  await server.room("POST", "commands", { commands: [{ type: "end_round" }] });
  await until("the sliders", () => tune.getByRole("slider").first().isEnabled());
});
