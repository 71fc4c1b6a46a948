// The front page: every room. The host also sees each one live, and can add and remove rooms.

import { pageUrl, request } from "../net/api.js";
import { FaultLine } from "../ui/fault-line.js";
import { showMain } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";
import { inWords } from "../ui/refusals.js";
import { served, t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { bound, form, iconButton, labeled, linkButton, note, row, submitButton } from "../ui/widgets.js";
import { titleOf } from "../ui/words.js";
import { topBar } from "./top-bar.js";

/** @import { RoomSummary } from "../net/types.js" */
/** @import { IconName } from "../ui/icons.js" */
/** @import { Life } from "../ui/view.js" */

/** @typedef {{ secret: string, parts: typeof import("./lobby-host.js") }} Host */

/** Milliseconds after which a list that has not come is taken for a server that is away. */
const PATIENCE_MS = 8000;

/** @type {(room: string, view: string) => string} */
const addressOf = (room, view) => pageUrl(view ? { room, view } : { room });

/**
 * @param {RoomSummary} room
 * @param {{ host: Host | null, view: string, refresh: () => void }} lobby
 */
function roomCard(room, { host, view, refresh }) {
  const { name, policy } = room;
  const facts = [
    ...[
      titleOf(room),
      t("{count} people", { count: room.present }),
      t("{count} boids", { count: room.boids }),
      t("code {code}", { code: room.code }),
    ],
    ...[room.paused && t("paused"), policy.frozen && t("frozen"), policy.closed && t("closed")],
  ];
  /** @type {(icon: IconName, label: string, view: string) => ReturnType<typeof h>} */
  const screenLink = (icon, label, view) =>
    linkButton(icon, label, pageUrl({ room: name, view }), {
      target: "_blank",
      "aria-label": t("{label} for {name}", { label, name }),
    });
  return h(
    "li",
    { key: name, class: "card" },
    host?.parts.thumbnail({ name }),
    h("h2", {}, h("a", { href: addressOf(name, view) }, name)),
    h("p", { class: "facts" }, facts.filter(Boolean).join(" · ")),
    note(served(room.description)),
    row(
      host && screenLink("screen", t("Projector"), "projector"),
      screenLink("expand", t("Wall display"), "wall"),
      host &&
        iconButton("erase", t("Remove {name}", { name }), () => host.parts.askToRemoveRoom(name, host.secret, refresh)),
    ),
  );
}

/** The box for a room's code. `typed` is one that led nowhere, or none. */
const codeForm = component((_, /** @type {{ view: string, typed: string }} */ { view, typed }) => {
  const state = { typed };
  const fault = new FaultLine({ keepsText: true });
  const join = async () => {
    // Someone may paste the whole short address.
    const code = state.typed.replace(/\s/g, "").split("/").filter(Boolean).pop()?.toUpperCase() ?? "";
    const list = await attempt(request("GET", "rooms"));
    const room = list?.rooms?.find((/** @type {RoomSummary} */ room) => room.code === code);
    if (room) location.assign(addressOf(room.name, view));
    else if (list) fault.show(t("No room has the code “{code}”. Check it against the big screen.", { code }));
  };
  if (typed) join();
  const props = {
    required: true,
    autocapitalize: "characters",
    autocomplete: "off",
    spellcheck: "false",
    class: "code",
  };
  return () =>
    h(
      "div",
      { class: "group" },
      form(
        join,
        labeled(t("Room code"), bound(state, "typed", { ...props, ...fault.ofField })),
        submitButton("next", t("Join")),
      ),
      fault.view(),
    );
});

const lobby = component(
  (/** @type {Life} */ life, /** @type {{ host: Host | null, view: string, code: string }} */ { host, view, code }) => {
    let trouble = "";
    /** @type {RoomSummary[] | null} */
    let rooms = null;
    const list = life.poll(2000, async () => {
      try {
        ({ rooms } = await request("GET", "rooms", { patience: PATIENCE_MS }));
        trouble = "";
      } catch (error) {
        trouble = `${inWords(error)} ${t("This page keeps trying.")}`;
      }
    });
    const refresh = () => list.refresh();
    return () => {
      const lead =
        rooms?.length === 0 ? t("There are no rooms yet.") : t("Pick a room. Everyone in it sees the same flock.");
      return h(
        "main",
        {},
        topBar({ title: "flockd" }, host && rooms && host.parts.lobbyButtons({ secret: host.secret, rooms })),
        h(
          "div",
          { class: "lobby" },
          h("p", { class: "callout", role: "status" }, trouble),
          h(
            "div",
            { class: "section", hidden: trouble !== "" },
            h("p", { class: "lead" }, lead),
            codeForm({ view, typed: code }),
            h(
              "ul",
              { class: "cards" },
              rooms?.map((room) => roomCard(room, { host, view, refresh })),
            ),
            host?.parts.newRoomForm({ secret: host.secret, created: refresh }),
          ),
        ),
      );
    };
  },
);

/**
 * @param {string | null} secret the host's key
 * @param {string} view the one that the rooms' links lead to
 * @param {string} code what was typed as a short address, if the server knew no such room
 */
export async function showLobby(secret, view, code) {
  preferences.loadPersonal(secret !== null);
  preferences.controlsOnly = false;
  const host = secret ? { secret, parts: await import("./lobby-host.js") } : null;
  showMain(t("Rooms"), () => lobby({ host, view, code }));
}
