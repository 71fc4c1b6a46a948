// Putting a view on the page, or a few words in its place.

import { pageUrl } from "../net/api.js";
import { h } from "./dom.js";
import { linkButton } from "./widgets.js";

/** @import { Room } from "../net/room.js" */

/**
 * @param {string} title
 * @param {HTMLElement} main
 */
export function showMain(title, main) {
  document.title = `${title} · flockd`;
  document.querySelector("main")?.replaceWith(main);
}

/**
 * @param {string} title
 * @param {string} text
 */
export function showNotice(title, text) {
  const rooms = linkButton("grid", "All rooms", pageUrl({ view: "rooms" }));
  showMain(title, h("main", { class: "notice-page" }, h("h1", {}, title), h("p", {}, text), rooms));
}

/**
 * Waits until a room can be shown. If it does not exist the page says so, and opens it should it appear.
 * @param {Room} room
 */
export async function arrival(room) {
  await room.ready;
  if (room.link !== "gone") return;
  showNotice("No such room", `There is no room called “${room.name}” on this server.`);
  await new Promise((resolve) => room.on("status", () => resolve(null)));
}
