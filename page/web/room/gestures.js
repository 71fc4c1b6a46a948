// Mouse, pen and touch on the stage: taps and drags go to the tools, and what they leave pans and zooms.

import { IS_FRAMED } from "../net/backend.js";
import { press } from "../ui/presses.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Stage } from "../draw/stage.js" */

/**
 * @typedef {{ move: (to: Point) => void, end: () => void, cancel?: () => void }} Drag Without `cancel`, one that is broken off ends.
 *
 * @typedef {object} Hand What the pointer does in the world. Points are in world units.
 * @property {(at: Point, reach: number, isRepeat: boolean) => void} tap a repeat is the second half of a double tap
 * @property {(at: Point, reach: number) => Drag | null} grab null leaves the drag to pan the view
 * @property {(at: Point, reach: number) => string} cursor
 * @property {(at: Point, reach: number) => boolean} [holds] whether a drag from there may be meant for the world
 */

/** Pixels that a pointer may wander and still be tapping. */
const SLOP = { touch: 10, mouse: 4 };
/** Pixels that the last finger of a pinch may slip, as the other lifts, before it pans. */
const PINCH_SLOP = 32;
/** Pixels within which a pointer picks something up. */
const REACH = { touch: 30, mouse: 20 };

/**
 * @param {Stage} stage
 * @param {Hand} [hand]
 */
export function listenForGestures(stage, hand) {
  const { camera } = stage;
  /** Where each pointer that is down was last seen. @type {Map<number, Point>} */
  const pointers = new Map();
  /** Where a pointer went down that may yet be a tap. @type {Point | null} */
  let pressedAt = null;
  /** Where the last finger of a pinch was when the other lifted. @type {Point | null} */
  let pinchEndedAt = null;
  /** @type {Drag | null | undefined} */
  let drag = null;

  const kindOf = (/** @type {PointerEvent} */ event) => (event.pointerType === "mouse" ? "mouse" : "touch");
  const reachOf = (/** @type {PointerEvent} */ event) => REACH[kindOf(event)] / camera.scale;
  /** @param {MouseEvent} event */
  const pointOf = ({ clientX, clientY }) => {
    const { left, top } = stage.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  /** @param {boolean} isMeant false if a second finger or the system broke the drag off */
  const letGo = (isMeant) => {
    (isMeant ? drag?.end : (drag?.cancel ?? drag?.end))?.();
    drag = pressedAt = null;
  };

  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    pinchEndedAt = null;
    if (pointers.size === 1) pressedAt = pointOf(event);
    else letGo(false);
  });

  // In a frame, one finger scrolls the page around it, unless it has come down on something that it can drag.
  const scrollsPage = () => IS_FRAMED && pointers.size < 2 && !drag;
  stage.addEventListener("touchstart", (event) => {
    if (!IS_FRAMED || !pressedAt || !event.cancelable) return;
    if (hand?.holds?.(camera.toWorld(pressedAt), REACH.touch / camera.scale)) event.preventDefault();
  });

  // Chrome would take the end of a quick drag for a fling, and the next tap on a button for stopping that.
  stage.addEventListener("touchmove", (event) => event.cancelable && !scrollsPage() && event.preventDefault());

  // A tap has done its work by now. The click that a browser makes of it would land on whatever that work has put
  // under the finger, such as the panel.
  stage.addEventListener("touchend", (event) => {
    if (event.cancelable) event.preventDefault();
    // That click would also have ended any typing.
    if (document.activeElement?.matches("input, textarea")) /** @type {HTMLElement} */ (document.activeElement).blur();
  });

  stage.addEventListener("pointermove", (event) => {
    const now = pointOf(event);
    const last = pointers.get(event.pointerId);
    if (!last) {
      stage.style.cursor = hand?.cursor(camera.toWorld(now), reachOf(event)) ?? "";
      return;
    }
    if (pressedAt) {
      if (distance(now, pressedAt) < SLOP[kindOf(event)]) return;
      drag = hand?.grab(camera.toWorld(pressedAt), reachOf(event));
      pressedAt = null;
    }
    pointers.set(event.pointerId, now);
    if (pinchEndedAt && distance(now, pinchEndedAt) < PINCH_SLOP) return;
    pinchEndedAt = null;
    if (drag) return drag.move(camera.inside(camera.toWorld(now)));
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) camera.zoom(distance(now, other) / Math.max(distance(last, other), 1), other);
    else camera.pan(now.x - last.x, now.y - last.y);
  });

  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    stage.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      pinchEndedAt = pointers.size === 1 ? [...pointers.values()][0] : null;
      // The first half of a double click may have closed something that lay over the world.
      const isStray = press.isRepeat && !press.isOnSameTarget;
      if (pressedAt && type === "pointerup" && !isStray) {
        const point = camera.toWorld(pressedAt);
        // A tap well off the world's edge means nothing.
        if (distance(point, camera.inside(point)) < reachOf(event)) {
          hand?.tap(camera.inside(point), reachOf(event), press.isRepeat);
        }
      }
      letGo(type === "pointerup");
    });
  }

  stage.addEventListener(
    "wheel",
    (event) => {
      if (IS_FRAMED && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
      // A trackpad's pinch arrives as small wheel steps with the control key.
      camera.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), pointOf(event));
    },
    { passive: false },
  );
}

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
