// The world alone with lasting trails, for a screen that nobody attends.

import { startExposure } from "../draw/exposure.js";
import { Stage } from "../draw/stage.js";
import { Room } from "../net/room.js";
import { narrator } from "../room/narrator.js";
import { notices } from "../room/notices.js";
import { h } from "../ui/dom.js";
import { arrival, showMain } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";

/**
 * Keys for a screen without controls, and a double click for full screen.
 * @param {Record<string, () => unknown>} more
 */
export function listenForScreenKeys(more = {}) {
  /** @type {typeof more} */
  const keys = {
    f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.()),
    t: () => preferences.set("light", !preferences.light),
    r: () => preferences.set("colorByRule", !preferences.colorByRule),
    ...more,
  };
  addEventListener(
    "keydown",
    (event) => event.ctrlKey || event.metaKey || event.altKey || keys[event.key.toLowerCase()]?.(),
  );
  addEventListener("dblclick", keys.f);
}

/**
 * @param {string} scope
 * @param {URLSearchParams} query
 */
export function loadScreenPreferences(scope, query) {
  preferences.load(scope);
  if (query.has("theme")) preferences.set("light", query.get("theme") === "light");
}

/**
 * @param {string} name
 * @param {URLSearchParams} query
 */
export async function showWall(name, query) {
  loadScreenPreferences("wall", query);
  const room = new Room(name);
  await arrival(room);
  const stage = new Stage(room);
  const heading = h("h1", { class: "unseen" }, name);
  showMain(
    name,
    h("main", { class: "wall" }, heading, stage, h("div", { class: "overlay top" }, notices(room)), narrator(room)),
  );
  startExposure(stage);
  listenForScreenKeys();
}
