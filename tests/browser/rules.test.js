// A student writes, tries and enters rules, and the host shows and ranks them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { assertNoViolation } from "./rig/axe.js";
import {
  download,
  enter,
  LAPTOP,
  openTab,
  PHONE,
  PROJECTOR,
  press,
  sees,
  sharedBrowser,
  unfold,
  wasTold,
  worldShown,
} from "./rig/browser.js";
import { temporaryFolder, until } from "./rig/programs.js";
import { startServer } from "./rig/server.js";

const device = sharedBrowser();

const CAREFUL = [{ when: "distance(predator) < 87", do: ["evade"] }, { do: ["arrive"] }];
const STARTING = "if distance(predator) < 100:\n  evade\nelse if energy < 0:\n  arrive\nelse:\n  wander\n";

async function writing(t, server, kind = PHONE) {
  const page = await (await device(t, kind)).visit(server.url);
  await press(page, "Write your rules");
  await sees(page, "Each boid of yours follows");
  return page;
}

const codeField = (page) => page.getByRole("textbox", { name: "Your rules as code" });
const ruleCard = (page, number) => page.locator(".own-rule").nth(number - 1);
const entriesOf = async (server) => (await server.room("GET", "entries")).entries;

async function untilCode(page, code) {
  const listing = (await unfold(page, "As if-and-else code")).locator(".rule-code");
  await until(`the code ${code}`, async () => (await listing.textContent()) === code);
}

test("a child builds rules from menus and enters them, and they outlast a reload and a restart", async (t) => {
  const data = temporaryFolder(t);
  const server = await startServer(t, "worksheet_cup", { data });
  const phone = await writing(t, server);
  await untilCode(phone, STARTING);
  await enter(ruleCard(phone, 1).getByRole("spinbutton"), "120");
  await phone.getByLabel("What rule 1 does").selectOption("cohesion");
  await press(phone, "Add a rule");
  await phone.getByLabel("When rule 3 holds").selectOption("collision_ahead");
  await phone.getByLabel("What rule 3 does").selectOption("avoid_collision");
  await press(phone, "Move rule 3 up");
  await press(phone, "Remove rule 3");
  const code =
    "if distance(predator) < 120:\n  evade, cohesion\nelse if collision_ahead:\n  avoid_collision\nelse:\n  wander\n";
  await untilCode(phone, code);

  await press(phone, "Move rule 3 up");
  await sees(ruleCard(phone, 3).locator(".doubt"), /never/);
  await assertNoViolation(phone, "the menus");
  await press(phone, "Move rule 2 down");
  await phone.getByRole("button", { name: "Enter the game" }).dblclick();
  await wasTold(phone, /Your rules are in the game/);
  const [{ rules }, ...others] = await entriesOf(server);
  assert.deepEqual([rules[0], others], [{ when: "distance(predator) < 120", do: ["evade", "cohesion"] }, []]);

  await server.stop();
  await startServer(t, "worksheet_cup", { data, port: server.port });
  await phone.reload();
  await worldShown(phone);
  await press(phone, "Change your rules");
  await sees(phone, "These rules are in the game.");
  await untilCode(phone, code);
  await unfold(phone, "Earlier tries");
  await press(phone, "Go back to try 1");
  await until("the earlier try", async () => (await phone.locator(".own-rule").count()) === 4);
  await sees(phone, "The game has your earlier rules.");
});

test("code has the whole language, marks a mistake on its line, and goes to a file and back", async (t) => {
  const server = await startServer(t, "pack");
  const laptop = await writing(t, server, LAPTOP);
  await press(laptop, "Code");
  await codeField(laptop).fill("if resting\n  wander");
  await sees(laptop, "Line 1: This line needs a colon");
  await codeField(laptop).fill("if resting:\n  wander\nelse if distance(dear) < 9:\n  pursue\n");
  await sees(laptop, /Line 3: .*deer/);
  await assertNoViolation(laptop, "the code");
  await press(laptop, "Enter the game");
  const code = "if sum(deer, 50, 1) > 2 or resting:\n  wander\n  plan = gather\nelse:\n  pursue\n";
  await codeField(laptop).fill(code.replace("wander", "wander # <b>Hello</b>"));
  const { name, bytes } = await download(laptop, laptop.getByRole("button", { name: "Save as a file" }));
  assert.deepEqual(await entriesOf(server), []);
  await press(laptop, "Menus");
  await sees(ruleCard(laptop, 1), "set my plan to gather");

  const phone = await writing(t, server);
  await phone.locator(".workshop [type=file]").setInputFiles({ name, mimeType: "", buffer: bytes });
  await untilCode(phone, code);
  await phone.locator(".workshop [type=file]").setInputFiles({ name, mimeType: "", buffer: bytes.subarray(0, 40) });
  await wasTold(phone, /Not valid JSON/);
  await untilCode(phone, code);
  await press(phone, "Enter the game");
  await wasTold(phone, /Your rules are in the game/);
  assert.deepEqual((await entriesOf(server))[0].rules, JSON.parse(bytes).rules);
});

test("she tries her rules in a world of her own, asks why, and sees how each rule did", async (t) => {
  const changes = ["play.round=240", "species.predator.count=20", "species.predator.catching.reach=60"];
  const server = await startServer(t, "worksheet_cup", { args: changes.flatMap((change) => ["--set", change]) });
  const phone = await writing(t, server);
  // The server would draw a seed for each try, and how often she is caught depends on it.
  await phone.route("**/practice", (route) => route.continue({ url: `${route.request().url()}?seed=1` }));
  await press(phone, "Code");
  const manual = readFileSync(new URL("../../docs/rules.md", import.meta.url), "utf8");
  await codeField(phone).fill(/```rules\s+([^`]*)/.exec(manual)[1]);
  await press(phone, "Menus");
  await phone.getByRole("button", { name: "Try", exact: true }).dblclick();
  const world = phone.getByRole("group", { name: "Your practice world" });
  await sees(world, /Try 1: /);
  await sees(ruleCard(phone, 1), /% of the time/);
  await sees(ruleCard(phone, 1), /caught \d+ times/);
  await assertNoViolation(phone, "the practice");

  await server.room("PATCH", "scenario", { play: { round: 36_000 }, species: { predator: { count: 0 } } });
  await press(phone, "Try");
  await press(world, "Pause");
  await world.getByRole("button", { name: "Resume" }).waitFor();
  const tick = () => world.locator("flock-stage").evaluate(({ playback }) => playback.newest.tick);
  await press(world, "Ask why");
  await sees(phone.locator(".bench"), /rule [123]/i);
  const paused = await tick();
  await press(world, "Step");
  await until("a step", async () => (await tick()) > paused);
  assert.deepEqual([(await server.state()).tick, await entriesOf(server)], [0, []]);
});

test("rules are fixed in a round and private until shown, and a tournament ranks them for the class", async (t) => {
  const server = await startServer(t, "worksheet_cup", { args: ["--set", "play.round=400"] });
  await server.room("POST", "play", { player: 50, rules: CAREFUL });
  const phone = await writing(t, server);
  for (const _ of [1, 2, 3]) await press(phone, "Remove rule 1");
  await press(phone, "Enter the game");
  await wasTold(phone, /Your rules are in the game/);
  await server.room("POST", "rounds", {});
  await press(phone, "Change your rules");
  await press(phone, "Add a rule");
  await sees(phone, "A round is under way. You can enter these when it is over.");

  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const projector = await (await device(t, PROJECTOR)).visit(`${server.url}?view=projector`);
  const teach = await openTab(host, "Teach");
  const table = await download(host, teach.getByRole("button", { name: "Save as a table" }).last());
  assert.match(String(table.bytes), /Player 50,prey,0,1,distance\(predator\) < 87,evade/);
  assert.doesNotMatch((await phone.content()) + (await projector.content()), /than 87|< 87|&lt; 87/);
  await press(teach, "Read the rules of Player 50");
  await press(host.getByRole("dialog"), "Show the class");
  for (const page of [projector, phone]) await sees(page, "When I am closer to the predator than 87:");
  await assertNoViolation(projector, "an entry");

  await enter((await openTab(host, "Teach")).getByLabel("Rounds", { exact: true }), "12");
  for (const page of [projector, phone]) await sees(page, /Player 50 has the highest mean.*more than luck/);
  await assertNoViolation(phone, "a ranking");
  assert.equal((await server.room("GET", "")).policy.shown_entry, undefined);
});
