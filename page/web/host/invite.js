// Getting the class in: the address to use, whether anyone has arrived, and what to try if not.

import { pageUrl, request } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { joinCard } from "../room/join-card.js";
import { fill, h, onChange } from "../ui/dom.js";
import { attempt } from "../ui/toast.js";
import { button, labeled, linkButton, note, setChoices } from "../ui/widgets.js";
import { whyNoPhones } from "./no-phones.js";

/** @import { Room } from "../net/room.js" */
/** @import { ServerInfo } from "../net/types.js" */

/** @param {() => unknown} share */
const notShared = (share) => [
  h("p", {}, "Phones cannot join yet. Only this computer can open the room."),
  button("Let phones join", share, { icon: "phone", class: "button main", "data-key": "sharing" }),
  note("Anyone on the same Wi-Fi can then join. If your computer asks whether flockd may use the network, allow it."),
];

/** @param {Room} room */
export function invitation(room) {
  const element = h("div", { class: "group" });
  const network = h("select", { "data-key": "network" });
  /** @type {ServerInfo | null} */
  let server = null;

  const show = onChange(
    () => ({ server, chosen: network.value, code: room.status.code }),
    () => {
      if (!server) return;
      const { addresses, shared, switchable } = server;
      setChoices(
        network,
        addresses.map(({ url, network }, index) => [String(index), `${network}: ${url}`]),
      );
      const index = Math.max(network.selectedIndex, 0);
      const projector = pageUrl({ room: room.name, view: "projector", ...(index > 0 && { address: String(index) }) });
      fill(
        element,
        !shared && notShared(() => setSharing(true)),
        addresses.length > 0 && joinCard(room, addresses, index),
        addresses.length > 1 && labeled("Network", network),
        shared && (whyNoPhones(server) ?? note("Other devices have reached this server.")),
        linkButton("screen", "Open the projector’s view", projector, { target: "_blank", "data-key": "projector" }),
        shared && switchable && button("Disconnect phones", () => setSharing(false), { "data-key": "sharing" }),
      );
    },
  );
  network.addEventListener("change", show);
  let switches = 0;
  /** @param {boolean} on */
  const setSharing = async (on) => {
    server = (await attempt(request("PUT", "server/sharing", { secret: room.key, body: { on } }))) ?? server;
    switches++;
    show();
  };
  whileShown(element, 2000, async () => {
    const before = switches;
    const answer = await request("GET", "server", { secret: room.key });
    // An answer from before a switch must not take it back.
    if (before === switches) server = answer;
    show();
  });
  return element;
}
