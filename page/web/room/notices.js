// What a viewer should know about the picture: that it is stale, paused, slowed, or only a sample.

import { fill, h, onChange } from "../ui/dom.js";
import { preferences } from "../ui/preferences.js";
import { plain } from "../ui/refusals.js";
import { count, rounded } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */

const LINK_TROUBLE = {
  live: null,
  stale: "The connection is slow. This picture is out of date.",
  lost: "Connection lost. Reconnecting…",
  gone: "This room has been removed.",
};

/** @param {Room} room */
function noticesOf(room) {
  const { paused, speed, slowed, notice, scenario } = room.status;
  const usual = scenario.speed ?? 1;
  let thinning = 0;
  for (const chain of room.world.chains.values()) thinning = Math.max(thinning, chain.thinning);
  if (room.link === "gone") return { troubles: [LINK_TROUBLE.gone], facts: [] };
  const troubles = [LINK_TROUBLE[room.link], notice && plain(notice)];
  const facts = [
    paused && "Paused",
    !paused && speed !== usual && `${speed < usual ? "Slow motion" : "Fast forward"}, ${rounded(speed)}×`,
    !paused && slowed != null && `This world is slow to compute: ${count(slowed)} ticks a second`,
    thinning > 0 && `A sample: 1 boid in ${count(2 ** thinning)}. Zoom in to see them all`,
    preferences.controlsOnly && "Controls only: watch the boids on the big screen",
    preferences.stills && !paused && "Still pictures. Change this under View",
  ];
  return { troubles, facts };
}

/** @param {Room} room */
export function notices(room) {
  const element = h("div", { class: "notices", role: "status" });
  const update = onChange(
    () => noticesOf(room),
    ({ troubles, facts }) =>
      fill(
        element,
        troubles.map((text) => text && h("p", { class: "pill trouble" }, text)),
        facts.map((text) => text && h("p", { class: "pill" }, text)),
      ),
  );
  for (const signal of /** @type {const} */ (["status", "link", "frame"])) room.on(signal, update);
  preferences.on("change", update);
  update();
  return element;
}
