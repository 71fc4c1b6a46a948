// How phones get into a room: its QR code and its short address.

import { apiUrl } from "../net/api.js";
import { h } from "../ui/dom.js";

/** @import { Room } from "../net/room.js" */
/** @import { ServerInfo } from "../net/types.js" */

/**
 * @param {Room} room
 * @param {ServerInfo["addresses"]} addresses
 * @param {number} index which of them
 */
export function joinCard(room, addresses, index) {
  const { url } = addresses[index];
  const source = apiUrl(`${room.path}/qr.svg?address=${index}`);
  // A browser assumes `http://`, and so people need not type it.
  const start = url.replace(/^http:\/\//, "");
  return h(
    "div",
    { class: "join-card" },
    h("img", { src: source.href, alt: `QR code for ${url}${room.status.code}` }),
    h("p", { class: "address" }, h("span", {}, start), h("strong", {}, room.status.code)),
  );
}
