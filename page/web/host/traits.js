// A species' traits as the host edits them.

import { patchAt, removePart } from "../room/edits.js";
import { field } from "../room/fields.js";
import { BODY_TRAITS, spanOf } from "../room/scenario.js";
import { FaultLine } from "../ui/fault-line.js";
import { t } from "../ui/text.js";
import { component, h } from "../ui/view.js";
import { iconButton, labeled, nameForm, note, row } from "../ui/widgets.js";
import { named, titled } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Trait } from "../net/types.js" */
/** @import { Children, Life } from "../ui/view.js" */

/** Its start and range are sent together, since a new range may need a new start. */
const traitCard = component(
  (
    /** @type {Life} */ life,
    /** @type {{ room: Room, species: string, name: string, trait: Trait }} */ { room, species, name },
  ) => {
    const path = `species.${species}.traits.${name}`;
    const fault = new FaultLine({ keepsText: true });
    const onchange = async () => {
      const boxes = /** @type {NodeListOf<HTMLInputElement>} */ (life.element.querySelectorAll(".ends input"));
      const [from, to, ...range] = [...boxes].map((box) => box.valueAsNumber);
      if ([from, to, ...range].some(Number.isNaN)) fault.show(t("Give a number in each of the four boxes."));
      else await fault.attempt(patchAt(room, path, { start: from === to ? from : [from, to], range }));
    };
    const labels = [t("Starts from"), t("Starts up to"), t("Lowest"), t("Highest")];
    return ({ trait }) => {
      const [low, high] = spanOf(trait);
      const ends = [...(Array.isArray(trait.start) ? trait.start : [trait.start, trait.start]), low, high];
      const boxes = labels.map((label, at) =>
        labeled(
          label,
          h("input", {
            type: "number",
            step: "any",
            value: ends[at],
            "aria-label": `${label}, ${named(name)}`,
            "aria-describedby": fault.id,
            onchange,
          }),
        ),
      );
      return h(
        "li",
        { class: "rule-card" },
        h(
          "div",
          { class: "heading" },
          h("strong", { class: "grow" }, titled(name)),
          iconButton("erase", t("Remove the trait {name}", { name: named(name) }), () =>
            fault.attempt(removePart(room, path)),
          ),
        ),
        h("div", { class: "group ends" }, row(boxes.slice(0, 2)), row(boxes.slice(2)), fault.view()),
        field(room, `${path}.mutation`, { context: named(name), range: [0, (high - low) / 2 || 1] }),
        field(room, `${path}.description`),
      );
    };
  },
);

/** @type {(room: Room, species: string) => Children} */
export function traits(room, species) {
  const values = room.status.scenario.species[species];
  const all = values.traits ?? {};
  const add = (/** @type {string} */ name) => {
    const key = BODY_TRAITS.find((key) => key === name);
    const usual = (key && values[key]) || 0;
    const trait = usual
      ? { start: usual, range: [usual / 2, 2 * usual], mutation: usual / 20 }
      : { start: [0, 1], range: [0, 1], mutation: 0.05 };
    return patchAt(room, `species.${species}.traits`, { [name]: trait });
  };
  return [
    note(t("Each boid has its own value of a trait. A child gets its parent’s, changed by up to the mutation.")),
    h(
      "ul",
      { class: "rule-cards" },
      Object.entries(all).map(([name, trait]) => traitCard({ key: name, room, species, name, trait })),
    ),
    nameForm({ label: t("Trait name"), action: t("Add trait"), taken: Object.keys(all), add }),
    note(
      t("{names} change the boid itself. Any other name is for expressions, such as a behavior’s scale.", {
        names: BODY_TRAITS.join(", "),
      }),
    ),
  ];
}
