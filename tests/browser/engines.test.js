// The main flows in Firefox and in WebKit, which is Safari's engine.

import assert from "node:assert/strict";
import test from "node:test";
import { isNear } from "./rig/browser.js";
import { startFirefox, startWebKit } from "./rig/engines.js";
import { until } from "./rig/programs.js";
import { startServer } from "./rig/server.js";

/** A person with a mouse at a browser. The functions that are given to `run` run in the page. */
function person(browser) {
  const run = (script, ...args) => browser.run(`return (${script})(...arguments)`, args);
  const moveTo = ({ x, y }) => ({ type: "pointerMove", x: Math.round(x), y: Math.round(y), duration: 0 });
  const drag = (from, ...path) => {
    const button = (type) => ({ type, button: 0 });
    const actions = [moveTo(from), button("pointerDown"), ...path.map(moveTo), button("pointerUp")];
    return browser.act([{ type: "pointer", id: "mouse", parameters: { pointerType: "mouse" }, actions }]);
  };
  /** The middle of the control with this name, once it is there. */
  const find = (name) =>
    until(name, () =>
      run((name) => {
        const control = [...document.querySelectorAll("button, label.tool, input, summary")].find(
          (element) => (element.getAttribute("aria-label") ?? element.textContent) === name && element.offsetWidth > 0,
        );
        control?.scrollIntoView({ block: "nearest" });
        const box = control?.getBoundingClientRect();
        return box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      }, name),
    );
  return {
    run,
    drag,
    find,
    press: async (name) => drag(await find(name)),
    sees: (text) => until(text, () => run((text) => document.body.textContent.includes(text), text)),
    async open(url) {
      await browser.open(url);
      await run(() => {
        window.errors = [];
        addEventListener("error", ({ message }) => window.errors.push(message));
        addEventListener("unhandledrejection", ({ reason }) => window.errors.push(String(reason)));
      });
      await until("the world", () => run(() => document.querySelector("flock-stage")?.playback.shown === 60));
    },
    onScreen: (place) =>
      run((place) => {
        const stage = document.querySelector("flock-stage");
        const { left, top } = stage.getBoundingClientRect();
        const { x, y } = stage.camera.toScreen(place);
        return { x: left + x, y: top + y };
      }, place),
  };
}

/** Runs in the page: has the boids painted again, and counts their pixels before WebGL throws the picture away. */
function countPaintedPixels() {
  const stage = document.querySelector("flock-stage");
  const stop = stage.signals.on("painted", () => {
    stop();
    const { width, height } = stage.painter.canvas;
    const pen = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
    pen.drawImage(stage.painter.canvas, 0, 0);
    window.painted = pen
      .getImageData(0, 0, width, height)
      .data.filter((alpha, at) => at % 4 === 3 && alpha > 99).length;
  });
  stage.camera.version++;
}

for (const [name, start] of Object.entries({ Firefox: startFirefox, WebKit: startWebKit })) {
  test(`in ${name}, a student joins and plays, the projector asks, and the host edits and undoes`, async (t) => {
    const server = await startServer(t, "worksheet", { publicUrl: null });
    await server.room("POST", "step", { ticks: 60 });
    await server.room("PUT", "food/0", { x: 200, y: 200 });
    const prey = async () => (await server.room("GET", "scenario")).species.prey;
    const { run, drag, find, press, sees, open, onScreen } = person(await start(t));
    const assertNoError = async () => assert.deepEqual(await run(() => window.errors), []);

    await open(server.url + (await server.room("GET", "")).code);
    await run(countPaintedPixels);
    await until("the boids' pixels", async () => (await run(() => window.painted)) > 500);
    t.diagnostic(`drawn with ${await run(() => document.querySelector("flock-stage").painter.kind)}`);
    await drag(
      await onScreen({ x: 200, y: 200 }),
      await onScreen({ x: 300, y: 300 }),
      await onScreen({ x: 500, y: 400 }),
    );
    await until("the food", async () => isNear((await server.state()).food[0], { x: 500, y: 400 }, 5));
    await drag(await onScreen({ x: 100, y: 500 }));
    await until("the predator", async () => (await server.state()).boids.length === 102);
    await press("Ask why");
    await drag(await onScreen({ x: 100, y: 500 }));
    await sees("follows this");
    await press("Tune");
    const thumb = await find("Prey speed");
    await drag(thumb, { ...thumb, x: thumb.x + 80 });
    await until("the slider", async () => (await prey()).max_speed > 4);
    await press("Charts");
    await sees("Rule shares of prey");
    await assertNoError();

    await server.room("PUT", "spotlight", { id: 5 });
    await open(`${server.url}?view=projector`);
    await sees("Which rule will boid 5 follow?");
    await assertNoError();

    await open(server.hostUrl);
    await press("Build");
    await press("More about prey");
    await press("Rules");
    await press("Move escape down");
    await sees("2. escape");
    await press("Undo");
    await sees("1. escape");
    await press("Resume");
    await until("the world to move", () => run(() => document.querySelector("flock-stage").playback.shown > 90));
    await assertNoError();
  });
}
