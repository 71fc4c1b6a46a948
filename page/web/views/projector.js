// The big screen: the world or what the host shows, how to join, and who just did what. It has no controls and no key.

import { clamp } from "../draw/camera.js";
import { Stage } from "../draw/stage.js";
import { request } from "../net/api.js";
import { Room } from "../net/room.js";
import { historiesOf, liveCharts } from "../room/charts.js";
import { extinctionNotices } from "../room/extinction.js";
import { joinCard } from "../room/join-card.js";
import { legend } from "../room/legend.js";
import { narrator } from "../room/narrator.js";
import { notices } from "../room/notices.js";
import { enlarge } from "../room/picture.js";
import { arrival, showMain } from "../ui/notice-page.js";
import { t } from "../ui/text.js";
import { component, h, redraw } from "../ui/view.js";
import { dot, note } from "../ui/widgets.js";
import { count, deed, doer, titleOf } from "../ui/words.js";
import { gameBoard } from "./game-board.js";
import { listenForScreenKeys, loadScreenPreferences, stayAwake } from "./screen.js";
import { Shown } from "./shown.js";
import { spotlightCard } from "./spotlight-card.js";

/** @import { RoomEvent, ServerInfo } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */

/** A caption stays at least long enough to be read, however busy the class is, and then until it is old news. */
const CAPTION_MS = { least: 1500, most: 8000 };
const MOST_CHARTS = 3;

const caption = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  /** @type {RoomEvent | undefined} */
  let event;
  let shownAt = -Infinity;
  life.every(100, () => {
    const latest = room.activity[room.activity.length - 1];
    if (performance.now() - shownAt > CAPTION_MS.least && JSON.stringify(latest) !== JSON.stringify(event)) {
      [event, shownAt] = [latest, latest ? performance.now() : -Infinity];
    }
    life.redraw();
  });
  return () => {
    const news = performance.now() - shownAt < CAPTION_MS.most && event;
    const words = news && [
      news.color && dot(news.color),
      h("strong", {}, doer(news)),
      ` ${deed(news.action) ?? news.what}`,
    ];
    return h("p", { class: "caption", role: "status" }, words);
  };
});

/** `wanted` is the index of the address to show. */
const invitation = component(
  (/** @type {Life} */ life, /** @type {{ room: Room, wanted: number }} */ { room, wanted }) => {
    // The host may start sharing, or move to another network, while the page stays open.
    const server = life.poll(3000, () => /** @type {Promise<ServerInfo>} */ (request("GET", "server")));
    return () => {
      const { present, policy } = room.status;
      const addresses = server.value?.addresses;
      const closed = note(t("Only this computer can open the room. The host can let phones join, under Invite."));
      return h(
        "div",
        { class: "invitation" },
        h(
          "div",
          {},
          addresses && (addresses.length > 0 ? joinCard(room, addresses, addresses[wanted] ? wanted : 0) : closed),
        ),
        h(
          "p",
          { class: "head-count" },
          h("strong", {}, count(present)),
          ` ${t("people here", { count: present })}`,
          policy.closed && ` · ${t("closed")}`,
        ),
      );
    };
  },
);

/**
 * @param {string} name
 * @param {URLSearchParams} query
 */
export async function showProjector(name, query) {
  loadScreenPreferences("projector", query);
  const room = new Room(name, { view: { activity: true } });
  await arrival(room);
  const stage = new Stage(room);
  enlarge(stage);
  stage.signals.on("looks", redraw);
  stayAwake();

  const first =
    query
      .get("chart")
      ?.split(",")
      .filter((name) => name !== "off") ?? [];
  let hasCharts = query.get("chart") !== "off";
  const switchCharts = () => {
    hasCharts = !hasCharts;
    redraw();
  };
  listenForScreenKeys({ c: switchCharts });
  const [histories, spotlight, game, shown] = [
    historiesOf([room]),
    spotlightCard(stage),
    gameBoard(stage),
    new Shown(stage),
  ];

  showMain(t("Projector: {name}", { name }), () => {
    const most = clamp(first.length || (room.status.scenario.charts?.length ?? 1), 1, MOST_CHARTS);
    const [cover, card, board] = [shown.view({ isProjector: true }), spotlight(), game.side()];
    const states = [
      card && "spotlit",
      board && "playing",
      (board || (most > 1 && hasCharts)) && "charted",
      cover && "covered",
    ];
    // The side takes what width a narrow world leaves.
    const style = { "--aspect": stage.camera.world.width / stage.camera.world.height };
    return h(
      "main",
      { class: ["projector", ...states].filter(Boolean).join(" "), style },
      stage,
      h("div", { class: "overlay top" }, notices({ room }), game.top(), extinctionNotices({ room })),
      h("div", { class: "overlay middle" }, game.middle()),
      h("div", { class: "overlay bottom" }, caption({ room })),
      cover,
      h(
        "div",
        { class: "side" },
        h("h1", {}, name === "main" ? titleOf(room.status) : name),
        invitation({ room, wanted: Number(query.get("address")) }),
        card,
        board,
        hasCharts && !cover && liveCharts({ histories, most, first }),
        legend({ stage }),
      ),
      narrator({ room }),
    );
  });
}
