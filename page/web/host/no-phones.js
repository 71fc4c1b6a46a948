// Why no phone has arrived, and what to do about it.

import { t } from "../ui/text.js";
import { h } from "../ui/view.js";

/** @import { ServerInfo } from "../net/types.js" */
/** @import { Children, View } from "../ui/view.js" */

/** @param {ServerInfo} server */
function firewall({ system }) {
  if (system === "macos")
    return t("Allow flockd through the firewall: in System Settings open Network, Firewall, then Options.");
  if (system !== "windows") return t("Allow flockd through this computer’s firewall.");
  return t(
    "Allow flockd through the firewall: in the Start menu find “Allow an app through Windows Firewall”, and check both Private and Public beside flockd.",
  );
}

/** @type {(...children: Children[]) => View} */
const callout = (...children) => h("div", { class: "callout" }, children);

/**
 * Advice for a server that is shared, or nothing once a phone has arrived.
 * @param {ServerInfo} server
 */
export function whyNoPhones(server) {
  if (server.addresses.length === 0) {
    return callout(t("Phones cannot join: this computer is on no network. Join the Wi-Fi, or a phone’s hotspot."));
  }
  if (server.reached) return null;
  const headline = [h("strong", {}, t("No other device has arrived yet.")), " "];
  if (server.no_phones === "unlikely_network") {
    return callout(
      headline,
      t(
        "This computer is only on a VPN, a virtual network or one with no router. Turn off any VPN, and join the Wi-Fi that the phones are on.",
      ),
    );
  }
  const steps = [
    t("Put it on the same Wi-Fi as this computer, with any VPN off."),
    firewall(server),
    t("On Android, turn mobile data off if this Wi-Fi has no internet."),
    t("If its browser asks about the local network, allow that."),
    t("Some school Wi-Fi keeps devices apart. Use a travel router. A hotspot takes only five to ten phones."),
  ];
  return callout(
    headline,
    t("If a phone cannot open the address:"),
    h(
      "ol",
      {},
      steps.map((step) => h("li", {}, step)),
    ),
  );
}
