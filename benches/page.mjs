// Measures the page in Chromium: `node benches/page.mjs [display] [decoding] [panning]`, or with no word all three.
// It needs what the browser tests need.
//
// Script is the time inside the page's own callbacks. Drawing is what the browser then takes to put a picture on
// screen, which on a machine without a GPU is nearly all of a frame.

import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { launchChromium, newDevice, onStage } from "../tests/browser/rig/browser.js";
import { startRelay } from "../tests/browser/rig/network.js";
import { withCleanup } from "../tests/browser/rig/programs.js";
import { KEY, startServer } from "../tests/browser/rig/server.js";

const SCREEN = { viewport: { width: 1280, height: 720 } };
const SECONDS = 8;
const FRAMES = 60;

/** The `benchmark` scenario with this many boids at its own density, after 400 ticks. */
async function benchmarkServer(t, boids) {
  const side = Math.round(20 * Math.sqrt(boids));
  const sets = [`species.birds.count=${boids}`, `world.width=${side}`, `world.height=${side}`];
  const server = await startServer(t, "benchmark", { args: sets.flatMap((set) => ["--set", set]) });
  await server.room("POST", "step", { ticks: 400 });
  return server;
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];
const ms = (value) => `${value.toFixed(2)} ms`;
const spread = (values) =>
  `mean ${ms(mean(values))}, median ${ms(quantile(values, 0.5))}, 95th ${ms(quantile(values, 0.95))}`;

/** Runs in the page before its own scripts, and times each picture and each message. */
function instrument() {
  window.times = { pictures: [], messages: [] };
  const timed = (kind, callback) => (argument) => {
    const start = performance.now();
    callback(argument);
    window.times[kind].push(performance.now() - start);
  };
  const request = window.requestAnimationFrame;
  window.requestAnimationFrame = (callback) => request(timed("pictures", callback));
  const { set } = Object.getOwnPropertyDescriptor(WebSocket.prototype, "onmessage");
  Object.defineProperty(WebSocket.prototype, "onmessage", {
    set(callback) {
      set.call(this, callback && timed("messages", callback));
    },
  });
}

async function measureDisplay(t, browser) {
  const server = await benchmarkServer(t, 10_000);
  const page = await (await newDevice(t, browser, SCREEN)).visit(server.url, (page) => page.addInitScript(instrument));
  await server.room("POST", "resume");
  await sleep(2000);
  // The thread's own clock leaves out the time in which drawing, or anything else, had taken its core.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.evaluate(() => Object.assign(window.times, { pictures: [], messages: [] }));
  await sleep(SECONDS * 1000);
  const { pictures, messages } = await page.evaluate(() => window.times);
  const { metrics } = await devtools.send("Performance.getMetrics");
  const scriptCpu = (1000 * metrics.find(({ name }) => name === "ScriptDuration").value) / pictures.length;
  const [painter, boids] = await onStage(page, ({ painter, playback }) => [painter.kind, playback.newest.count]);
  const script = mean(pictures) + (mean(messages) * messages.length) / pictures.length;
  console.log(
    `${boids} boids on ${painter}, ${pictures.length} pictures and ${messages.length} messages in ${SECONDS} s`,
  );
  console.log(`  script for a picture:      ${spread(pictures)}`);
  console.log(`  script for a message:      ${spread(messages)}`);
  console.log(`  all script, per picture:   ${ms(script)} elapsed, ${ms(scriptCpu)} of CPU`);
  console.log(`  drawing, the rest of it:   ${ms((SECONDS * 1000) / pictures.length - script)}`);
}

/** Runs in the page: takes frames from a paused world, and then times their decoding. */
async function timeDecoding({ frames, key }) {
  const { Decoder } = await import("./stream/decoder.js");
  const socket = new WebSocket(new URL("api/v1/rooms/main/stream", location.href.replace(/^http/, "ws")));
  socket.binaryType = "arraybuffer";
  const taken = [];
  await new Promise((resolve) => {
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") return;
      if (taken.push(new Uint8Array(data)) > frames) return resolve();
      socket.send(JSON.stringify({ type: "ack", frames: taken.length }));
      const headers = { Authorization: `Bearer ${key}` };
      fetch("api/v1/rooms/main/step", { method: "POST", headers, body: '{"ticks": 3}' });
    };
  });
  socket.close();
  const decoder = new Decoder();
  const [keyframe, ...deltas] = taken.map((frame) => {
    const start = performance.now();
    decoder.read(frame);
    return performance.now() - start;
  });
  return { keyframe, deltas, boids: [...decoder.chains.values()].reduce((sum, { count }) => sum + count, 0) };
}

async function measureDecoding(t, browser) {
  const server = await benchmarkServer(t, 100_000);
  const page = await (await newDevice(t, browser, SCREEN)).visit(`${server.url}?view=rooms`);
  const { keyframe, deltas, boids } = await page.evaluate(timeDecoding, { frames: FRAMES, key: KEY });
  console.log(`${boids} boids, ${deltas.length} frames`);
  console.log(`  decoding a frame:          ${spread(deltas)}`);
  console.log(`  the first keyframe, cold:  ${ms(keyframe)}`);
}

/** Runs in the page: puts the camera in place for a move, at a pixel a unit or on the whole world. */
function takePosition({ camera }, isClose) {
  camera.frame("whole");
  if (isClose) camera.zoom(1 / camera.scale);
  camera.centerOn({ x: 1000, y: camera.world.height / 3 });
}

/**
 * Runs in the page: moves the camera, and notes for each picture the share of the screen's 6 by 3 cells that hold no
 * boid. The world has some in every cell, which the last picture, taken at rest, bears out.
 */
async function watchMove(stage, { seconds, screens = 0, zoom = 1 }) {
  const { camera, playback, room, signals } = stage;
  const [COLUMNS, ROWS, REST] = [6, 3, { ms: 1500, frames: 15 }];
  const blankShare = () => {
    const [{ current }, [left, top, right, bottom], filled] = [playback, camera.area, new Set()];
    for (let index = 0; index < current.count; index++) {
      const { x, y } = playback.place(current, index);
      const [across, down] = [(x - left) / (right - left), (y - top) / (bottom - top)];
      if (across >= 0 && across < 1 && down >= 0 && down < 1)
        filled.add(Math.floor(down * ROWS) * COLUMNS + Math.floor(across * COLUMNS));
    }
    return 1 - filled.size / (COLUMNS * ROWS);
  };
  const [start, pictures] = [performance.now(), []];
  let [frames, done, ended] = [0, 0, null];
  const stopCounting = room.on("frame", () => frames++);
  await new Promise((resolve) => {
    const stop = signals.on("advanced", () => {
      const at = performance.now() - start;
      const share = seconds > 0 ? Math.min(at / 1000 / seconds, 1) : 1;
      if (share > done && screens) camera.pan(-screens * camera.screen.width * (share - done), 0);
      if (share > done && zoom !== 1) camera.zoom(zoom ** (share - done));
      done = share;
      pictures.push({ at, frames, blank: blankShare() });
      if (done === 1) ended ??= { at, frames };
      if (ended && at > ended.at + REST.ms && frames > ended.frames + REST.frames) resolve(stop());
    });
  });
  stopCounting();
  return pictures;
}

/** The longest stretch with over this share of the screen blank, in pictures, streamed frames and milliseconds. */
function longestBlank(runs, share) {
  const longest = [0, 0, 0];
  for (const pictures of runs) {
    let from = 0;
    for (const [index, { at, frames, blank }] of pictures.entries()) {
      const lengths = [index - from, frames - pictures[from].frames, at - pictures[from].at];
      for (const [unit, length] of lengths.entries()) longest[unit] = Math.max(longest[unit], length);
      if (blank <= share) from = index + 1;
    }
  }
  return `${longest[0]} pictures, ${longest[1]} frames, ${Math.round(longest[2])} ms`;
}

const MOVES = {
  "zoom in, all the way in 1 s": (whole) => ({ seconds: 1, zoom: 1 / whole }),
  "drag, a screen a second": () => ({ seconds: 2, screens: 2 }),
  "fling, 3 screens a second": () => ({ seconds: 1, screens: 3 }),
  "jump, 4 screens": () => ({ seconds: 0, screens: 4 }),
  "zoom out, all the way in 1 s": (whole) => ({ seconds: 1, zoom: whole }),
};
/** A tenth of `million` streams at the full rate even from a small machine, and so asks more of the link. */
const WORLDS = {
  million: [],
  "a tenth of million": ["species.birds.count=100000", "world.width=8350", "world.height=4700"],
};
/** Flocks would leave real gaps. Birds that only keep apart stay evenly spread, so every gap is the page's. */
const EVEN = ["alignment", "cohesion"].map((name) => `species.birds.behaviors.${name}.weight=0`);
const MILLION = fileURLToPath(new URL("../scenario/built_in/million.toml", import.meta.url));
const LINKS = { loopback: {}, "2 Mbit/s with 30 ms of delay": { bitsPerSecond: 2e6, delayMs: 30 } };
const REPEATS = 2;

async function measurePanning(t, browser, world, link) {
  const server = await startServer(t, MILLION, {
    paused: false,
    args: [...EVEN, ...WORLDS[world]].flatMap((set) => ["--set", set]),
  });
  const relay = Object.assign(await startRelay(t, server.port), LINKS[link]);
  const page = await (await newDevice(t, browser, SCREEN)).visit(relay.url);
  const whole = await onStage(page, ({ camera }) => camera.wholeScale);
  console.log(`${world} over ${link}: the longest blank in ${REPEATS} tries`);
  for (const [name, plan] of Object.entries(MOVES)) {
    const [move, runs] = [plan(whole), []];
    while (runs.length < REPEATS) {
      await onStage(page, takePosition, !(move.zoom > 1));
      await onStage(page, watchMove, { seconds: 0 });
      runs.push(await onStage(page, watchMove, move));
    }
    const rate = (count) => mean(runs.map((run) => (1000 * count(run)) / run.at(-1).at)).toFixed(0);
    console.log(
      `  ${name}: ${rate((run) => run.length)} pictures and ${rate((run) => run.at(-1).frames)} frames a second`,
    );
    console.log(`    in any cell: ${longestBlank(runs, 0)};  in over half: ${longestBlank(runs, 0.5)}`);
    if (runs.some((run) => run.at(-1).blank > 0)) console.log("    a cell was still empty at rest");
  }
}

const isWanted = (word) => process.argv.length === 2 || process.argv.includes(word);
const browser = await launchChromium();
try {
  console.log(`Chromium ${browser.version()}, ${cpus().length} cores of ${cpus()[0].model}`);
  if (isWanted("display")) await withCleanup((t) => measureDisplay(t, browser));
  if (isWanted("decoding")) await withCleanup((t) => measureDecoding(t, browser));
  for (const world of isWanted("panning") ? Object.keys(WORLDS) : [])
    for (const link of Object.keys(LINKS)) await withCleanup((t) => measurePanning(t, browser, world, link));
} finally {
  await browser.close();
}
