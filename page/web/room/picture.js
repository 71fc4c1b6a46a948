// A room's world as a picture on a page that is about something else.

import { LEAST_LENGTH } from "../draw/palette.js";
import { Stage } from "../draw/stage.js";
import { listenForGestures } from "./gestures.js";

/** @import { Room } from "../net/room.js" */
/** @import { Life } from "../ui/view.js" */
/** @import { Hand } from "./gestures.js" */

/**
 * Has a stage's labels and its smallest boids grow with it, to be seen from the back of a room.
 * @param {Stage} stage
 */
export function enlarge(stage) {
  new ResizeObserver(() => {
    stage.textScale = Math.max(1, stage.clientHeight / 640);
    stage.leastLength = Math.max(LEAST_LENGTH.flock, stage.clientHeight / 64);
    stage.camera.version++;
  }).observe(stage);
}

/**
 * A stage for as long as a component lives. It can be panned and zoomed, and nothing in it can be changed.
 * @param {Life} life
 * @param {Room} room
 * @param {boolean} isProjector
 * @param {Hand} [hand] what a tap does
 */
export function pictureOf(life, room, isProjector, hand) {
  const stage = new Stage(room);
  if (isProjector) enlarge(stage);
  else listenForGestures(stage, hand);
  // A browser has few WebGL contexts, and takes the oldest from a page that asks for more.
  life.onEnd(() => stage.painter.canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context")?.loseContext());
  return stage;
}
