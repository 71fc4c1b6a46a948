// The world and nothing else, with lasting trails.

import { startExposure } from "../draw/exposure.js";
import { iconButton } from "../ui/widgets.js";

/** @import { Stage } from "../draw/stage.js" */

/** Milliseconds without a movement after which the way out and the pointer are hidden. */
const IDLE_MS = 2500;

/**
 * @param {Stage} stage
 * @param {HTMLElement} main the view, which gets the class `bare` meanwhile
 */
export function enterFullScreen(stage, main) {
  if (main.classList.contains("bare")) return;
  const ended = new AbortController();
  const { signal } = ended;
  const stopExposure = startExposure(stage);
  const exit = iconButton("close", "Leave full screen", () => ended.abort(), { class: "icon-button floating exit" });
  let timer = 0;
  const stir = () => {
    main.classList.remove("idle");
    clearTimeout(timer);
    timer = setTimeout(() => main.classList.add("idle"), IDLE_MS);
  };

  main.classList.add("bare");
  main.append(exit);
  stage.camera.frame("whole");
  stage.focus();
  stir();
  // An iPhone has no full screen for pages. There the world still fills the window.
  document.documentElement.requestFullscreen?.().catch(() => {});
  for (const type of ["pointermove", "pointerdown"]) addEventListener(type, stir, { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && ended.abort(), { signal });
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || ended.abort(), { signal });

  signal.addEventListener("abort", () => {
    clearTimeout(timer);
    stopExposure();
    exit.remove();
    main.classList.remove("bare", "idle");
    if (document.fullscreenElement) document.exitFullscreen();
  });
}
