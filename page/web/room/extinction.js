// Says that a species has died out, and lets the host bring it back.

import { fill, h, onChange } from "../ui/dom.js";
import { attempt } from "../ui/toast.js";
import { button } from "../ui/widgets.js";
import { membersOf } from "./scenario.js";

/** @import { Room } from "../net/room.js" */
/** @import { Scenario, Species } from "../net/types.js" */

/** @param {Species} species */
const founders = ({ count, boids = [] }) => count || boids.length;

/** @type {(scenario: Scenario, name: string) => boolean} */
function canDieOut(scenario, name) {
  const species = scenario.species[name];
  const isHunted = Object.values(scenario.species).some(
    ({ catching }) => catching && !catching.respawn && membersOf(scenario, catching.target).includes(name),
  );
  return Boolean(species) && founders(species) > 0 && (Boolean(species.death) || isHunted);
}

/** @param {Room} room */
function extinctIn({ world, status }) {
  const empty = [...world.chains.values()].filter(({ isWhole, count }) => isWhole && count === 0);
  const names = empty.map(({ species }) => world.legend?.species[species].name ?? "");
  return names.filter((name) => canDieOut(status.scenario, name));
}

/** @param {Room} room */
export function extinctionNotices(room) {
  const element = h("div", { class: "notices", role: "status" });
  /** @param {string} name */
  const bringBack = (name) =>
    attempt(
      room.send({ type: "set", path: `species.${name}.count`, value: founders(room.status.scenario.species[name]) }),
    );
  /** @param {string} name */
  const notice = (name) => {
    // A count that follows a formula cannot be set, and refills its species by itself when it changes.
    if (room.status.scenario.formulas?.[`species.${name}.count`])
      return h("p", { class: "pill" }, `No ${name} are left.`);
    return [
      h("p", { class: "pill" }, `No ${name} are left: they have died out.`),
      room.isHost && button(`Bring ${name} back`, () => bringBack(name), { icon: "plus", class: "button floating" }),
    ];
  };
  const update = onChange(
    () => extinctIn(room),
    (names) => fill(element, names.flatMap(notice)),
  );
  room.on("frame", update);
  update();
  return element;
}
