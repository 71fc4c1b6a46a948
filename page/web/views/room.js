// A room for someone who takes part: a student's view, which for the host grows into the console.

import { Stage } from "../draw/stage.js";
import { backend } from "../net/backend.js";
import { whenChanged } from "../net/emitter.js";
import { Room } from "../net/room.js";
import { toolHint, toolPicker } from "../room/dock.js";
import { extinctionNotices } from "../room/extinction.js";
import { Follower } from "../room/follower.js";
import { listenForGestures } from "../room/gestures.js";
import { listenForKeys } from "../room/keyboard.js";
import { legend } from "../room/legend.js";
import { withdrawOutdatedMessages } from "../room/messages.js";
import { narrator } from "../room/narrator.js";
import { notices } from "../room/notices.js";
import { loadSchema } from "../room/scenario.js";
import { Tabs } from "../room/tabs.js";
import { Tools } from "../room/tools.js";
import { icon } from "../ui/icons.js";
import { arrival, showMain } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";
import { t } from "../ui/text.js";
import { h, redraw } from "../ui/view.js";
import { button, dot, iconButton, loading, row } from "../ui/widgets.js";
import { titleOf } from "../ui/words.js";
import { Shown } from "./shown.js";
import { question, topBar } from "./top-bar.js";

/** @import { gameControls } from "../play/controls.js" */
/** @import { Player } from "../play/player.js" */
/** @import { FullScreen } from "../room/full-screen.js" */
/** @import { Tab } from "../room/tabs.js" */
/** @import { View } from "../ui/view.js" */

/**
 * Which room this is, who is here, and who you are.
 * @param {Stage} stage
 */
function placeOf(stage) {
  const { name, status, participant: you, isHost } = stage.room;
  const about = !backend.isLocal && [
    h("span", { class: "you" }, you && dot(you.color), you?.name ?? (isHost ? t("Host") : t("Guest"))),
    // The server's count takes a moment to include this page.
    h("span", { class: "viewers" }, icon("eye"), t("{count} viewers", { count: Math.max(status.viewers, 1) })),
  ];
  return { title: name === "main" ? titleOf(status) : `${name} · ${titleOf(status)}`, about, stage };
}

/**
 * The ways back to a followed boid after a pan, and to the boid that the host is pointing at.
 * @param {Follower} follower
 */
function waysToBoids(follower) {
  const { spotlight } = follower.stage.room.status;
  const floating = { class: "button floating" };
  return row(
    follower.isLeftBehind &&
      button(t("Back to boid {id}", { id: follower.id ?? "" }), () => follower.recenter(), {
        icon: "target",
        ...floating,
      }),
    spotlight != null &&
      spotlight !== follower.id &&
      button(t("Follow the spotlight"), () => follower.follow(spotlight), { icon: "spotlight", ...floating }),
  );
}

/**
 * @param {Shown} shown
 * @param {Tab[] | undefined} ofHost
 * @param {(() => Promise<() => View>) | undefined} rules loads where a player writes them
 * @returns {Tab[]}
 */
function tabsOf({ room, hidesWorld }, ofHost, rules) {
  const lab = () => import("../lab/section.js").then((it) => () => it.labSection({ room }));
  const tuning = () =>
    Promise.all([import("../room/tuning.js"), loadSchema()]).then(
      ([it]) =>
        () =>
          it.tuningSection(room),
    );
  const charts = () => import("../room/charts-section.js").then((it) => () => it.chartsSection({ rooms: [room] }));
  const takesRules = room.status.scenario.play?.rules;
  /** @type {Tab[]} */
  const ofGuest = [
    ...(takesRules ? [] : [/** @type {Tab} */ ({ id: "tune", label: t("Tune"), icon: "tune", load: tuning })]),
    { id: "charts", label: t("Charts"), icon: "chart", load: charts },
  ];
  /** @type {Tab[]} */
  const ofPlayer =
    rules && takesRules && room.participant
      ? [{ id: "rules", label: t("Rules"), icon: "pencil", isWide: true, load: rules }]
      : [];
  const tabs = [...ofPlayer, ...(ofHost ?? (hidesWorld ? [] : ofGuest))];
  const mayExperiment = room.isHost || (room.status.policy.experiments && room.participant);
  return mayExperiment ? [...tabs, { id: "lab", label: t("Experiment"), icon: "lab", isWide: true, load: lab }] : tabs;
}

/**
 * @param {string} name
 * @param {{ key: string | null, joins: boolean }} identity
 */
export async function showRoom(name, identity) {
  preferences.loadPersonal(identity.key !== null);
  const room = new Room(name, {
    ...identity,
    view: { activity: Boolean(identity.key), controls_only: preferences.controlsOnly },
  });
  preferences.on("change", () => room.setView({ controls_only: preferences.controlsOnly }));
  const [hostModule] = await Promise.all([room.isHost ? import("../host/console.js") : null, arrival(room)]);

  withdrawOutdatedMessages(room);
  const joinAnyGame = () => backend.isLocal && room.status.scenario.play && room.takeSeat();
  room.on("status", joinAnyGame);
  joinAnyGame();
  const stage = new Stage(room, { framing: "roomy" });
  const { camera } = stage;
  const follower = new Follower(stage);
  const tools = new Tools(stage, follower);
  const hasGame = () => room.isHost || Boolean(room.status.scenario.play || room.status.policy.fly_predators);
  /** Its code is loaded once there is one. @type {ReturnType<typeof gameControls> | undefined} */
  let game;
  const loadGame = async () => {
    const { gameControls } = await import("../play/controls.js");
    game ??= gameControls(tools, () => openTab("rules"));
    redraw();
  };
  if (hasGame()) await loadGame();
  const loadRules = (/** @type {Player} */ player) => async () => {
    const [{ workshop }] = await Promise.all([import("../rules/workshop.js"), loadSchema()]);
    return () => workshop(player, () => openTab(""));
  };
  const shown = new Shown(stage);
  /** @type {Tabs} */
  const tabs = new Tabs(() => tabsOf(shown, host?.tabs(), game && loadRules(game.player)));
  const host = game && hostModule?.hostConsole(tools, tabs, game.scores);

  /** Whether a boid's explanation takes the place of the open tab's panel. */
  let asksWhy = false;
  follower.on("chosen", () => {
    asksWhy = true;
  });
  const openTab = (/** @type {string} */ id) => {
    asksWhy = false;
    tabs.open(id);
  };
  // Whatever the host turns to gets the whole screen. Her lab has the figure, with her buttons.
  shown.on("change", () => {
    const { shown_room, compared_room, shown_experiment, shown_entry } = room.status.policy;
    if ((shown_room ?? compared_room) || shown_entry != null) openTab("");
    else if (shown_experiment != null) openTab(host ? "lab" : "");
    else if (tabs.current?.isWide && host) openTab("");
  });

  // So does a round, for those who play in it.
  const roundUnderWay = () => [room.status.round?.over === false && room.status.round.number];
  room.on(
    "status",
    whenChanged(
      roundUnderWay,
      () => roundUnderWay()[0] && tabs.current?.id === "rules" && game?.player.isIn && openTab(""),
    ),
  );

  /** @type {FullScreen | null} */
  let fullScreen = null;
  const goFullScreen = async () => {
    const { enterFullScreen } = await import("../room/full-screen.js");
    if (!fullScreen || fullScreen.isOver) fullScreen = enterFullScreen(tools);
    redraw();
  };

  stage.tabIndex = 0;
  stage.setAttribute("role", "application");
  stage.setAttribute("aria-label", t("The world. Arrow keys aim, Enter uses the tool, and N follows a boid."));
  listenForGestures(stage, tools);
  listenForKeys(stage, tools, { f: goFullScreen, ...host?.shortcuts });
  stage.signals.on(
    "advanced",
    whenChanged(() => [camera.isZoomedIn, follower.isLeftBehind], redraw),
  );

  const whyPanel = () => {
    const onkeydown = (/** @type {KeyboardEvent} */ { key }) =>
      key === "Escape" && [follower.follow(null), stage.focus()];
    const inspector = loading(
      "why",
      () => import("../room/inspector.js"),
      (it) => it.inspector(follower),
    );
    return h("section", { class: "panel", "aria-label": t("Ask why"), tabindex: 0, onkeydown }, inspector);
  };

  showMain(backend.isLocal ? titleOf(room.status) : name, () => {
    const isAsking = asksWhy && (follower.id ?? follower.goneId) !== null;
    const tab = isAsking ? undefined : tabs.current;
    const bare = fullScreen?.isOver ? null : fullScreen;
    // A panel acts on the room's own world, whatever the class sees.
    const cover = shown.view({ isCovered: tab?.isWide, needsWorld: Boolean(tab) });
    const states = {
      hosted: host,
      "with-panel": isAsking || tab,
      covered: stage.isCovered,
      bare,
      idle: bare?.isIdle,
    };
    return h(
      "main",
      { class: ["room", ...Object.entries(states).flatMap(([name, holds]) => (holds ? name : []))].join(" ") },
      topBar(
        placeOf(stage),
        host?.buttons(),
        camera.isZoomedIn &&
          !stage.isCovered &&
          iconButton("fit", t("Show the whole world"), () => camera.frame("whole")),
        !stage.isCovered && iconButton("expand", t("Full screen"), goFullScreen, { class: "icon-button spare" }),
      ),
      host?.banner(shown.kind) || question(room),
      stage,
      h(
        "div",
        { class: "overlay top" },
        notices({ room }),
        game ? game.top() : hasGame() && loading("game", loadGame, () => null),
        extinctionNotices({ room }),
        waysToBoids(follower),
      ),
      h("div", { class: "overlay middle" }, game?.middle()),
      h("div", { class: "overlay bottom" }, host?.undo.offer(), game?.bottom(), toolHint({ tools }), legend({ stage })),
      bare && iconButton("close", t("Leave full screen"), bare.end, { class: "icon-button floating exit" }),
      cover,
      host?.timeline(),
      h(
        "div",
        { class: "dock" },
        host?.clock(),
        toolPicker({ tools }),
        host && h("div", { class: "undo" }, host.undo.buttons()),
      ),
      tabs.list(tab, openTab),
      tabs.panels(tab),
      isAsking && whyPanel(),
      narrator({ room }),
    );
  });
}
