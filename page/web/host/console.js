// What the host's page of a room has beyond a student's.

import { backend } from "../net/backend.js";
import { clockControls, pauseOrResume, step } from "../room/clock.js";
import { loadSchema } from "../room/scenario.js";
import { showToClass } from "../room/showing.js";
import { icon } from "../ui/icons.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { button, loading, section } from "../ui/widgets.js";
import { hostButtons } from "./bar.js";
import { listenForPictures } from "./pictures.js";
import { placeTools } from "./place-tools.js";
import { Undo } from "./undo.js";

/** @import { Room } from "../net/room.js" */
/** @import { Scores } from "../play/scores.js" */
/** @import { Tab, Tabs } from "../room/tabs.js" */
/** @import { Tools } from "../room/tools.js" */

/** @type {<Module>(module: Promise<Module>) => Promise<Module>} */
const withSchema = async (module) => (await Promise.all([module, loadSchema()]))[0];

/**
 * Says what the class sees in place of the world, and leads back.
 * @param {Room} room
 * @param {"run" | "comparison" | "rules" | "figure" | null} kind
 */
function banner(room, kind) {
  if (!kind) return null;
  const words = {
    run: t("The class sees one run."),
    comparison: t("The class sees the comparison."),
    rules: t("The class sees a player’s rules."),
    figure: t("The class sees the experiment."),
  };
  const alone = kind === "run" ? t("One run of the experiment.") : t("Two worlds side by side.");
  const figure = kind === "run" ? room.status.policy.shown_experiment : null;
  const back = () => attempt(showToClass(room, figure == null ? {} : { shown_experiment: figure }));
  const label = figure == null ? t("Back to the world") : t("Back to the figure");
  return h(
    "div",
    { class: "banner" },
    icon("screen"),
    h(
      "p",
      { role: "status" },
      backend.isLocal ? backend.questions.get(room.status.scenario_name) || alone : words[kind],
    ),
    button(label, back, { icon: "back" }),
  );
}

/**
 * @param {Tools} tools
 * @param {Tabs} tabs
 * @param {Scores} scores
 */
export function hostConsole(tools, tabs, scores) {
  const { room } = tools;
  const undo = new Undo(room);
  const forPlacing = placeTools(tools);
  tools.offerInstead = () => (tabs.current?.id === "build" ? forPlacing : null);
  listenForPictures(room);
  const editing = { isText: false };
  const history = () => import("./history.js");

  /** @type {Tab[]} */
  const offered = [
    {
      id: "watch",
      label: t("Watch"),
      icon: "eye",
      load: () => withSchema(import("./watch.js")).then((it) => () => it.watchSection(room)),
    },
    {
      id: "build",
      label: t("Build"),
      icon: "pencil",
      get isRoomy() {
        return editing.isText;
      },
      load: () => withSchema(import("./build.js")).then((it) => () => it.buildSection({ room, editing })),
    },
    {
      id: "teach",
      label: t("Teach"),
      icon: "people",
      load: () => import("./teach.js").then((it) => () => it.teachSection(scores)),
    },
    {
      id: "game",
      label: t("Game"),
      icon: "flag",
      load: () => import("./game.js").then((it) => () => section(it.gameGroups(scores))),
    },
    {
      id: "rewind",
      label: t("Rewind"),
      icon: "history",
      load: () => history().then((it) => () => it.historySection(room)),
    },
  ];
  /** With no class there is no Teach, and a game's rounds get a tab of their own. @param {Tab} tab */
  const isOffered = ({ id }) => {
    if (id === "teach") return !backend.isLocal;
    return id !== "game" || (backend.isLocal && Boolean(room.status.scenario.play));
  };
  // A screen with room beside the world begins with a tab open, and a world with nothing in it with Build.
  const openFirst = (/** @type {boolean} */ isEmpty) => tabs.open(isEmpty ? "build" : innerWidth > 1200 ? "watch" : "");
  const chosen = (/** @type {boolean} */ isNew) => (isNew || tabs.current?.isWide) && openFirst(isNew);
  const { scenario, policy } = room.status;
  if (!(policy.shown_room ?? policy.compared_room)) openFirst(Object.keys(scenario.species).length === 0);
  if (policy.shown_experiment != null && !policy.shown_room) tabs.open("lab");
  return {
    tabs: () => offered.filter(isOffered),
    buttons: () => hostButtons({ secret: room.key ?? "", room: async () => room, policy: room.status.policy, chosen }),
    clock: () => clockControls(room),
    banner: (/** @type {Parameters<typeof banner>[1]} */ kind) => banner(room, kind),
    undo,
    timeline: () =>
      tabs.current?.id === "rewind" &&
      h(
        "div",
        { class: "timeline-slot" },
        loading("timeline", history, (it) => it.timelineOf(room)),
      ),
    shortcuts: { " ": () => pauseOrResume(room), ".": () => step(room) },
  };
}
