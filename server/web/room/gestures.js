// Mouse, pen and touch on the stage: taps and drags go to the tools, and what they leave pans and zooms.

/** @import { Point } from "../draw/camera.js" */
/** @import { Stage } from "../draw/stage.js" */

/**
 * @typedef {{ move: (to: Point) => void, end: () => void }} Drag
 *
 * @typedef {object} Hand What the pointer does in the world. Points are in world units.
 * @property {(at: Point, reach: number) => void} tap
 * @property {(at: Point, reach: number) => Drag | null} grab null leaves the drag to pan the view
 * @property {(at: Point, reach: number) => string} cursor
 */

/** Pixels that a pointer may wander and still be tapping. */
const SLOP = { touch: 10, mouse: 4 };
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
  /** @type {Drag | null | undefined} */
  let drag = null;

  const kindOf = (/** @type {PointerEvent} */ event) => (event.pointerType === "mouse" ? "mouse" : "touch");
  const reachOf = (/** @type {PointerEvent} */ event) => REACH[kindOf(event)] / camera.scale;
  /** @param {MouseEvent} event */
  const pointOf = ({ clientX, clientY }) => {
    const { left, top } = stage.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const letGo = () => {
    drag?.end();
    drag = pressedAt = null;
  };

  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    if (pointers.size === 1) pressedAt = pointOf(event);
    else letGo();
  });

  stage.addEventListener("pointermove", (event) => {
    const [now, last] = [pointOf(event), pointers.get(event.pointerId)];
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
    if (drag) return drag.move(camera.inside(camera.toWorld(now)));
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) camera.zoom(distance(now, other) / Math.max(distance(last, other), 1), other);
    else camera.pan(now.x - last.x, now.y - last.y);
  });

  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    stage.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (pressedAt && type === "pointerup") {
        const point = camera.toWorld(pressedAt);
        // A tap well off the world's edge means nothing.
        if (distance(point, camera.inside(point)) < reachOf(event)) hand?.tap(camera.inside(point), reachOf(event));
      }
      letGo();
    });
  }

  stage.addEventListener(
    "wheel",
    (event) => {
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
