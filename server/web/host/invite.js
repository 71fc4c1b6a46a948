// Getting the class in: the address to use, whether anyone has arrived, and what to try if not.

import { pageUrl, request } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { joinCard } from "../room/join-card.js";
import { fill, h, onChange } from "../ui/dom.js";
import { labeled, linkButton, note, setChoices } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { ServerInfo } from "../net/types.js" */

const notShared = () =>
  h(
    "p",
    { class: "callout" },
    "Phones cannot join: flockd is listening on this computer only. Stop it, and start it again with ",
    h("code", {}, "--share"),
    ".",
  );

const noNetwork = () =>
  h(
    "p",
    { class: "callout" },
    "Phones cannot join: this computer is on no network. Join the Wi-Fi, or a phone’s hotspot.",
  );

const notReached = () =>
  h(
    "div",
    { class: "callout" },
    h("strong", {}, "No other device has arrived yet."),
    " If a phone cannot open the address:",
    h(
      "ol",
      {},
      h("li", {}, "Put it on the same Wi-Fi as this computer, with any VPN off."),
      h("li", {}, "Allow flockd through this computer’s firewall."),
      h("li", {}, "Some school Wi-Fi keeps devices apart. Put everyone on a phone’s hotspot or a travel router."),
    ),
  );

/** @param {Room} room */
export function invitation(room) {
  const element = h("div", { class: "group" });
  const network = h("select", { "data-key": "network" });
  /** @type {ServerInfo | null} */
  let server = null;

  const show = onChange(
    () => ({ server, chosen: network.value }),
    () => {
      if (!server) return;
      const { addresses, shared, reached } = server;
      setChoices(
        network,
        addresses.map(({ url, network }, index) => [String(index), `${network}: ${url}`]),
      );
      const index = Math.max(network.selectedIndex, 0);
      const projector = pageUrl({ room: room.name, view: "projector", ...(index > 0 && { address: String(index) }) });
      fill(
        element,
        addresses.length > 0 ? joinCard(room, addresses, index) : shared ? noNetwork() : notShared(),
        addresses.length > 1 && labeled("Network", network),
        addresses.length > 0 && (reached ? note("Other devices have reached this server.") : notReached()),
        linkButton("screen", "Open the projector’s view", projector, { target: "_blank", "data-key": "projector" }),
      );
    },
  );
  network.addEventListener("change", show);
  whileShown(element, 2000, async () => {
    server = await request("GET", "server");
    show();
  });
  return element;
}
