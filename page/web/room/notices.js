// What a viewer should know about the picture: that it is stale, paused, slowed, or only a sample.

import { backend } from "../net/backend.js";
import { whenChanged } from "../net/emitter.js";
import { preferences } from "../ui/preferences.js";
import { plain } from "../ui/refusals.js";
import { t } from "../ui/text.js";
import { component, h } from "../ui/view.js";
import { pill } from "../ui/widgets.js";
import { rounded } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Life } from "../ui/view.js" */

/** @param {Room} room */
const thinningOf = ({ world }) => Math.max(0, ...[...world.chains.values()].map(({ thinning }) => thinning));

/** @param {Room} room */
function noticesOf(room) {
  const { paused, speed, slowed, notice, notice_reason, scenario } = room.status;
  if (room.link === "gone") return pill(t("This room has been removed."), "trouble");
  const [usual, times] = [scenario.speed ?? 1, rounded(speed)];
  const troubles = [
    room.link === "stale" && t("The connection is slow. This picture is out of date."),
    room.link === "lost" && !backend.isLocal && t("Connection lost. Reconnecting…"),
    notice && plain(notice_reason, notice),
  ];
  const facts = [
    paused && t("Paused"),
    !paused && speed < usual && t("Slow motion, {times}×", { times }),
    !paused && speed > usual && t("Fast forward, {times}×", { times }),
    !paused &&
      slowed != null &&
      t("This world is slow to compute: {count} ticks a second", { count: Math.round(slowed) }),
    thinningOf(room) > 0 &&
      t("A sample: 1 boid in {number}. Zoom in to see them all", { number: 2 ** thinningOf(room) }),
    preferences.controlsOnly && t("Controls only: watch the boids on the big screen"),
    preferences.stills && !paused && t("Still pictures. Change this under Settings"),
  ];
  return [troubles.map((text) => text && pill(text, "trouble")), facts.map((text) => text && pill(text))];
}

export const notices = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  life.on(
    room,
    "frame",
    whenChanged(() => [thinningOf(room)], life.redraw),
  );
  return () => h("div", { class: "notices", role: "status" }, noticesOf(room));
});
