// Measures the page in Chromium: `node benches/page.mjs`. It needs what the browser tests need.
//
// Script is the time inside the page's own callbacks. Drawing is what the browser then takes to put a picture on
// screen, which on a machine without a GPU is nearly all of a frame.

import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium, newDevice, onStage } from "../tests/browser/rig/browser.js";
import { KEY, startServer } from "../tests/browser/rig/server.js";

const SCREEN = { viewport: { width: 1280, height: 720 } };
const SECONDS = 8;
const FRAMES = 60;

/** Runs `measure` with a stand-in for a test, which stops what it started. */
async function withCleanup(measure) {
  const hooks = [];
  try {
    return await measure({ after: (hook) => hooks.push(hook) });
  } finally {
    for (const hook of hooks) await hook();
  }
}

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

const browser = await launchChromium();
try {
  console.log(`Chromium ${browser.version()}, ${cpus().length} cores of ${cpus()[0].model}`);
  await withCleanup((t) => measureDisplay(t, browser));
  await withCleanup((t) => measureDecoding(t, browser));
} finally {
  await browser.close();
}
