// What the stage hands to those that draw on it.

/** @import { Camera } from "./camera.js" */
/** @import { Theme, THEMES } from "./palette.js" */
/** @import { Playback } from "./playback.js" */
/** @import { Snapshot } from "./snapshot.js" */

/**
 * @typedef {object} Scene What a painter needs for one picture.
 * @property {Camera} camera
 * @property {Playback} playback
 * @property {Snapshot} current
 * @property {Snapshot[]} trails the snapshots that trails pass through, oldest first
 * @property {number} ratio device pixels to a CSS pixel
 * @property {boolean} wrap
 * @property {number} leastLength
 * @property {number} rimShade
 *
 * @typedef {object} Sheet What a mark needs. The pen draws in CSS pixels.
 * @property {CanvasRenderingContext2D} pen
 * @property {Camera} camera
 * @property {Theme} theme
 * @property {typeof THEMES.dark} colors
 * @property {string} font
 * @property {number} textScale
 * @property {number} elapsed milliseconds since the last picture
 * @property {boolean} calm whether the viewer asks for less motion
 *
 * @typedef {(sheet: Sheet) => boolean | undefined | void} Mark Gives true to be drawn again in the next picture.
 */

export {};
