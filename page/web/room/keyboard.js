// The keyboard's route to all that the pointer does on the stage: a crosshair that the arrow keys move.

import { drawRing, line } from "../draw/anatomy.js";
import { clamp } from "../draw/camera.js";
import { offset } from "../draw/props.js";
import { press } from "../ui/presses.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Stage } from "../draw/stage.js" */
/** @import { Drag } from "./gestures.js" */
/** @import { Tools } from "./tools.js" */

/** @type {Record<string, [number, number]>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** Pixels that an arrow key moves the crosshair. */
const STRIDE = 20;
/** Aiming by keys is coarse, so the crosshair reaches farther than a finger, in pixels. */
const REACH = 60;

/**
 * @param {Stage} stage
 * @param {Tools} tools
 * @param {Record<string, () => unknown>} shortcuts more keys, which work while the stage has the focus
 */
export function listenForKeys(stage, tools, shortcuts) {
  const { camera } = stage;
  /** On screen. Null until the keyboard is used. @type {Point | null} */
  let crosshair = null;
  /** @type {Drag | null} */
  let drag = null;

  const middle = () => ({ x: camera.screen.width / 2, y: camera.screen.height / 2 });
  const aim = () => camera.inside(camera.toWorld(crosshair ?? middle()));
  const letGo = () => {
    drag?.end();
    drag = null;
  };

  /** @type {(arrow: [number, number], dragging: boolean) => void} */
  const move = ([dx, dy], dragging) => {
    if (dragging) drag ??= tools.grab(aim(), REACH / camera.scale);
    const wanted = offset(camera.toScreen(aim()), dx * STRIDE, dy * STRIDE);
    const { width, height } = camera.screen;
    const target = camera.inside(camera.toWorld(wanted));
    camera.pan(clamp(wanted.x, REACH, width - REACH) - wanted.x, clamp(wanted.y, REACH, height - REACH) - wanted.y);
    crosshair = camera.toScreen(target);
    drag?.move(aim());
  };

  /** @type {typeof shortcuts} */
  const keys = {
    Enter: () => tools.tap(aim(), REACH / camera.scale, false),
    "+": () => camera.zoom(1.4, crosshair ?? middle()),
    "=": () => keys["+"](),
    "-": () => camera.zoom(1 / 1.4, crosshair ?? middle()),
    0: () => camera.frame("whole"),
    n: () => tools.follower.followNext(aim()),
    ...shortcuts,
  };

  stage.addEventListener("keydown", (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.ctrlKey || event.metaKey || event.altKey || !(key in ARROWS || key in keys)) return;
    event.preventDefault();
    if (key in ARROWS) move(ARROWS[key], event.shiftKey);
    else keys[key]();
    stage.redrawMarks();
  });
  stage.addEventListener("keyup", (event) => event.key === "Shift" && letGo());
  stage.addEventListener("focus", () => {
    if (press.isOfKey) crosshair ??= middle();
    stage.redrawMarks();
  });
  stage.addEventListener("blur", () => {
    letGo();
    stage.redrawMarks();
  });
  stage.addEventListener("pointerdown", () => {
    crosshair = null;
    stage.redrawMarks();
  });

  stage.marks.add((sheet) => {
    if (!crosshair || document.activeElement !== stage || tools.current.steers) return;
    const center = camera.toScreen(aim());
    drawRing(sheet, aim(), sheet.colors.ink, 10);
    for (const [dx, dy] of Object.values(ARROWS)) {
      line(sheet.pen, offset(center, 5 * dx, 5 * dy), offset(center, 18 * dx, 18 * dy));
    }
  });
}
