// The page in the reader's language, and a boid's reasons in words.

import assert from "node:assert/strict";
import test from "node:test";
import { readValues } from "../../page/web/lab/values.js";
import { drawn, enter, LAPTOP, openTab, PHONE, press, sees, sharedBrowser, wasTold } from "./rig/browser.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

test("the page follows the browser's language, with its plurals and numbers, and has a switch", async (t) => {
  const server = await startServer(t, "worksheet");
  const phone = await (await device(t, { ...PHONE, locale: "es-ES" })).visit(server.url);
  assert.equal(await phone.locator("html").getAttribute("lang"), "es");
  await sees(phone, "Hoja de trabajo");
  await sees(phone, /^1 espectador$/);
  const host = await (await device(t, { ...LAPTOP, locale: "es-ES" })).visit(server.hostUrl);
  await sees(phone, /^2 espectadores$/);
  await enter((await openTab(phone, "Ajustar")).getByLabel("Velocidad de las presas, valor exacto"), "500");
  await wasTold(phone, /^500 está fuera de lo que pueden poner los invitados/);
  await enter(phone.getByLabel("Velocidad de las presas, valor exacto"), "2.5");
  await sees(await openTab(host, "Enseñar"), /puso Velocidad de las presas en 2,5$/);

  await phone.getByRole("tab", { name: "Ajustar" }).click();
  await press(phone, "Ajustes");
  await sees(phone, "Un modelo de lenguaje hizo la traducción");
  await phone.getByLabel("Idioma").selectOption("English");
  await sees(phone, "Worksheet");
  await phone.reload();
  await sees(phone, "Ask why");
});

test("no tab of the host's has an English word left in Spanish", async (t) => {
  const server = await startServer(t, "ecosystem");
  const host = await (await device(t, { ...LAPTOP, locale: "es" })).visit(server.hostUrl);
  const assertSpanish = async (where) => {
    const words = await host.evaluate(() => {
      const copy = document.querySelector("main").cloneNode(true);
      for (const code of copy.querySelectorAll("code, pre, textarea, datalist, [translate=no]")) code.remove();
      const labels = [...copy.querySelectorAll("*")].flatMap((it) => [
        it.title,
        it.ariaLabel,
        ...[...it.childNodes].map((node) => node.nodeValue),
      ]);
      return labels.filter(Boolean).map((text) => text.replace(/`[^`]*`/g, ""));
    });
    assert.deepEqual(
      words.filter((text) => /\b(the|of|and|is|with|to|speed|hunters?)\b/i.test(text)),
      [],
      where,
    );
  };
  await server.room("POST", "step", { ticks: 60 });
  for (const name of ["Mirar", "Crear", "Enseñar", "Retroceder", "Experimento"]) {
    const tab = await openTab(host, name);
    for (let depth = 0; depth < 3; depth++) {
      await tab.locator("details").evaluateAll((folds) => folds.map((fold) => fold.toggleAttribute("open", true)));
      await drawn(host);
    }
    await assertSpanish(name);
  }
  await host.getByLabel("Ticks por ejecución").fill("60");
  await press(host, "Ejecutar");
  await sees(host.locator(".conclusion"), /^La media de población de herbívoros/);
  await assertSpanish("a result");
});

test("Ask why says in words what the boid senses and so does", async (t) => {
  const rules = [
    { name: "run", when: "distance(hawks) < 45 and not obstacle_ahead", do: ["wander", "flee"] },
    { name: "rest", when: "not speed < 3", do: [] },
    { name: "roam", do: ["wander"] },
  ];
  const boids = [
    { x: 400, y: 300, vx: 1 },
    { x: 200, y: 100, vx: 5 },
    { x: 600, y: 100, vx: 1 },
  ];
  const scenario = straightFlight(boids, { rules, behaviors: { flee: { target: "hawks", weight: 0.01 }, wander: {} } });
  scenario.species.hawks = { max_speed: 1, boids: [{ x: 440, y: 300 }] };
  const server = await startServer(t, scenario);
  const phone = await (await device(t, PHONE)).visit(server.url);
  for (const [id, reason] of [
    "I am closer than 45 to the hawks and no obstacle is in my way, so I flee from the hawks and wander.",
    "My speed is at least 3, so I coast.",
    "No earlier rule holds, so I wander.",
  ].entries()) {
    await server.room("PUT", "spotlight", { id });
    await press(phone, "Follow the spotlight");
    await sees(phone.locator(".reason"), reason);
    assert.equal(await phone.locator(".reason + * code").textContent(), rules[id].when ?? "always");
  }
});

test("values are read with decimal points or with decimal commas", () => {
  for (const [typed, values] of [
    ["1,5 2,8", "1.5|2.8"],
    ["1,5; 2,8", "1.5|2.8"],
    ["1,5, 2,8", "1.5|2.8"],
    [" -0,5 3 ", "-0.5|3"],
    ["1.5, 2.8", "1.5|2.8"],
    ["1.5,2.8", "1.5|2.8"],
    ["1,5,2,8", "1|5|2|8"],
    ["0, 130, 260,", "0|130|260"],
    ["0:1:0.25", "0:1:0.25"],
  ]) {
    assert.equal(readValues(typed).join("|"), values, typed);
  }
});
