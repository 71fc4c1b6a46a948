// Says that a species has died out, and lets the host bring it back.

import { whenChanged } from "../net/emitter.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { button, pill } from "../ui/widgets.js";
import { named } from "../ui/words.js";
import { preyIn } from "./scenario.js";

/** @import { Room } from "../net/room.js" */
/** @import { Scenario, Species } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */

/** @param {Species} species */
const founders = ({ count, boids = [] }) => count || boids.length;

/** @type {(scenario: Scenario, name: string) => boolean} */
function canDieOut(scenario, name) {
  const species = scenario.species[name];
  const isHunted = preyIn(scenario, ({ respawn }) => !respawn).includes(name);
  return Boolean(species) && founders(species) > 0 && (Boolean(species.death) || isHunted);
}

/** @param {Room} room */
function extinctIn({ world, status }) {
  const empty = [...world.chains.values()].filter(({ isWhole, count }) => isWhole && count === 0);
  const names = empty.map(({ species }) => world.legend?.species[species].name ?? "");
  return names.filter((name) => canDieOut(status.scenario, name));
}

export const extinctionNotices = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  life.on(
    room,
    "frame",
    whenChanged(() => [extinctIn(room).join()], life.redraw),
  );
  /** @param {string} species */
  const notice = (species) => {
    const { scenario } = room.status;
    const [path, name] = [`species.${species}.count`, named(species)];
    // A count that follows a formula cannot be set, and refills its species by itself when it changes.
    if (scenario.formulas?.[path]) return pill(t("No {name} are left.", { name }));
    const bringBack = () => attempt(room.set(path, founders(scenario.species[species])));
    return [
      pill(t("No {name} are left: they have died out.", { name })),
      room.isHost && button(t("Bring {name} back", { name }), bringBack, { icon: "plus", class: "button floating" }),
    ];
  };
  return () => h("div", { class: "notices", role: "status" }, extinctIn(room).map(notice));
});
