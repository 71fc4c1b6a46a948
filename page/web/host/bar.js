// What the host has on every screen: Scenarios, Share, Invite and Quit.

import { request } from "../net/api.js";
import { backend } from "../net/backend.js";
import { confirm, openDialog } from "../ui/dialog.js";
import { showNotice } from "../ui/notice-page.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { button } from "../ui/widgets.js";
import { locksOf } from "./policy.js";

/** @import { Room } from "../net/room.js" */
/** @import { Policy, ServerInfo } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */
/** @import { Choosing } from "./gallery.js" */

/**
 * @typedef {object} BarProps
 * @property {string} secret the host's key
 * @property {() => Promise<Room>} room the one that the buttons are about
 * @property {Policy} [policy] that room's
 * @property {Choosing["chosen"]} chosen
 */

/** @type {(secret: string, server: ServerInfo) => void} */
function askToQuit(secret, { saved }) {
  const act = async () => {
    if (!(await attempt(request("POST", "server/quit", { secret })))) return;
    const next = saved ? t("Start flockd again to carry on where you stopped.") : "";
    showNotice(t("flockd has stopped"), `${t("You can close this tab.")} ${next}`, { action: null });
  };
  confirm(
    { question: t("Quit flockd?"), yes: t("Quit"), icon: "power", act },
    t("Every phone and the projector will be disconnected."),
    saved
      ? t("Your rooms and your worlds are saved.")
      : t("This server saves nothing, so your rooms and your worlds will be lost."),
  );
}

/** Whether flockd opened this page at its first start. The mark is taken off the address, so a reload has none. */
function takeWelcome() {
  const address = new URL(location.href);
  if (!address.searchParams.has("welcome")) return false;
  address.searchParams.delete("welcome");
  history.replaceState(history.state, "", address);
  return true;
}

export const hostButtons = component((/** @type {Life} */ life, /** @type {BarProps} */ { secret, room, chosen }) => {
  const server = life.poll(5000, async () =>
    backend.isLocal ? null : /** @type {ServerInfo} */ (await request("GET", "server", { secret })),
  );
  const share = async () => (await import("./share.js")).openSharing(await room());
  const gallery = async (isFirstVisit = false) =>
    (await import("./gallery.js")).openGallery({ room: await room(), chosen, isFirstVisit });
  const invite = async () => {
    const [{ invitation }, invited] = await Promise.all([import("./invite.js"), room()]);
    openDialog(t("Invite the class"), () => invitation({ room: invited }));
  };
  if (takeWelcome()) attempt(gallery(true));
  return ({ policy = {} }) => {
    const info = server.value;
    const locks = locksOf(policy)
      .map(([, , words]) => words)
      .join(" ");
    const loss = backend.isLocal
      ? t("This browser does not keep your work. Save it as a file.")
      : t("This server saves nothing. Its rooms are lost when it stops.");
    return h(
      "div",
      { class: "host-buttons" },
      !(info?.saved ?? backend.isSaving) && h("span", { class: "unsaved", title: loss }, t("Not saving")),
      button(t("Scenarios"), () => attempt(gallery()), {
        icon: "picture",
        title: t("Scenarios"),
        "aria-label": t("Scenarios"),
      }),
      button(t("Share"), () => attempt(share()), {
        icon: "share",
        // A phone has no room for it beside Invite. Teach has it too.
        class: backend.isLocal ? "button" : "button spare",
        title: t("Share this world"),
        "aria-label": t("Share"),
      }),
      !backend.isLocal &&
        button(t("Invite"), () => attempt(invite()), {
          icon: locks ? "lock" : "qr",
          class: locks ? "button locked" : "button",
          title: locks || t("Invite the class"),
          "aria-label": t("Invite the class"),
        }),
      info?.switchable &&
        button(t("Quit"), () => askToQuit(secret, info), {
          icon: "power",
          title: t("Quit flockd"),
          "aria-label": t("Quit flockd"),
        }),
    );
  };
});
