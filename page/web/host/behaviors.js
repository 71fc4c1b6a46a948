// A species' behaviors as the host edits them.

import { removePart } from "../room/edits.js";
import { field, fieldsOf } from "../room/fields.js";
import { behaviorKinds, targetsIn, valueAt } from "../room/scenario.js";
import { vocabulary } from "../room/vocabulary.js";
import { FaultLine } from "../ui/fault-line.js";
import { served, t } from "../ui/text.js";
import { component, h } from "../ui/view.js";
import { button, fold, form, labeled, note, row, select, submitButton } from "../ui/widgets.js";
import { freeName, named, namedChoices, titled } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */

export const behaviors = component((_, /** @type {{ room: Room, species: string }} */ { room, species }) => {
  const variants = new Map(behaviorKinds().map((variant) => [variant.properties?.kind.const ?? "", variant]));
  const state = { kind: [...variants.keys()][0], target: "" };
  const fault = new FaultLine();
  const pathOf = (/** @type {string} */ name) => `species.${species}.behaviors.${name}`;
  /** @type {(key: keyof typeof state, names: string[], value: string) => ReturnType<typeof select>} */
  const choice = (key, names, value) =>
    select(namedChoices(names), value, (chosen) => Object.assign(state, { [key]: chosen }));

  const item = (/** @type {string} */ name) =>
    h(
      "div",
      { key: name, class: "behavior" },
      field(room, `${pathOf(name)}.weight`, {
        label: t("{name} weight", { name: titled(name) }),
        context: named(species),
      }),
      valueAt(room.status.scenario, `${pathOf(name)}.formula`) && field(room, `${pathOf(name)}.formula`),
      fold(t("More about {name}", { name: named(name) }), () => [
        fieldsOf(room, pathOf(name), ["kind", "weight", "formula"]),
        row(
          button(
            t("Remove the behavior {name}", { name: named(name) }),
            () => fault.attempt(removePart(room, pathOf(name))),
            { icon: "erase" },
          ),
        ),
      ]),
    );

  return () => {
    const { scenario } = room.status;
    const names = Object.keys(scenario.species[species].behaviors);
    const { kind } = state;
    const variant = variants.get(kind);
    const targets = targetsIn(scenario, true);
    const target = variant?.properties?.target && (targets.includes(state.target) ? state.target : targets[0]);
    const formula = variant?.properties?.formula && `steer(mean(${species}, sight, other.offset))`;
    const add = () => fault.attempt(room.set(pathOf(freeName(kind, names)), { kind, target, formula }));
    return h(
      "div",
      { class: "group" },
      h("div", {}, names.map(item)),
      form(
        add,
        labeled(t("Kind"), choice("kind", [...variants.keys()], kind)),
        target && labeled(t("Target"), choice("target", targets, target)),
        submitButton("plus", t("Add behavior")),
      ),
      note(`${served(variant?.description ?? "")} ${t("Once it is added, check its box in a rule.")}`),
      fault.view(),
      vocabulary(),
    );
  };
});
