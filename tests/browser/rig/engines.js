// Firefox and WebKit as their makers ship them, which Playwright cannot drive. Both take WebDriver's commands: WebKit
// over HTTP, and Firefox on a socket, by its Marionette protocol.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { atEnd, findProgram, freePort, startProgram, temporaryFolder } from "./programs.js";

/** Gives `send(command, parameters)`. A message is its length in bytes, a colon, and JSON. */
function marionette(socket) {
  const pending = new Map();
  let unread = Buffer.alloc(0);
  let lastId = 0;
  socket.on("data", (bytes) => {
    unread = Buffer.concat([unread, bytes]);
    for (let colon = unread.indexOf(":"); colon > 0; colon = unread.indexOf(":")) {
      const end = colon + 1 + Number(unread.subarray(0, colon));
      if (unread.length < end) return;
      const message = JSON.parse(unread.subarray(colon + 1, end));
      unread = unread.subarray(end);
      if (!Array.isArray(message)) continue;
      const [, id, error, result] = message;
      if (error) pending.get(id).reject(new Error(error.message));
      else pending.get(id).resolve(result?.value);
    }
  });
  socket.on("error", () => {});
  socket.on("close", () => {
    for (const { reject } of pending.values()) reject(new Error("Firefox has gone."));
  });
  return (command, parameters) =>
    new Promise((resolve, reject) => {
      pending.set(++lastId, { resolve, reject });
      const text = JSON.stringify([0, lastId, `WebDriver:${command}`, parameters]);
      socket.write(`${Buffer.byteLength(text)}:${text}`);
    });
}

export async function startFirefox(t) {
  const profile = temporaryFolder(t);
  // It is offline but for this computer, so that it calls none of its own services.
  const settings = { "marionette.port": 0, "network.dns.disabled": true, "network.proxy.type": 0 };
  const lines = Object.entries(settings).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  writeFileSync(join(profile, "user.js"), lines.join(""));
  const flags = ["--headless", "--marionette", "--no-remote", "--profile", profile];
  const { ready } = startProgram(t, findProgram("firefox-esr", "firefox"), flags, { HOME: profile });
  const port = await ready((output) => /Listening on port (\d+)/.exec(output)?.[1]);
  const socket = connect(Number(port), "127.0.0.1");
  await once(socket, "data");
  atEnd(t, () => socket.destroy());
  const send = marionette(socket);
  await send("NewSession", {});
  return {
    open: (url) => send("Navigate", { url }),
    run: (script, args) => send("ExecuteScript", { script, args, sandbox: null }),
    act: (actions) => send("PerformActions", { actions }),
  };
}

export async function startWebKit(t) {
  const screen = startProgram(t, findProgram("Xvfb"), [
    "-displayfd",
    "1",
    "-screen",
    "0",
    "1400x1000x24",
    "-nolisten",
    "tcp",
  ]);
  const display = await screen.ready((output) => /^(\d+)$/m.exec(output)?.[1]);
  const port = await freePort();
  const home = temporaryFolder(t);
  const { ready } = startProgram(t, findProgram("WebKitWebDriver"), [`--port=${port}`], {
    DISPLAY: `:${display}`,
    HOME: home,
  });
  const send = async (method, path, body) => {
    const response = await fetch(`http://127.0.0.1:${port}/${path}`, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  };
  await ready(() => send("GET", "status").catch(() => false));
  const session = `session/${(await send("POST", "session", { capabilities: {} })).sessionId}`;
  atEnd(t, () => send("DELETE", session));
  return {
    open: (url) => send("POST", `${session}/url`, { url }),
    run: (script, args) => send("POST", `${session}/execute/sync`, { script, args }),
    act: (actions) => send("POST", `${session}/actions`, { actions }),
  };
}
