// The real server, under a host name that is not localhost: a phone's page is no secure context either.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startProgram, temporaryFolder } from "./programs.js";

export const HOST = "flock.test";
export const KEY = "the-teachers-key-0123456789";

/** A shared server would ask the real desktop to stay awake. */
const NO_BUS = { DBUS_SYSTEM_BUS_ADDRESS: "unix:path=no-bus", DBUS_SESSION_BUS_ADDRESS: "unix:path=no-bus" };

export const BINARY =
  process.env.FLOCKD_BIN ?? fileURLToPath(new URL("../../../target/release/flockd", import.meta.url));

/**
 * Serves `scenario`, a built-in name or an object, until the test ends.
 * `api` and `room` call the REST API as the host, under `/api/v1/` and under the room `main`.
 */
export async function startServer(t, scenario, options = {}) {
  const { paused = true, port = 0, key = KEY, publicUrl = `http://${HOST}/`, data, args = [], environment } = options;
  let source = scenario;
  if (typeof scenario === "object") {
    source = join(temporaryFolder(t), "test.json");
    writeFileSync(source, JSON.stringify(scenario));
  }
  const { stop, ready } = startProgram(
    t,
    BINARY,
    [
      ...["serve", source, "--port", String(port), "--key", key, "--seed", "1", ...args],
      ...(data ? ["--data", data] : ["--no-save"]),
      ...(publicUrl ? ["--public-url", publicUrl] : []),
      ...(paused ? ["--paused"] : []),
    ],
    { ...NO_BUS, ...environment },
  );
  const bound = Number(await ready((output) => /http:\/\/127\.0\.0\.1:(\d+)\//.exec(output)?.[1]));

  const api = async (method, path, body) => {
    // A connection that is kept could be closed as idle just as it is used again.
    const headers = { Authorization: `Bearer ${key}`, Connection: "close" };
    const response = await fetch(`http://127.0.0.1:${bound}/api/v1/${path}`, {
      method,
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  };
  const room = (method, route, body) => api(method, route ? `rooms/main/${route}` : "rooms/main", body);
  const url = `http://${publicUrl ? HOST : "127.0.0.1"}:${bound}/`;
  return { port: bound, url, hostUrl: `${url}#key=${key}`, api, room, stop, state: () => room("GET", "state") };
}

/** A world whose boids fly straight on, so that a test knows where they are. */
export function straightFlight(boids, species = {}, more = {}) {
  const birds = { max_speed: 20, color: "#ff00ff", size: 20, boids, ...species };
  return { world: { width: 800, height: 800 }, species: { birds }, ...more };
}
