// A player always knows what is going on: after a round, after a miss, in a tie, and with controls only.

import assert from "node:assert/strict";
import test from "node:test";
import {
  drawn,
  onScreen,
  onStage,
  PHONE,
  PROJECTOR,
  pickTool,
  press,
  sees,
  setPreference,
  sharedBrowser,
  untilSeen,
} from "./rig/browser.js";
import { game, ownedIn, recordWords, untilFlying } from "./rig/game.js";
import { until } from "./rig/programs.js";
import { startServer } from "./rig/server.js";

const device = sharedBrowser();

const send = (server, ...commands) => server.room("POST", "commands", { commands });
const LINEAGE = { traits: { bold: { start: 2, range: [0, 10] } }, feeding: { decay: 0, cost: "price * bold" } };

test("a hunter sees its miss and its rest, and is cheered for a catch after the round is over", async (t) => {
  const catching = { target: "moths", reach: 30, rest: 100, success: "luck", respawn: false };
  const scenario = { ...game({ score: "catches" }, { catching, max_speed: 0.01 }), parameters: { luck: 0 } };
  scenario.species.moths = { max_speed: 0.01 };
  const server = await startServer(t, scenario);
  const phone = await (await device(t, PHONE)).visit(server.url);
  await press(phone, "Play");
  await untilFlying(phone);
  await send(server, { type: "play", player: 50 }, { type: "start_round", ticks: 10 });
  await server.room("POST", "step", { ticks: 200 });
  await sees(phone, "You tie for first!");
  await sees(phone.getByTitle("Scores"), "in round 1 · Tied for place 1 of 2");
  const projector = await (await device(t, PROJECTOR)).visit(`${server.url}?view=projector`);
  await sees(projector, /^\w+ \w+ and Player 50, with 0 catches each$/);

  await send(server, { type: "leave", player: 50 });
  const wasSaid = await recordWords(phone);
  await server.room("POST", "species/moths/boids", { x: 1000, y: 1000 });
  await server.room("POST", "step", { ticks: 2 });
  await wasSaid("Missed!");
  await wasSaid("Resting…");
  await server.room("PATCH", "scenario", { parameters: { luck: 1 } });
  await server.room("POST", "step", { ticks: 120 });
  await wasSaid("Got one!");
});

test("after a round a family's count stays true, and with controls only it is not offered another try", async (t) => {
  const scenario = game(
    { steer: false, boids: 3, traits: ["bold"], score: "alive" },
    { ...LINEAGE, death: { when: "age > 400" } },
  );
  const server = await startServer(t, { ...scenario, parameters: { price: 0.1 } });
  const phone = await (await device(t, { ...PHONE, viewport: { width: 390, height: 400 } })).visit(server.url);
  await press(phone, "Design a species");
  await sees(phone, "burns 12 energy");
  await server.room("PATCH", "scenario", { parameters: { price: 0.2 } });
  await sees(phone, "burns 24 energy");
  const { y, height } = await phone.locator(".cost").boundingBox();
  assert.ok(y + height < 400);
  await press(phone, "Release 3 boids");
  await sees(phone, "Change your design");
  await send(server, { type: "start_round", ticks: 10 });
  await server.room("POST", "step", { ticks: 200 });
  await sees(phone.getByTitle("Scores"), "3 alive now");

  await setPreference(phone, "Controls only", true);
  await untilSeen(phone, "no boids", ({ counts }) => !counts.birds);
  await drawn(phone);
  assert.equal(await phone.locator(".way-in").textContent(), "Change your design");
  await server.room("POST", "step", { ticks: 500 });
  await sees(phone.getByTitle("Scores"), "0 alive now");
  await sees(phone, "Try again");
});

test("Fly brings the camera back to the boid, and a result leaves that in view on a phone on its side", async (t) => {
  const server = await startServer(t, game({}, { boids: [{ x: 300, y: 300, vx: 0 }], max_speed: 0.01 }));
  const phone = await (await device(t, { ...PHONE, viewport: { width: 844, height: 390 } })).visit(server.url);
  await press(phone, "Play");
  await untilFlying(phone);
  const untilOver = (place) =>
    until("the camera", () =>
      onStage(
        phone,
        ({ camera }, at) => camera.isZoomedIn && Math.hypot(camera.x - at.x, camera.y - at.y) < 150,
        place,
      ),
    );
  await untilOver({ x: 1000, y: 1000 });
  await server.room("PUT", "spotlight", { id: 0 });
  await press(phone, "Follow the spotlight");
  await untilOver({ x: 300, y: 300 });
  await press(phone, "Show the whole world");
  await pickTool(phone, "Fly");
  await untilOver({ x: 1000, y: 1000 });
  await press(phone, "Full screen");
  await press(phone, "Leave full screen");
  await untilOver({ x: 1000, y: 1000 });

  await send(server, { type: "start_round", ticks: 10 });
  await server.room("POST", "step", { ticks: 200 });
  await sees(phone, "You win!");
  await until("the card to be beside the boid", async () => {
    const [boid, card] = [
      await onScreen(phone, (await ownedIn(server))[0]),
      await phone.locator(".outcome").boundingBox(),
    ];
    return card.x + card.width < boid.x - 20;
  });
});
