// Finding, starting and stopping the programs that the tests need.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Long enough for a loaded machine that draws in software. No test waits this long unless it fails. */
export const PATIENCE_MS = Number(process.env.FLOCKD_PATIENCE ?? 120) * 1000;

const cleanups = new WeakMap();

/** Like `t.after`, but in reverse order, and one that throws does not keep the others from running. */
export function atEnd(t, cleanup) {
  if (!cleanups.has(t)) {
    cleanups.set(t, []);
    t.after(async () => {
      const errors = [];
      for (const step of cleanups.get(t)) await (async () => step())().catch((error) => errors.push(error));
      if (errors.length > 0) throw errors[0];
    });
  }
  cleanups.get(t).unshift(cleanup);
}

/** The first of these programs on PATH. A missing one fails the test: nothing is skipped. */
export function findProgram(...names) {
  const folders = [...process.env.PATH.split(delimiter), "/usr/sbin"];
  for (const path of names.flatMap((name) => folders.map((folder) => join(folder, name)))) {
    try {
      accessSync(path, constants.X_OK);
      return path;
    } catch {
      // Try the next.
    }
  }
  throw new Error(`The browser tests need ${names.join(" or ")} on PATH.`);
}

/** Starts a program that ends with the test. `output()` gives all that it has printed. */
export function startProgram(t, path, args, environment = {}) {
  const child = spawn(path, args, { stdio: ["ignore", "pipe", "pipe"], env: { ...process.env, ...environment } });
  let [output, isRunning] = ["", true];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const ended = once(child, "close")
    .catch((error) => (output += error.message))
    .finally(() => (isRunning = false));
  const stop = () => {
    child.kill();
    return ended;
  };
  atEnd(t, stop);
  /** Waits for `probe`, but fails at once if the program ends first. */
  const ready = async (probe) => {
    const found = await until(`${path} to start`, async () => !isRunning || (await probe(output)));
    if (!isRunning) throw new Error(`${path} ended: ${output}`);
    return found;
  };
  return { stop, ready };
}

/** For a program that cannot pick a port itself. */
export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "flockd-page-"));
  atEnd(t, () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Waits until `probe` gives something true, and gives that. */
export async function until(what, probe) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const found = await probe();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(40);
  }
}

/** For benchmarks: runs `measure` with a stand-in for a test, which stops what it started. */
export async function withCleanup(measure) {
  const hooks = [];
  try {
    return await measure({ after: (hook) => hooks.push(hook) });
  } finally {
    for (const hook of hooks) await hook();
  }
}
