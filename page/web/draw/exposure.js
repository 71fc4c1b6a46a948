// Lasting trails, as in a long exposure.
//
// Fading one canvas a little each frame leaves a residue that never clears. So two plates take turns: one is drawn
// on while the other fades out whole, and is then wiped.

import { clamp } from "./camera.js";
import { enterWorld, penOf, strokePiece } from "./flat-painter.js";
import { cssColor } from "./looks.js";
import { THEMES } from "./palette.js";
import { COLOR, WORDS } from "./snapshot.js";

/** @import { Stage } from "./stage.js" */

/** Ticks that a plate is drawn on, and then takes to fade. */
const TURN_TICKS = 1800;
/** In a larger world an even sample of the boids leaves trails. */
const MOST_BOIDS = 2000;

/**
 * @param {Stage} stage
 * @returns {() => void} ends it
 */
export function startExposure(stage) {
  const plates = [0, 1].map(() => Object.assign(document.createElement("canvas"), { className: "exposure" }));
  stage.painter.canvas.before(...plates);
  let setting = "";
  let turnedAt = 0;
  let drawnTo = 0;

  const wipe = (/** @type {HTMLCanvasElement} */ plate) => {
    plate.width = stage.painter.canvas.width;
    plate.height = stage.painter.canvas.height;
    plate.style.opacity = "1";
  };

  const stop = stage.signals.on("painted", () => {
    const { camera, playback, room, theme, ratio } = stage;
    const present = `${camera.version} ${room.world.legend?.run} ${theme}`;
    if (present !== setting) {
      setting = present;
      turnedAt = playback.shown;
      drawnTo = playback.shown;
      plates.forEach(wipe);
    }
    if (playback.shown - turnedAt >= TURN_TICKS) {
      if (playback.shown - turnedAt >= 2 * TURN_TICKS) wipe(plates[0]);
      turnedAt = playback.shown;
      wipe(plates.reverse()[0]);
    }
    plates[1].style.opacity = (1 - (playback.shown - turnedAt) / TURN_TICKS).toFixed(2);

    const pen = penOf(plates[0]);
    for (const { floats, words, count, tick, span } of playback.snapshots) {
      if (tick <= drawnTo || tick > playback.shown) continue;
      drawnTo = tick;
      pen.save();
      enterWorld(pen, camera, ratio);
      pen.globalAlpha = clamp(4 / Math.sqrt(Math.min(count, MOST_BOIDS)), 0, 0.6);
      pen.lineWidth = 1 / camera.scale;
      for (let at = 0; at < count * WORDS; at += WORDS * Math.ceil(count / MOST_BOIDS)) {
        pen.strokeStyle = cssColor(words[at + COLOR], (1 + THEMES[theme].rimShade) / 2);
        strokePiece(pen, floats, at, span, 0);
      }
      pen.restore();
    }
  });
  return () => {
    stop();
    for (const plate of plates) plate.remove();
  };
}
