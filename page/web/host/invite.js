// Getting the class in: the address to use, what is locked, whether anyone has arrived, and what to try if not.

import { pageUrl, request } from "../net/api.js";
import { joinCard } from "../room/join-card.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { button, labeled, linkButton, note, select } from "../ui/widgets.js";
import { whyNoPhones } from "./no-phones.js";
import { lockNotice } from "./policy.js";

/** @import { Room } from "../net/room.js" */
/** @import { ServerInfo } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */

export const invitation = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  /** @type {ServerInfo | null} */
  let server = null;
  let switches = 0;
  let chosen = 0;
  life.poll(2000, async () => {
    const before = switches;
    const answer = await request("GET", "server", { secret: room.key });
    // An answer from before a switch must not take it back.
    if (before === switches) server = answer;
  });
  const switchSharing = async () => {
    server =
      (await attempt(request("PUT", "server/sharing", { secret: room.key, body: { on: !server?.shared } }))) || server;
    switches++;
  };
  const choose = (/** @type {string} */ index) => {
    chosen = Number(index);
  };

  /** @param {ServerInfo} server */
  const ways = (server) => {
    const { addresses, shared, switchable } = server;
    const index = addresses[chosen] ? chosen : 0;
    /** @type {[string, string][]} */
    const networks = addresses.map(({ url, network }, index) => [String(index), `${network}: ${url}`]);
    const projector = pageUrl({ room: room.name, view: "projector", ...(index > 0 && { address: String(index) }) });
    return [
      !shared && h("p", {}, t("Phones cannot join yet. Only this computer can open the room.")),
      addresses.length > 0 && joinCard(room, addresses, index),
      addresses.length > 1 && labeled(t("Network"), select(networks, String(index), choose)),
      shared && (whyNoPhones(server) ?? note(t("Other devices have reached this server."))),
      (!shared || switchable) &&
        button(shared ? t("Disconnect phones") : t("Let phones join"), switchSharing, {
          icon: "phone",
          class: shared ? "button" : "button main",
        }),
      !shared &&
        note(
          t(
            "Anyone on the same Wi-Fi can then join. If your computer asks whether flockd may use the network, allow it.",
          ),
        ),
      linkButton("screen", t("Open the projector’s view"), projector, { target: "_blank" }),
    ];
  };
  return () => h("div", { class: "group" }, lockNotice(room), server ? ways(server) : note("…"));
});
