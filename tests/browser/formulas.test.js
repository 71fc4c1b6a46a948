// The host writes rules of her own, and everyone sees the variables that they give.

import assert from "node:assert/strict";
import test from "node:test";
import {
  enter,
  onScreen,
  openTab,
  PHONE,
  pickTool,
  press,
  sees,
  sharedBrowser,
  tapWorld,
  unfold,
  untilSeen,
} from "./rig/browser.js";
import { cardOf, hosting } from "./rig/host.js";
import { closeUp } from "./rig/pixels.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

/** Two boids at rest. The left one falls ill in the first tick, and then grows. */
const ward = () =>
  straightFlight(
    [
      { x: 250, y: 400 },
      { x: 550, y: 400, variables: { health: "ill" } },
    ],
    {
      color: "health",
      colors: ["#ff00ff", "#00ff00"],
      variables: { health: { states: ["well", "ill"] }, size: { start: 40, next: 80 } },
      rules: [{ name: "catch it", when: "health == well and sources > 0", set: { health: "ill" } }],
      metrics: { illness: "mean(health)" },
    },
    { definitions: { sources: "sum(birds, 350, other.health == ill)" } },
  );

test("a variable gives a boid its color and its size, with a legend and charts", async (t) => {
  const server = await startServer(t, ward());
  const phone = await (await device(t, PHONE)).visit(server.url);
  const pixels = async (passes) =>
    (await closeUp(phone, await onScreen(phone, { x: 250, y: 400 }), 40)).find(passes).length;
  const well = await until("a well boid", () => pixels((red, green, blue) => red > 240 && green < 20 && blue > 240));
  assert.match(await phone.getByRole("list", { name: "Legend" }).innerText(), /birds\s+well\s+ill/);
  await server.room("POST", "step");
  await untilSeen(phone, "the step", ({ tick }) => tick === 1);
  await until(
    "a larger, ill one",
    async () => (await pixels((red, green, blue) => red < 20 && green > 240 && blue < 20)) > 3 * well,
  );

  const charts = await openTab(phone, "Charts");
  await sees(charts.locator("figure", { hasText: "Health of birds" }), /ill\s+100%/);
  await sees(charts.locator("figure", { hasText: "Illness" }), /birds\s+1/);
});

test("Ask why shows what a variable will become, each definition, and whom a total counted", async (t) => {
  const server = await startServer(t, ward());
  const phone = await (await device(t, PHONE)).visit(server.url);
  await pickTool(phone, "Ask why");
  await tapWorld(phone, { x: 250, y: 400 });
  await sees(phone, "My health is well and my sources is over 0, so I set my health to ill.");
  await sees(phone, "well → ill");
  await sees(phone.getByRole("listitem").filter({ hasText: /^sources/ }), /^1$/);
  await sees(await unfold(phone, "Which neighbors count"), "sum(birds, 350, other.health == ill): 1");
});

test("a formula is completed as it is typed, and a mistake is marked in the box", async (t) => {
  const { host, scenario, untilScenario } = await hosting(t, device, "classic");
  const [species] = Object.keys((await scenario()).species);
  const tab = await cardOf(host, species, "Behaviors");
  await tab.getByLabel("Kind").selectOption("force");
  await press(tab, "Add behavior");
  const box = tab.getByLabel(/^Formula/);
  const formulaIs = (text) => untilScenario(text, (it) => it.species[species].behaviors.force.formula === text);
  await box.fill("");
  for (const start of ["ste", "me", species.slice(0, 2)]) {
    await box.pressSequentially(start);
    await box.press("Tab");
  }
  await box.pressSequentially(", 50, other.d");
  assert.deepEqual(await tab.getByRole("listbox").getByRole("option").allInnerTexts(), [
    "other.distance",
    "other.direction",
  ]);
  await box.press("Enter");
  await box.pressSequentially("))\n");
  await sees(tab.locator(".fault"), /a vector is needed/);
  assert.equal(await tab.locator(".code-box mark").textContent(), `mean(${species}, 50, other.distance)`);

  for (let left = "stance))".length; left > 0; left--) await box.press("Backspace");
  await tab.getByRole("listbox").getByRole("option", { name: "other.direction" }).tap();
  await box.pressSequentially("))\n");
  await formulaIs(`steer(mean(${species}, 50, other.direction))`);
  assert.equal(await tab.locator("mark").count(), 0);

  // A name that is complete is applied, though a longer one begins like it.
  await box.fill("");
  await box.pressSequentially("heading * x\n");
  await formulaIs("heading * x");
});

test("a variable, a rule that sets it, a definition and a measure are made on cards", async (t) => {
  const { server, host, untilScenario } = await hosting(t, device, "worksheet");
  const card = await cardOf(host, "prey");
  const variables = await unfold(card, "More about prey", "Variables");
  await enter(variables.getByLabel("Variable name"), "mood");
  await enter(variables.getByLabel("States"), "calm, very afraid");
  await untilScenario("the states", (it) => it.species.prey.variables.mood.states?.[1] === "very_afraid");
  await variables.getByLabel("Color the boids by it").check();
  await enter(variables.getByLabel(/^Becomes in each tick/), "calm");
  await enter(variables.getByLabel(/^Starts as/), "[0, 1]");
  const rules = await unfold(card, "Rules");
  await rules.getByLabel("Set a variable in escape").selectOption("mood");
  await enter(rules.getByLabel("Set mood to"), "very_afraid");
  const definitions = await unfold(await openTab(host, "Build"), "Advanced", "Definitions");
  await enter(definitions.getByLabel("Definition name"), "afraid");
  await enter(definitions.getByLabel("Formula for afraid"), "mood == very_afraid");
  const measures = await unfold(card, "Measures");
  await enter(measures.getByLabel("Measure name"), "panic");
  await enter(measures.getByLabel("Formula for panic"), "mean(afraid)");
  await untilScenario("the measure", (it) => it.species.prey.metrics.panic === "mean(afraid)");

  await server.room("POST", "step");
  const { panic, rules: shares } = (await server.room("GET", "metrics")).species.prey;
  assert.ok(panic > 0 && Math.abs(panic - shares.escape) < 1e-6);
  const lab = await openTab(host, "Experiment");
  await lab.getByRole("option", { name: "Panic" }).waitFor({ state: "attached" });
  await lab.getByRole("option", { name: "Share in the state “very afraid”" }).waitFor({ state: "attached" });
});

test("the whole world is edited as text while it runs", async (t) => {
  const { server, host, untilScenario } = await hosting(t, device, "lanes");
  await server.room("POST", "step", { ticks: 5 });
  const tab = await openTab(host, "Build");
  await press(tab, "Text");
  const box = tab.getByLabel("This world as text");
  await server.room("PATCH", "scenario", { parameters: { push: 0.25 } });
  const text = await until(
    "the text to follow the world",
    async () => /.*push = 0.25.*/s.exec(await box.inputValue())?.[0],
  );

  const faulty = `# Mine 🐦\n${text.replace("pace * forward", "pace * foreward")}`;
  await box.fill(faulty);
  await box.press("Control+Enter");
  await sees(tab.locator(".fault"), /^Line \d+: .*forward/);
  assert.equal(await tab.locator("mark").textContent(), "foreward");
  // Neither a change by someone else nor a look at the cards wipes what she typed.
  await server.room("PATCH", "scenario", { parameters: { pace: 1.5 } });
  await press(tab, "Cards");
  await press(tab, "Text");
  assert.equal(await box.inputValue(), faulty);

  await box.fill(faulty.replace("foreward", "-forward"));
  await tab.getByRole("button", { name: "Apply", exact: true }).dblclick();
  await untilScenario("the new force", (it) => it.species.walkers.behaviors.walk.formula.includes("-forward"));
  await tab.getByRole("button", { name: "Discard my changes" }).waitFor({ state: "detached" });
  assert.equal((await server.state()).tick, 5);
  assert.match(await box.inputValue(), /^# Mine/);
  await press(host, "Undo");
  await until("the text to go back", async () => (await box.inputValue()).includes("pace * forward"));
  await press(tab, "Apply and restart");
  await untilSeen(host, "the start", ({ tick }) => tick === 0);
});
