// Picks a view from the address. docs/page.md lists the addresses.

import { pageUrl, Refusal, request } from "./net/api.js";
import { loadMetrics } from "./net/metrics.js";
import { sleep } from "./net/pacing.js";
import { recall, remember } from "./net/storage.js";
import { showNotice } from "./ui/notice-page.js";
import { inWords } from "./ui/refusals.js";
import { loadCatalog, t } from "./ui/text.js";
import { toast } from "./ui/toast.js";
import "./ui/preferences.js";

/** @import { RoomSummary } from "./net/types.js" */

/** These are for other people's eyes, so they never read the host's key. The server lets other sites frame these alone. */
const PUBLIC_VIEWS = ["projector", "wall", "student", "play"];

const query = new URLSearchParams(location.search);
const view = query.get("view") ?? "";

/** Takes the key out of a host's link, so that it is not left on show in the address bar. */
function takeKeyFromAddress() {
  const written = /^#key=(.+)/.exec(location.hash)?.[1];
  if (!written) return null;
  history.replaceState(history.state, "", location.pathname + location.search);
  try {
    return decodeURIComponent(written);
  } catch {
    return written;
  }
}

/**
 * The host's key, if this browser has one that the server takes.
 * @param {string | null} offered the one in the address
 */
async function hostKey(offered) {
  for (const key of new Set([offered, recall("key")])) {
    if (!key) continue;
    if ((await request("GET", "server", { secret: key })).role === "host") {
      remember("key", key);
      return key;
    }
    if (key === recall("key")) remember("key", null);
    toast(t("This host’s link does not work on this server. Run “flockd host” to get one that does."));
  }
  return null;
}

/**
 * The module of a view that has charts, once their table has come too.
 * @type {<Module>(module: Promise<Module>) => Promise<Module>}
 */
const withMetrics = async (module) => (await Promise.all([module, loadMetrics()]))[0];

/** @param {string | null} offeredKey */
async function start(offeredKey) {
  await loadCatalog();
  const key = PUBLIC_VIEWS.includes(view) ? null : await hostKey(offeredKey);
  let name = query.get("room");
  const code = query.get("code") ?? "";
  // Going back to this address must not try the code again.
  if (code) history.replaceState(history.state, "", pageUrl({ view: "rooms" }));
  if (!name && !code && view !== "rooms") {
    /** @type {{ rooms: RoomSummary[] }} */
    const { rooms } = await request("GET", "rooms");
    name = rooms.length === 1 ? rooms[0].name : null;
    // A reload must come back to this room, also once there are others.
    if (name) history.replaceState(history.state, "", pageUrl({ room: name, ...Object.fromEntries(query) }));
  }
  if (!name) return (await import("./views/lobby.js")).showLobby(key, PUBLIC_VIEWS.includes(view) ? view : "", code);
  switch (view) {
    case "projector":
      return (await withMetrics(import("./views/projector.js"))).showProjector(name, query);
    case "wall":
      return (await import("./views/wall.js")).showWall(name, query);
    case "compare":
      return (await withMetrics(import("./views/compare.js"))).showComparison([name, query.get("with") ?? name], key);
    default:
      return (await withMetrics(import("./views/room.js"))).showRoom(name, { key, joins: !key && view !== "student" });
  }
}

// Pasting the host's link over a guest's page changes only the fragment, which loads nothing.
addEventListener("hashchange", () => location.hash.startsWith("#key=") && location.reload());

/** @param {string | null} offeredKey */
async function keepStarting(offeredKey) {
  for (;;) {
    try {
      return await start(offeredKey);
    } catch (error) {
      if (!(error instanceof Refusal)) {
        // A module that was lost on weak Wi-Fi cannot be asked for again without a reload.
        showNotice(t("The page did not load"), t("Reload it to try again."));
        throw error;
      }
      showNotice(t("Waiting for the server"), `${inWords(error)} ${t("This page keeps trying.")}`);
      await sleep(2000);
    }
  }
}

if (!document.documentElement.hasAttribute("data-too-old")) keepStarting(takeKeyFromAddress());
