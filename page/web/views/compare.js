// Other rooms on show: two side by side and in step, with their charts laid over each other, or one run of an experiment.

import { Room } from "../net/room.js";
import { historiesOf, liveCharts } from "../room/charts.js";
import { legend } from "../room/legend.js";
import { narrator } from "../room/narrator.js";
import { notices } from "../room/notices.js";
import { pictureOf } from "../room/picture.js";
import { loadSchema, valueAt } from "../room/scenario.js";
import { arrival, showMain } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";
import { served, t } from "../ui/text.js";
import { component, h } from "../ui/view.js";
import { group, loading, pill } from "../ui/widgets.js";
import { exact, listed } from "../ui/words.js";
import { topBar } from "./top-bar.js";

/** @import { Stage } from "../draw/stage.js" */
/** @import { Children, Life, View } from "../ui/view.js" */

/** Two clocks never start in the same instant. The picture of the room ahead is held back by up to this many ticks. */
const MOST_HELD_BACK = 60;

/**
 * Makes the stage that is ahead show the other's moment.
 * @param {Stage[]} stages
 */
function linkClocks(stages) {
  for (const [side, stage] of stages.entries()) {
    const { playback } = stage;
    const other = stages[1 - side];
    playback.memory = MOST_HELD_BACK;
    stage.signals.on("advanced", () => {
      const lead = stage.room.world.tick - other.room.world.tick;
      const [oldest] = playback.snapshots;
      const follows = stage.room.rate > 0 && (lead > 0 || (lead === 0 && side === 1));
      if (follows && oldest && other.playback.shown >= oldest.tick - oldest.span) playback.shown = other.playback.shown;
    });
  }
}

const gapNote = component((/** @type {Life} */ life, /** @type {{ rooms: Room[] }} */ { rooms }) => {
  life.every(200);
  return () => {
    const ticks = rooms.map(({ world }) => world.tick);
    const count = Math.abs(ticks[0] - ticks[1]);
    const isApart = count > (rooms.every(({ rate }) => rate > 0) ? MOST_HELD_BACK : 0);
    return h(
      "p",
      { class: "note gap" },
      isApart ? t("{count} ticks apart", { count }) : t("In step at tick {tick}", { tick: Math.min(...ticks) }),
    );
  };
});

/** @type {(stage: Stage, ...labels: Children[]) => View} */
const framed = (stage, ...labels) =>
  h(
    "div",
    { class: "half" },
    stage,
    h("div", { class: "overlay top" }, labels, notices({ room: stage.room })),
    narrator({ room: stage.room }),
  );

/**
 * The sliders that stand otherwise in one room than in the other.
 * @type {(room: Room, other: Room) => View[]}
 */
const differences = ({ status: { scenario } }, other) =>
  scenario.sliders.map(({ label, path }) => {
    const value = valueAt(scenario, path);
    return (
      typeof value === "number" &&
      value !== valueAt(other.status.scenario, path) &&
      pill(`${served(label)}: ${exact(value)}`, "difference")
    );
  });

export const comparison = component(
  (
    /** @type {Life} */ life,
    /** @type {{ rooms: Room[], isProjector?: boolean }} */ { rooms, isProjector = false },
  ) => {
    const stages = rooms.map((room) => pictureOf(life, room, isProjector));
    const histories = historiesOf(rooms);
    const [{ isHost }, second] = rooms;
    linkClocks(stages);
    const hostParts = () => Promise.all([import("../host/both-clocks.js"), import("../room/tuning.js"), loadSchema()]);
    const charts = () => import("../room/charts-section.js");
    return () =>
      h(
        "div",
        { class: isHost ? "compare with-sliders" : "compare" },
        h(
          "div",
          { class: "heading buttons" },
          gapNote({ rooms }),
          isHost && loading("clocks", hostParts, ([it]) => it.bothClocks({ rooms })),
        ),
        h(
          "div",
          { class: "halves" },
          stages.map((stage, side) =>
            framed(stage, h("h2", { class: "pill" }, stage.room.name), differences(rooms[side], rooms[1 - side])),
          ),
        ),
        isHost &&
          h(
            "div",
            { class: "beside" },
            group(
              t("Change {name}", { name: second.name }),
              loading("sliders", hostParts, ([, it]) => it.sliders(second)),
            ),
          ),
        h(
          "div",
          { class: "beneath" },
          isProjector
            ? liveCharts({ histories, most: 3 })
            : loading("charts", charts, (it) => it.chartsSection({ rooms })),
        ),
      );
  },
);

/** `parent` is the room that shows it, and `metric` what its experiment measured. */
export const oneRun = component(
  (
    /** @type {Life} */ life,
    /** @type {{ room: Room, parent: Room, metric?: string, isProjector: boolean }} */ {
      room,
      parent,
      metric,
      isProjector,
    },
  ) => {
    const stage = pictureOf(life, room, isProjector);
    const histories = historiesOf([room]);
    const clock = () => import("../room/clock.js");
    return () =>
      h(
        "div",
        { class: "one-run" },
        framed(
          stage,
          h(
            "h2",
            { class: "pill" },
            t("One run of the experiment, with seed {seed}", { seed: String(room.status.seed) }),
          ),
          differences(room, parent),
        ),
        h(
          "div",
          { class: "beside section" },
          room.isHost &&
            h(
              "div",
              { class: "dock" },
              loading("clock", clock, (it) => it.clockControls(room)),
            ),
          liveCharts({ histories, most: 2, first: metric ? [metric.replace(/^rules\..*/, "rules")] : [] }),
          legend({ stage }),
        ),
      );
  },
);

/**
 * A comparison as a page of its own, which changes nothing that the class sees.
 * @param {string[]} names
 * @param {string | null} key
 */
export async function showComparison(names, key) {
  preferences.loadPersonal(key !== null);
  preferences.controlsOnly = false;
  const rooms = names.map((name) => new Room(name, { key }));
  const [bar] = await Promise.all([key ? import("../host/bar.js") : null, ...rooms.map(arrival)]);
  const title = listed(names);
  const buttons = () =>
    key &&
    bar?.hostButtons({ secret: key, room: async () => rooms[0], policy: rooms[0].status.policy, chosen: () => {} });
  showMain(title, () =>
    h(
      "main",
      { class: "room" },
      topBar({ title }, buttons()),
      h("div", { class: "shown comparison" }, comparison({ rooms })),
    ),
  );
}
