// The world and nothing else, with lasting trails.

import { startExposure } from "../draw/exposure.js";
import { redraw } from "../ui/view.js";

/** @import { Tools } from "./tools.js" */

/** @typedef {{ isIdle: boolean, isOver: boolean, end: () => void }} FullScreen */

/** Milliseconds without a movement after which the way out and the pointer are hidden. */
const IDLE_MS = 2500;

/** @type {(tools: Tools) => FullScreen} */
export function enterFullScreen({ stage, current }) {
  const ended = new AbortController();
  const { signal } = ended;
  const state = { isIdle: false, isOver: false, end: () => ended.abort() };
  // Trails would smear in a view that follows a player.
  const stopExposure = current.steers ? null : startExposure(stage);
  let timer = 0;
  const setIdle = (/** @type {boolean} */ isIdle) => {
    if (isIdle !== state.isIdle) redraw();
    state.isIdle = isIdle;
  };
  const stir = () => {
    setIdle(false);
    clearTimeout(timer);
    timer = setTimeout(() => setIdle(true), IDLE_MS);
  };

  if (!current.steers) stage.camera.frame("whole");
  stage.focus();
  stir();
  // An iPhone has no full screen for pages. There the world still fills the window.
  document.documentElement.requestFullscreen?.().catch(() => {});
  for (const type of ["pointermove", "pointerdown"]) addEventListener(type, stir, { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && state.end(), { signal });
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || state.end(), { signal });

  signal.addEventListener("abort", () => {
    clearTimeout(timer);
    stopExposure?.();
    state.isOver = true;
    redraw();
    if (document.fullscreenElement) document.exitFullscreen();
  });
  return state;
}
