// The big screen: the world, how to join, the head count and who just did what. It has no controls and no key.

import { LEAST_LENGTH } from "../draw/palette.js";
import { Stage } from "../draw/stage.js";
import { request } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { Room } from "../net/room.js";
import { liveCharts } from "../room/charts.js";
import { Follower } from "../room/follower.js";
import { goneText, ruleList } from "../room/inspector.js";
import { joinCard } from "../room/join-card.js";
import { legend } from "../room/legend.js";
import { narrator } from "../room/narrator.js";
import { notices } from "../room/notices.js";
import { fill, h, onChange } from "../ui/dom.js";
import { arrival, showMain } from "../ui/notice-page.js";
import { dot, note } from "../ui/widgets.js";
import { count } from "../ui/words.js";
import { listenForScreenKeys, loadScreenPreferences } from "./wall.js";

/** @import { ServerInfo } from "../net/types.js" */

/** A caption stays at least long enough to be read, however busy the class is, and then until it is old news. */
const CAPTION_MS = { least: 1500, most: 8000 };

/** @param {Room} room */
function caption(room) {
  const element = h("p", { class: "caption", role: "status" });
  let shownAt = -Infinity;
  const showLatest = onChange(
    () => room.activity.at(-1),
    (deed) => {
      shownAt = deed ? performance.now() : -Infinity;
      fill(element, deed && [deed.color && dot(deed.color), h("strong", {}, deed.who), ` ${deed.what}`]);
    },
  );
  setInterval(() => {
    if (performance.now() - shownAt > CAPTION_MS.least) showLatest();
    if (performance.now() - shownAt > CAPTION_MS.most) fill(element);
  }, 100);
  return element;
}

/**
 * A condition may name a parameter, and then cannot be worked out without it.
 * @param {Room} room
 */
const parameterValues = (room) =>
  Object.entries(room.status.scenario.parameters ?? {}).map(([name, value]) => `${name} = ${value}`);

/**
 * The spotlit boid. Lit in a paused world it is a question, and the next step shows the answer.
 * @param {Stage} stage
 */
function spotlightCard(stage) {
  const { room } = stage;
  const follower = new Follower(stage);
  const element = h("div", { class: "spotlight-card" });
  /** The tick at which the question was put. @type {number | null} */
  let askedAt = null;

  const followSpotlight = onChange(
    () => room.status.spotlight ?? null,
    (id) => {
      askedAt = room.status.paused ? room.world.tick : null;
      follower.follow(id);
    },
  );
  follower.on("change", () => {
    const { id, boid, isGone } = follower;
    const isQuestion = boid?.tick === askedAt;
    const isAnswer = askedAt !== null && boid?.tick === askedAt + 1;
    follower.showsForces = !isQuestion;
    if (id === null || !boid) return fill(element, id !== null && isGone && h("h2", {}, goneText(id)));
    const rule = (isAnswer ? boid.last_rule : boid.rule) ?? "no rule";
    const title = isQuestion
      ? `Which rule will boid ${id} follow?`
      : `Boid ${id} ${isAnswer ? "followed" : "follows"} ${rule}`;
    const hasMovedOn = isAnswer && boid.rule !== boid.last_rule;
    fill(
      element,
      h("h2", {}, title),
      hasMovedOn && note("That step changed what it senses. Now:"),
      ruleList(boid, !isQuestion),
      isQuestion && parameterValues(room).map((text) => h("p", {}, text)),
    );
  });
  // Waiting for a frame makes sure that the world's tick is known.
  room.on("frame", followSpotlight);
  room.on("status", () => room.world.legend && followSpotlight());
  if (room.world.legend) followSpotlight();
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
      const closed = note("Only this computer can open the room. To let phones join, start flockd with --share.");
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
  // The laptop may move to another network while the page stays open.
  whileShown(element, 10_000, async () => {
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
  const chart = liveCharts([room], { most: 1 }).element;
  chart.hidden = query.get("chart") === "off";
  listenForScreenKeys({ c: () => chart.toggleAttribute("hidden") });

  const side = h(
    "div",
    { class: "side" },
    title,
    invitation(room, Number(query.get("address"))),
    spotlightCard(stage),
    chart,
    legend(stage),
  );
  const overlays = [
    h("div", { class: "overlay top" }, notices(room)),
    h("div", { class: "overlay bottom" }, caption(room)),
  ];
  const main = h("main", { class: "projector" }, stage, overlays, side, narrator(room));
  // The side takes what width a narrow world leaves.
  stage.signals.on("looks", () =>
    main.style.setProperty("--aspect", `${stage.camera.world.width / stage.camera.world.height}`),
  );
  showMain(`Projector: ${name}`, main);
}
