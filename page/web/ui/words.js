// Numbers and names as people read them.

/** @import { RoomEvent } from "../net/types.js" */

const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
export const count = (value) => whole.format(value);

/** @type {(value: number, one: string, many?: string) => string} */
export const counted = (value, one, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

/**
 * Three significant digits.
 * @param {number} value
 */
export const rounded = (value) => String(Number(value.toPrecision(3)));

/**
 * World time, as minutes and seconds.
 * @param {number} tick
 */
export function clock(tick) {
  const seconds = Math.floor(tick / 60);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/**
 * `max_speed` as `Max speed`.
 * @param {string} key
 */
export const titled = (key) => key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");

/**
 * `species.prey.max_speed` as `prey max speed`.
 * @param {string} path
 */
export const pathInWords = (path) =>
  path
    .split(".")
    .filter((step) => !["species", "parameters", "behaviors"].includes(step))
    .join(" ")
    .replaceAll("_", " ");

/** @param {RoomEvent} event */
export const sentence = ({ who, what }) => `${who} ${what}`;

const COMPASS = ["right", "down and right", "down", "down and left", "left", "up and left", "up", "up and right"];

/** @type {(x: number, y: number) => string} */
export const direction = (x, y) => COMPASS[(Math.round((4 * Math.atan2(y, x)) / Math.PI) + 8) % 8];
