// What a tool of the dock is.

/** @import { Point } from "../draw/camera.js" */
/** @import { GuestAction } from "../net/types.js" */
/** @import { IconName } from "../ui/icons.js" */
/** @import { Drag } from "./gestures.js" */

/**
 * @typedef {object} Tool
 * @property {string} id
 * @property {string} label
 * @property {IconName} icon
 * @property {string} hint
 * @property {GuestAction} [action] what the policy calls it
 * @property {boolean} [actsOnce] whether a double tap counts as one
 * @property {boolean} [steers] whether it takes every drag and the arrow keys for itself
 * @property {(at: Point, reach: number) => unknown} tap
 * @property {(at: Point, reach: number) => Drag | null} [grab] without it, a drag moves the food
 */

export {};
