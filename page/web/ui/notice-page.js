// Putting a view on the page, or a few words in its place.

import { pageUrl } from "../net/api.js";
import { backend, IS_FRAMED } from "../net/backend.js";
import { t } from "./text.js";
import { h, mount, redraw } from "./view.js";
import { linkButton } from "./widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { Children, View } from "./view.js" */

let unmount = () => document.querySelector("main")?.remove();

/**
 * @param {string} title
 * @param {() => View} draw gives the `main` element
 */
export function showMain(title, draw) {
  document.title = `${title} · flockd`;
  unmount();
  unmount = mount(document.body, draw);
}

/**
 * @param {string} title
 * @param {string} text
 * @param {{ action?: Children }} options the way on, which is to the list of rooms unless another is given
 */
export function showNotice(title, text, { action = allRooms() } = {}) {
  showMain(title, () => h("main", { class: "notice-page" }, h("h1", {}, title), h("p", {}, text), action));
}

/** A page with no server has no such list, and no other site may frame it. */
export const allRooms = () =>
  !backend.isLocal && !IS_FRAMED && linkButton("grid", t("All rooms"), pageUrl({ view: "rooms" }));

/**
 * Redraws the page whenever a room changes.
 * @param {Room} room
 */
export function follow(room) {
  for (const signal of /** @type {const} */ (["status", "link", "activity", "roster"])) room.on(signal, redraw);
  return room;
}

/**
 * Waits until a room can be shown, and follows it. If it does not exist the page says so, and opens it should it appear.
 * @param {Room} room
 */
export async function arrival(room) {
  await follow(room).ready;
  if (room.link !== "gone") return;
  showNotice(t("No such room"), t("There is no room called “{name}” on this server.", { name: room.name }));
  await new Promise((resolve) => room.on("status", () => resolve(null)));
}
