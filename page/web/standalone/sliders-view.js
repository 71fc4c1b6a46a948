// A world whose author has chosen to show only its sliders and charts.

import { Stage } from "../draw/stage.js";
import { whenChanged } from "../net/emitter.js";
import { Room } from "../net/room.js";
import { chartsSection } from "../room/charts-section.js";
import { clockControls } from "../room/clock.js";
import { listenForGestures } from "../room/gestures.js";
import { legend } from "../room/legend.js";
import { narrator } from "../room/narrator.js";
import { notices } from "../room/notices.js";
import { loadSchema } from "../room/scenario.js";
import { sliders } from "../room/tuning.js";
import { arrival, showMain } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { h, redraw } from "../ui/view.js";
import { button, group, iconButton, section } from "../ui/widgets.js";
import { titleOf } from "../ui/words.js";
import { question, topBar } from "../views/top-bar.js";

/** @type {(name: string, key: string) => Promise<void>} */
export async function showSliders(name, key) {
  preferences.loadPersonal(true);
  const room = new Room(name, { key });
  await Promise.all([arrival(room), loadSchema()]);
  const stage = new Stage(room, { framing: "roomy" });
  const { camera } = stage;
  stage.setAttribute("role", "img");
  stage.setAttribute("aria-label", titleOf(room.status));
  listenForGestures(stage);
  stage.signals.on(
    "advanced",
    whenChanged(() => [camera.isZoomedIn], redraw),
  );
  const reset = () => attempt(room.command({ type: "reset", restore: false }));
  showMain(titleOf(room.status), () =>
    h(
      "main",
      { class: "room hosted" },
      topBar(
        { title: titleOf(room.status) },
        camera.isZoomedIn && iconButton("fit", t("Show the whole world"), () => camera.frame("whole")),
      ),
      question(room),
      stage,
      h("div", { class: "overlay top" }, notices({ room })),
      h("div", { class: "overlay bottom" }, legend({ stage })),
      h(
        "div",
        { class: "dock" },
        clockControls(room),
        h("div", { class: "tools" }, button(t("Start again"), reset, { icon: "reset", class: "tool" })),
      ),
      h(
        "section",
        { class: "panel", "aria-label": t("Controls"), tabindex: 0 },
        section(
          room.status.scenario.sliders.length > 0 && sliders(room),
          group(t("Charts"), chartsSection({ rooms: [room], isBrief: true })),
        ),
      ),
      narrator({ room }),
    ),
  );
}
