// Real Chromium, and the ways in which a person uses the page.

import assert from "node:assert/strict";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { atEnd, findProgram, PATIENCE_MS, until } from "./programs.js";
import { HOST } from "./server.js";

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const LAPTOP = { viewport: { width: 1100, height: 700 }, hasTouch: true };
export const PROJECTOR = { viewport: { width: 1280, height: 720 } };

/** Without the second, Chromium takes slow drawing for a hang and drops WebGL. */
const SOFTWARE_DRAWING = ["--enable-unsafe-swiftshader", "--disable-gpu-watchdog"];

export function launchChromium(...flags) {
  return chromium.launch({
    executablePath: findProgram("chromium", "chromium-browser", "google-chrome"),
    args: [`--host-resolver-rules=MAP ${HOST} 127.0.0.1`, "--no-proxy-server", ...SOFTWARE_DRAWING, ...flags],
  });
}

/** Gives `device(t, kind)`, which makes a device with storage of its own in a browser that the whole file shares. */
export function sharedBrowser(...flags) {
  const launched = launchChromium(...flags);
  after(async () => (await launched).close());
  return async (t, kind) => newDevice(t, await launched, kind);
}

/** Runs in the page. Toasts, faults and captions go away after some seconds, which a slow test could miss. */
function recordMessages() {
  window.messages = new Set();
  new MutationObserver((changes) => {
    for (const { target } of changes) {
      const region = (target.closest ? target : target.parentElement)?.closest("[role=alert], [role=status]");
      if (region?.checkVisibility()) window.messages.add(region.textContent);
    }
  }).observe(document, { childList: true, characterData: true, subtree: true });
}

/** A script error or a breach of the Content-Security-Policy on any of its pages fails the test. */
export async function newDevice(t, browser, kind) {
  const context = await browser.newContext(kind);
  context.setDefaultTimeout(PATIENCE_MS);
  await context.addInitScript(recordMessages);
  const errors = [];
  context.on("weberror", (report) => errors.push(report.error().stack));
  context.on(
    "console",
    (message) => /Content.Security.Policy|a frame was refused/.test(message.text()) && errors.push(message.text()),
  );
  atEnd(t, async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  context.visit = async (url, prepare) => {
    const page = await context.newPage();
    await prepare?.(page);
    await page.goto(url);
    if (!url.includes("view=rooms")) await worldShown(page);
    return page;
  };
  /** For a test that counts on a WebSocket: the page's clock waits for it, so a slow handshake is not given up. */
  context.visitPatiently = async (url, prepare) => {
    const page = await context.visit(url, (page) => Promise.all([prepare(page), stopClock(page)]));
    await page.clock.resume();
    return page;
  };
  return context;
}

export const worldShown = (page) => page.waitForFunction(() => document.querySelector("flock-stage")?.playback?.newest);

/** Runs `read(stage, argument)` in the page. */
export const onStage = (page, read, argument) => page.locator("flock-stage").first().evaluate(read, argument);

/** The world that the page holds: its tick, its food, and how many boids of each species it draws. */
export const seenBy = (page) =>
  onStage(page, ({ room: { world }, playback }) => {
    const counts = {};
    for (const { species, count } of world.chains.values()) {
      const { name } = world.legend.species[species];
      counts[name] = (counts[name] ?? 0) + count;
    }
    return {
      run: world.legend?.run,
      tick: playback.shown,
      food: [...world.food.values()],
      obstacles: [...world.obstacles.values()],
      counts,
    };
  });

export const untilSeen = (page, what, holds) =>
  until(`the page to show ${what}`, async () => holds(await seenBy(page)));

export const isNear = (a, b, tolerance = 3) => Math.hypot(a.x - b.x, a.y - b.y) <= tolerance;

/** Waits until the page has drawn whatever it has been told. */
export const drawn = (page) =>
  page.evaluate(async () => {
    for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
  });

/** Where a point of the world is in the window. */
export async function onScreen(page, { x, y }) {
  await drawn(page);
  return onStage(
    page,
    (stage, point) => {
      const [{ left, top }, { x, y }] = [stage.getBoundingClientRect(), stage.camera.toScreen(point)];
      return { x: left + x, y: top + y };
    },
    { x, y },
  );
}

export async function tapWorld(page, point) {
  const { x, y } = await onScreen(page, point);
  await page.touchscreen.tap(x, y);
}

const between = (from, to, share) => ({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });

/** Real touches at window points. `down` and `move` take the places of all fingers that are then down. */
export async function fingers(page) {
  const session = await page.context().newCDPSession(page);
  let places = [];
  const send = (type, touchPoints, timestamp) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp });
  const put = (type, points, timestamp) => {
    places = points.map(({ x, y }, id) => ({ id, x, y }));
    return send(type, places, timestamp);
  };
  return {
    down: (...points) => put("touchStart", points),
    move: (...points) => put("touchMove", points),
    lift: (finger) => send("touchEnd", [places[finger]]),
    up: () => send("touchEnd", []),
    /** The page sees it at `seconds` since 1970, however slow the machine is. */
    async tap(point, seconds) {
      await Promise.all([put("touchStart", [point], seconds), send("touchEnd", [], seconds + 0.03)]);
    },
  };
}

/** Two taps a tenth of a second apart, as the page sees them, with `meanwhile` between. */
export async function doubleTap(page, point, meanwhile) {
  const hand = await fingers(page);
  // Well after any earlier press, which would else be the first half.
  await sleep(400);
  const now = Date.now() / 1000;
  await hand.tap(point, now);
  await meanwhile?.();
  await hand.tap(point, now + 0.1);
}

/** Puts fingers down at window points and moves each, as `[from, to]`. Returns the function that lifts them. */
export async function touchAndMove(page, ...strokes) {
  const hand = await fingers(page);
  const at = (share) => strokes.map(([from, to]) => between(from, to, share));
  await hand.down(...at(0));
  for (let step = 1; step <= 6; step++) await hand.move(...at(step / 6));
  return hand.up;
}

/** The middle of an element, in the window. */
export async function middle(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Waits until whatever the page has sent so far has been answered, so that a test can see that nothing more came. */
export async function answered(page) {
  await drawn(page);
  await onStage(page, async ({ room }) => {
    await room.edited;
    await room.transport.command({ type: "release_food", id: 99 }).catch(() => {});
  });
}

export async function swipe(page, ...strokes) {
  await (await touchAndMove(page, ...strokes))();
}

export async function dragInWorld(page, from, to) {
  await swipe(page, [await onScreen(page, from), await onScreen(page, to)]);
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const pickTool = (page, name) => page.getByRole("radio", { name, exact: true }).check();

export async function openTab(page, name) {
  const handle = page.getByRole("tab", { name });
  if ((await handle.getAttribute("aria-selected")) !== "true") await handle.click();
  const tab = page.getByRole("tabpanel", { name });
  await tab.locator(".section").first().waitFor();
  return tab;
}

/** Opens folds, each inside or after the one before. */
export async function unfold(place, ...titles) {
  for (const title of titles) {
    const summary = place.locator("summary").getByText(title, { exact: true }).first();
    if (!(await summary.evaluate(({ parentElement }) => parentElement.open))) await summary.click();
  }
  return place;
}

export async function enter(field, text) {
  await field.fill(text);
  await field.press("Enter");
}

/** Turns a switch of the Settings dialog. */
export async function setPreference(page, name, on) {
  await press(page, "Settings");
  await page.getByRole("switch", { name }).setChecked(on);
  await press(page, "Close");
}

export const slider = (page, name) => page.getByRole("slider", { name, exact: true });

export const sees = (place, text) => place.getByText(text).filter({ visible: true }).first().waitFor();

/** Waits until the page has shown a passing message, now or earlier. */
export const wasTold = (page, pattern) =>
  until(`a message like ${pattern}`, async () =>
    (await page.evaluate(() => [...window.messages])).some((text) => pattern.test(text)),
  );

/** Stops a page's timers before it loads, so that they run only by `page.clock`. */
export async function stopClock(page) {
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(2 * PATIENCE_MS);
}

/** The name and bytes of the file that pressing `control` downloads. */
export async function download(page, control) {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  const chunks = await (await file.createReadStream()).toArray();
  return { name: file.suggestedFilename(), bytes: Buffer.concat(chunks) };
}
