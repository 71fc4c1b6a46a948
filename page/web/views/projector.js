// The big screen: the world, how to join, the head count and who just did what. It has no controls and no key.

import { clamp } from "../draw/camera.js";
import { LEAST_LENGTH } from "../draw/palette.js";
import { Stage } from "../draw/stage.js";
import { labScreen } from "../lab/entrances.js";
import { request } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { Room } from "../net/room.js";
import { liveCharts } from "../room/charts.js";
import { extinctionNotices } from "../room/extinction.js";
import { joinCard } from "../room/join-card.js";
import { legend } from "../room/legend.js";
import { narrator } from "../room/narrator.js";
import { notices } from "../room/notices.js";
import { fill, h, onChange } from "../ui/dom.js";
import { arrival, showMain } from "../ui/notice-page.js";
import { dot, note } from "../ui/widgets.js";
import { count } from "../ui/words.js";
import { gameBoard } from "./game-board.js";
import { listenForScreenKeys, loadScreenPreferences, stayAwake } from "./screen.js";
import { spotlightCard } from "./spotlight-card.js";

/** @import { ServerInfo } from "../net/types.js" */

/** A caption stays at least long enough to be read, however busy the class is, and then until it is old news. */
const CAPTION_MS = { least: 1500, most: 8000 };
const MOST_CHARTS = 3;

/** @param {Room} room */
function caption(room) {
  const element = h("p", { class: "caption", role: "status" });
  let shownAt = -Infinity;
  const showLatest = onChange(
    () => room.activity[room.activity.length - 1],
    (event) => {
      shownAt = event ? performance.now() : -Infinity;
      fill(element, event && [event.color && dot(event.color), h("strong", {}, event.who), ` ${event.what}`]);
    },
  );
  setInterval(() => {
    if (performance.now() - shownAt > CAPTION_MS.least) showLatest();
    if (performance.now() - shownAt > CAPTION_MS.most) fill(element);
  }, 100);
  return element;
}

/**
 * @param {Room} room
 * @param {number} wanted the index of the address to show
 */
function invitation(room, wanted) {
  const card = h("div");
  const heads = h("p", { class: "head-count" });
  /** @type {ServerInfo["addresses"] | null} */
  let addresses = null;
  const showCard = onChange(
    () => [addresses, room.status.code],
    () => {
      const closed = note("Only this computer can open the room. The host can let phones join, under Invite.");
      fill(
        card,
        addresses && (addresses.length > 0 ? joinCard(room, addresses, addresses[wanted] ? wanted : 0) : closed),
      );
    },
  );
  const showHeads = onChange(
    () => ({ present: room.status.present, closed: room.status.policy.closed }),
    ({ present, closed }) =>
      fill(
        heads,
        h("strong", {}, count(present)),
        present === 1 ? " person here" : " people here",
        closed && " · closed",
      ),
  );
  const element = h("div", { class: "invitation" }, card, heads);
  // The host may start sharing, or move to another network, while the page stays open.
  whileShown(element, 3000, async () => {
    ({ addresses } = await request("GET", "server"));
    showCard();
  });
  room.on("status", () => [showCard(), showHeads()]);
  showHeads();
  return element;
}

/**
 * @param {string} name
 * @param {URLSearchParams} query
 */
export async function showProjector(name, query) {
  loadScreenPreferences("projector", query);
  const room = new Room(name, { view: { activity: true } });
  await arrival(room);
  const stage = new Stage(room);
  new ResizeObserver(() => {
    stage.textScale = Math.max(1, stage.clientHeight / 640);
    stage.leastLength = Math.max(LEAST_LENGTH.flock, stage.clientHeight / 64);
    stage.camera.version++;
  }).observe(stage);

  const title = h("h1");
  const showTitle = () => fill(title, name === "main" ? room.status.scenario_name : name);
  room.on("status", showTitle);
  showTitle();
  const chosen =
    query
      .get("chart")
      ?.split(",")
      .filter((name) => name !== "off") ?? [];
  const most = () => clamp(chosen.length || (room.status.scenario.charts?.length ?? 1), 1, MOST_CHARTS);
  const chart = liveCharts([room], { most, first: chosen }).element;
  chart.hidden = query.get("chart") === "off";
  stayAwake();

  const main = h("main", { class: "projector" });
  const spotlight = spotlightCard(stage, (isShown) => main.classList.toggle("spotlit", isShown));
  const joining = invitation(room, Number(query.get("address")));
  const game = gameBoard(stage);
  const side = h("div", { class: "side" }, title, joining, spotlight, game.side, chart, legend(stage));
  const makeRoom = () => {
    main.classList.toggle("playing", !game.side.hidden);
    main.classList.toggle("charted", !game.side.hidden || (most() > 1 && !chart.hidden));
  };
  room.on("status", makeRoom);
  makeRoom();
  listenForScreenKeys({ c: () => [chart.toggleAttribute("hidden"), makeRoom()] });
  const overlays = [
    h("div", { class: "overlay top" }, notices(room), game.top, extinctionNotices(room)),
    h("div", { class: "overlay middle" }, game.middle),
    h("div", { class: "overlay bottom" }, caption(room)),
  ];
  fill(main, stage, overlays, labScreen(room), side, narrator(room));
  // The side takes what width a narrow world leaves.
  stage.signals.on("looks", () =>
    main.style.setProperty("--aspect", `${stage.camera.world.width / stage.camera.world.height}`),
  );
  showMain(`Projector: ${name}`, main);
}
