// What the projector and the wall share: they are screens that nobody holds.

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

/** Keeps the screen on. Browsers allow that only on localhost and over HTTPS, and may refuse it to save a battery. */
export function stayAwake() {
  const ask = () => document.hidden || navigator.wakeLock?.request("screen").catch(() => {});
  // The lock ends whenever the page is hidden.
  document.addEventListener("visibilitychange", ask);
  ask();
}
