// What tells a player which boids are theirs, and where they are heading.

import { line } from "../draw/anatomy.js";
import { ownerColor } from "../draw/palette.js";
import { circle, drawTag, offset } from "../draw/props.js";
import { SIZE, WORDS } from "../draw/snapshot.js";
import { t } from "../ui/text.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Sheet } from "../draw/types.js" */
/** @import { Pilot } from "./pilot.js" */

/** Milliseconds in which a wide ring closes in on a new boid. */
const ARRIVAL_MS = 900;
/** Milliseconds for which a catch or a miss is called out. */
const CHEER_MS = 1200;
/** A larger lineage needs no rings to be found. */
const MOST_RINGS = 500;

/** @type {(sheet: Sheet, from: Point, to: Point, color: string) => void} */
function drawGoal({ pen, colors }, from, to, color) {
  Object.assign(pen, { strokeStyle: color, fillStyle: colors.ink, lineWidth: 2 });
  pen.setLineDash([2, 7]);
  line(pen, from, to);
  pen.setLineDash([]);
  circle(pen, to, 3);
  pen.fill();
  pen.lineWidth = 3;
  circle(pen, to, 11);
  pen.stroke();
}

/** @param {Pilot} pilot */
export function markOwnBoids(pilot) {
  const { player, stage } = pilot;
  const { playback, room } = stage;
  let arrivedAt = -Infinity;
  let wasMarked = false;
  let call = { words: "", at: -Infinity };
  for (const signal of /** @type {const} */ (["took off", "loss"])) {
    player.on(signal, () => {
      arrivedAt = performance.now();
      stage.redrawMarks();
    });
  }
  const callOut = (/** @type {string} */ words) => {
    call = { words, at: performance.now() };
    stage.redrawMarks();
  };
  player.on("catch", () => callOut(t("Got one!")));
  player.on("miss", () => callOut(t("Missed!")));
  const ownIn = () => (room.participant && playback.current?.owned.get(room.participant.id)) || [];
  stage.signals.on("painted", () => (wasMarked || ownIn().length > 0) && stage.redrawMarks());

  stage.marks.add((sheet) => {
    const { pen, camera, colors, calm } = sheet;
    const { current } = playback;
    const own = ownIn();
    wasMarked = own.length > 0;
    if (!current || !room.participant || !wasMarked) return;
    const color = ownerColor(room.participant.id);
    const centerOf = (/** @type {number} */ index) => camera.toScreen(playback.place(current, index));
    const radiusOf = (/** @type {number} */ index) =>
      Math.max(0.75 * current.floats[index * WORDS + SIZE] * camera.scale + 2, player.flies ? 16 : 6);
    const isLead = (/** @type {number} */ index) =>
      player.flies ? current.ids[index] === player.lead : camera.shows(playback.place(current, index));
    const lead = own.find(isLead) ?? own[0];
    if (pilot.aim && pilot.isFlying) drawGoal(sheet, centerOf(lead), camera.toScreen(pilot.aim), color);

    Object.assign(pen, { strokeStyle: colors.ink, lineWidth: player.flies ? 2.5 : 1.25 });
    for (const index of own.length <= MOST_RINGS ? own : []) {
      circle(pen, centerOf(index), radiusOf(index));
      pen.stroke();
    }
    const { from, until } = player.rest;
    const resting = player.flies ? Math.min((until - playback.shown) / (until - from), 1) : 0;
    if (resting > 0) {
      // The arc runs down as the rest does.
      const { x, y } = centerOf(lead);
      Object.assign(pen, { strokeStyle: colors.spotlight, lineWidth: 5 });
      pen.beginPath();
      pen.arc(x, y, radiusOf(lead) + 2, -Math.PI / 2, (2 * resting - 0.5) * Math.PI);
      pen.stroke();
    }
    const cheers = performance.now() - call.at < CHEER_MS;
    const words = cheers ? call.words : resting > 0 ? t("Resting…") : player.flies ? t("You") : t("Yours");
    const textScale = cheers ? 1.6 : 1;
    drawTag({ ...sheet, textScale }, offset(centerOf(lead), 0, -radiusOf(lead) - 15 * textScale), words, color);

    const left = 1 - (performance.now() - arrivedAt) / ARRIVAL_MS;
    if (left <= 0 || calm) return cheers;
    Object.assign(pen, { strokeStyle: color, lineWidth: 2 + 6 * left });
    circle(pen, centerOf(lead), radiusOf(lead) + 220 * left ** 2);
    pen.stroke();
    return true;
  });
}
