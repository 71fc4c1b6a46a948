// Living worlds on the page: what is drawn, the charts, and the host's forms.

import assert from "node:assert/strict";
import test from "node:test";
import {
  enter,
  onScreen,
  onStage,
  openTab,
  PHONE,
  PROJECTOR,
  press,
  sees,
  sharedBrowser,
  slider,
  tapWorld,
  unfold,
  untilSeen,
} from "./rig/browser.js";
import { cardOf, hosting } from "./rig/host.js";
import { closeUp } from "./rig/pixels.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

const isGrass = (red, green, blue) => green > red + 30 && green > blue + 15 && green < 100;
const isLow = (red, green, blue) => blue > 220 && red < 130 && green < 150;
const isHigh = (red, green, blue) => red > 220 && green > 200 && blue < 120;

const PAIR = straightFlight(
  [
    { x: 250, y: 350, vx: 0, traits: { bold: 0, size: 20 } },
    { x: 550, y: 350, vx: 0, traits: { bold: 1, size: 40 } },
  ],
  {
    color: "bold",
    traits: { bold: { start: [0, 1] }, size: { start: [20, 40] } },
    feeding: { start: [50, 50], graze: 10, cost: "size / 10" },
    death: { when: "bold < 0.5 and tick >= 2" },
    sight: 400,
    max_force: 0,
    behaviors: { cohesion: { scale: "bold / 2" } },
  },
  { grass: { cell: 100, regrow: 1000 }, charts: ["histogram.bold", "traits.size"] },
);

test("grass, traits and a death are drawn, also over polling, and a boid tells of its life", async (t) => {
  const server = await startServer(t, PAIR);
  const withoutSockets = (page) => page.routeWebSocket(/stream/, (socket) => socket.close());
  const phone = await (await device(t, PHONE)).visit(server.url, withoutSockets);
  const around = async (x, y, reach) => closeUp(phone, await onScreen(phone, { x, y }), reach);
  const small = (await around(250, 350, 20)).find(isLow).length;
  const large = (await around(550, 350, 20)).find(isHigh).length;
  assert.ok(small > 5 && large > 3 * small, `${small} and ${large} pixels`);
  assert.equal((await around(215, 315, 3)).find(isGrass).length, 36);
  await sees(phone.locator(".legend"), "birds, bold 0");

  await server.room("POST", "step");
  await untilSeen(phone, "the step", ({ tick }) => tick === 1);
  assert.equal((await around(215, 315, 3)).find(isGrass).length, 0);
  assert.equal((await around(185, 315, 3)).find(isGrass).length, 36);

  await tapWorld(phone, { x: 550, y: 350 });
  const why = phone.getByRole("region", { name: "Ask why" });
  for (const text of [/^Age1 tick$/, /^Size40$/, /^Energy56$/, /^Energy cost a tick4size \/ 10$/, /^Can it die\?no/]) {
    await why.getByRole("listitem").filter({ hasText: text }).waitFor();
  }
  await sees(why, "times its scale, 0.5");
  await why.getByText("Which neighbors count").click();
  await sees(why, /^cohesion: 0$/);

  await onStage(phone, (stage) => {
    window.lifeMarks = new Set();
    stage.signals.on("painted", () => {
      for (const { x, y, isBirth } of stage.lifeMarks.recent)
        window.lifeMarks.add([Math.floor(x), Math.floor(y), isBirth].join());
    });
  });
  await server.room("POST", "step", { ticks: 2 });
  await untilSeen(phone, "the death", ({ tick, counts }) => tick === 3 && counts.birds === 1);
  assert.deepEqual(await phone.evaluate(() => [...window.lifeMarks]), ["250,350,false"]);
  await until("the mark to fade", () => onStage(phone, ({ lifeMarks }) => lifeMarks.recent.length === 0));
});

test("the scenario's charts come first, on the projector too", async (t) => {
  const server = await startServer(t, PAIR);
  const screen = await device(t, PROJECTOR);
  const projector = await screen.visit(`${server.url}?room=main&view=projector`);
  await sees(projector, "30 ± 10");
  assert.deepEqual(await projector.locator("figcaption").allTextContents(), ["Bold now", "Mean size"]);
  const bars = await projector.getByRole("img", { name: "Bold now, as a histogram" }).evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, Math.round(0.6 * canvas.height), canvas.width, 1);
    const columns = Array.from({ length: canvas.width }, (_, x) => x).filter((x) => data[4 * x + 3] === 255);
    return [...new Set(columns.filter((x) => x > 0.12 * canvas.width).map((x) => Math.floor((4 * x) / canvas.width)))];
  });
  assert.deepEqual(bars, [0, 3]);

  await server.room("POST", "commands", { commands: [{ type: "load", scenario: "wolves" }] });
  await server.room("POST", "step", { ticks: 60 });
  const { species } = await server.room("GET", "metrics");
  await sees(projector, `now ${species.sheep.population} sheep, ${species.wolves.population} wolves`);
  const titles = await openTab(await screen.visit(server.url), "Charts");
  for (const title of ["Population", "Green grass", "Energy", "Births so far", "Number caught so far"]) {
    await sees(titles, title);
  }
});

test("the host gives a plain flock life, and a mistake is shown at its field", async (t) => {
  const { host, untilScenario } = await hosting(t, device, straightFlight([], { count: 20 }));
  await unfold(await cardOf(host, "birds", "Traits"), "Life and death");
  const tab = await unfold(await openTab(host, "Build"), "The world and its grass");
  await enter(tab.getByLabel("Trait name"), "bold");
  await enter(tab.getByLabel("Highest, bold"), "0.5");
  await sees(tab.locator(".fault"), /outside its “range”/);
  await enter(tab.getByLabel("Starts up to, bold"), "0");
  await untilScenario("the trait", ({ species }) => species.birds.traits.bold.range[1] === 0.5);

  for (const part of ["Grass", "Energy", "Death", "Breeding"]) {
    await tab.getByRole("switch", { name: part }).check();
    await untilScenario(
      part,
      (all) => ({ ...all, ...all.species.birds })[part.replace("Energy", "feeding").toLowerCase()],
    );
  }
  assert.equal(await tab.getByLabel("Graze, birds feeding, exactly").inputValue(), "0");
  const when = tab.getByLabel("When, birds death");
  await enter(when, "energy < blod");
  await sees(tab.locator(".fault"), /Did you mean “bold”/);
  assert.equal(await tab.locator("mark").textContent(), "blod");
  await enter(when, "energy < bold");
  await enter(tab.getByLabel("Chance, birds breeding"), "0.25");
  await untilScenario(
    "the expressions",
    ({ species: { birds } }) => birds.death.when === "energy < bold" && birds.breeding.chance === 0.25,
  );
  await press(host, "Remove the trait bold");
  await untilScenario(
    "the trait to go",
    ({ species: { birds } }) => !birds.traits && !birds.death?.when?.includes("bold"),
  );
});

test("a formula takes a slider's place, and the forms stay calm while it runs", async (t) => {
  const sliders = [{ label: "Jitter", path: "species.birds.noise", range: [0, 9] }];
  const scenario = straightFlight([], { count: 5, behaviors: { cohesion: {} } }, { sliders });
  const { server, host, untilScenario } = await hosting(t, device, scenario);
  const rules = await unfold(await openTab(host, "Build"), "Advanced", "Groups");
  await enter(rules.getByLabel("Group name"), "all");
  await rules.getByText("Formulas", { exact: true }).click();
  await rules.getByLabel("Value", { exact: true }).fill("species.birds.noise");
  await enter(rules.getByLabel("Formula", { exact: true }), "tock / 100");
  await sees(rules.locator(".fault"), /tick/);
  await enter(rules.getByLabel("Formula", { exact: true }), "tick / 100");
  await rules.getByLabel("Formula for birds noise", { exact: true }).waitFor();

  await sees(await openTab(host, "Watch"), "follows the formula tick / 100");
  assert.equal(await slider(host, "Jitter").count(), 0);
  const tune = await unfold(await cardOf(host, "birds", "Behaviors"), "More about cohesion", "Body and senses");
  assert.equal(await slider(host, "Noise, birds").count(), 0);
  await enter(tune.getByLabel("Nearest, birds cohesion, exactly"), "7");
  await tune.getByRole("group", { name: "With", exact: true }).getByLabel("all").check();
  await untilScenario("the group", ({ species }) => species.birds.behaviors.cohesion.with?.includes("all"));
  await server.room("POST", "resume");
  const scale = await tune.getByLabel("Scale, birds cohesion").elementHandle();
  await scale.focus();
  await host.keyboard.type("speed ");
  const noise = async () => Number(await tune.locator(".fixed strong").first().textContent());
  const before = await noise();
  await until("the formula to move on", async () => (await noise()) > before + 0.2);
  await host.keyboard.type("/ 2\n");
  await untilScenario("the scale", ({ species: { birds } }) => birds.behaviors.cohesion.scale === "speed / 2");
  assert.ok(await scale.evaluate((box) => box === document.activeElement));
  assert.equal((await server.room("GET", "scenario")).species.birds.behaviors.cohesion.nearest, 7);

  await press(host, "Remove the formula for birds noise");
  await untilScenario("no formula", ({ formulas }) => !formulas);
  await press(host, "Undo");
  await untilScenario("the formula again", ({ formulas }) => formulas?.["species.birds.noise"] === "tick / 100");
});

test("a species that dies out is announced, and the host brings it back", async (t) => {
  const { server, host } = await hosting(t, device, straightFlight([], { count: 6, death: { when: "age >= 1" } }));
  const phone = await (await device(t, PHONE)).visit(server.url);
  await server.room("POST", "step", { ticks: 2 });
  await sees(phone, "No birds are left");
  assert.equal(await phone.getByRole("button", { name: "Bring birds back" }).count(), 0);
  await press(host, "Bring birds back");
  await untilSeen(phone, "the birds", ({ counts }) => counts.birds === 6);
  await phone.getByText("No birds are left").waitFor({ state: "detached" });
});
