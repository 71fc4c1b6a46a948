// How phones get into a room: its QR code and its short address.

import { apiUrl } from "../net/api.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";

/** @import { Room } from "../net/room.js" */
/** @import { ServerInfo } from "../net/types.js" */

/**
 * @param {Room} room
 * @param {ServerInfo["addresses"]} addresses
 * @param {number} index which of them
 */
export function joinCard(room, addresses, index) {
  const { url } = addresses[index];
  const address = url + room.status.code;
  // A browser assumes `http://`, and so people need not type it.
  const start = url.replace(/^http:\/\//, "");
  return h(
    "div",
    { class: "join-card" },
    h("img", {
      key: address,
      src: apiUrl(`${room.path}/qr.svg?address=${index}`).href,
      alt: t("QR code for {address}", { address }),
    }),
    h("p", { class: "address" }, h("span", {}, start), h("strong", {}, room.status.code)),
  );
}
