// The Tune tab: the scenario's own sliders first, then each species' values.

import { fill, h, onChange, setText } from "../ui/dom.js";
import { fold, group, note } from "../ui/widgets.js";
import { titled } from "../ui/words.js";
import { Fields, layoutOf } from "./fields.js";
import { fetchSchema, speciesByCount } from "./scenario.js";

/** @import { Room } from "../net/room.js" */

/** The values that change a flock most plainly. They are on show, with each behavior's weight; the rest are folded. */
const FIRST = ["count", "max_speed", "sight", "noise"];
/** These have places of their own: further down, or in the host's Life tab. */
const ELSEWHERE = ["behaviors", "traits", "death", "breeding"];

/**
 * @param {Fields} fields
 * @param {string} name
 * @param {number} index
 */
function speciesFold(fields, name, index) {
  const path = `species.${name}`;
  const behaviors = Object.keys(fields.scenario.species[name].behaviors);
  const others = fields.keysOf(path).filter((key) => !FIRST.includes(key) && !ELSEWHERE.includes(key));
  const details = behaviors.map((behavior) => {
    const at = `${path}.behaviors.${behavior}`;
    const keys = fields.keysOf(at).filter((key) => key !== "kind" && key !== "weight");
    const controls = keys.map((key) => fields.field(`${at}.${key}`));
    return controls.some(Boolean) && fold(titled(behavior), at, controls);
  });
  const element = fold(
    name,
    path,
    FIRST.map((key) => fields.field(`${path}.${key}`)),
    behaviors.map((behavior) =>
      fields.field(`${path}.behaviors.${behavior}.weight`, { label: `${titled(behavior)} weight`, context: name }),
    ),
    fold(
      "Body and senses",
      `${path} body`,
      others.map((key) => fields.field(`${path}.${key}`)),
    ),
    details,
  );
  element.classList.add("species");
  element.open = index === 0;
  return element;
}

/** @param {Room} room */
export async function tuningSection(room) {
  const schema = await fetchSchema();
  const barred = h("p", { class: "callout" });
  const controls = h("fieldset", { class: "section", "aria-label": "The scenario’s values" });
  let fields = new Fields(room, schema);

  const rebuild = onChange(
    () => [room.status.scenario_name, layoutOf(room.status.scenario)],
    () => {
      fields = new Fields(room, schema);
      const { sliders, parameters = {} } = room.status.scenario;
      const loose = Object.keys(parameters).filter(
        (name) => !sliders.some(({ path }) => path === `parameters.${name}`),
      );
      const first = [
        ...sliders.map(({ path, label, range }) => fields.field(path, { label, range, context: "" })),
        ...loose.map((name) => fields.field(`parameters.${name}`)),
      ];
      const species = speciesByCount(room.status.scenario).map((name, index) => speciesFold(fields, name, index));
      const world =
        room.isHost &&
        fold(
          "The world",
          "world",
          fields.keysOf("world").map((key) => fields.field(`world.${key}`)),
        );
      fill(controls, first.some(Boolean) && group("Try these", first), h("div", {}, species, world));
    },
  );
  const description = note();
  const update = () => {
    rebuild();
    fields.update();
    setText(description, room.status.description);
    setText(barred, room.barred("set") ?? "");
    controls.disabled = room.barred("set") !== null;
  };
  room.on("status", update);
  update();
  return h("div", { class: "section" }, description, barred, controls);
}
