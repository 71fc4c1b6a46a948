// The scenario's groups of species as the host edits them.

import { Fields } from "../room/fields.js";
import { flockOf } from "../room/scenario.js";
import { fill, h, onChange } from "../ui/dom.js";
import { FaultLine } from "../ui/fault-line.js";
import { fold, form, iconButton, labeled, note, submitButton } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { Schema } from "../room/scenario.js" */

/**
 * @param {Room} room
 * @param {Schema} schema
 */
export function groupsForm(room, schema) {
  const name = h("input", { type: "text", required: true, autocapitalize: "off" });
  const fault = new FaultLine();
  const names = () => Object.keys(room.status.scenario.groups ?? {});
  /** @type {(group: string, members: string[] | null) => Promise<boolean>} */
  const set = (group, members) =>
    fault.attempt(room.command({ type: "patch", patch: { groups: { [group]: members } } }));
  const add = async () => {
    const wanted = name.value.trim();
    if (names().includes(wanted)) return fault.show(`There is already a group called ${wanted}.`);
    if (await set(wanted, [flockOf(room.status.scenario)])) name.value = "";
  };

  const list = h("ul", { class: "list" });
  let fields = new Fields(room, schema);
  const layOut = onChange(
    () => [names(), Object.keys(room.status.scenario.species)],
    ([groups]) => {
      fields = new Fields(room, schema);
      /** @param {string} group */
      const item = (group) =>
        h(
          "li",
          {},
          h("div", { class: "grow" }, fields.field(`groups.${group}`, { label: group })),
          iconButton("erase", `Remove the group ${group}`, () => set(group, null)),
        );
      fill(list, groups.map(item));
    },
  );
  const element = fold(
    "Groups",
    "groups",
    note("A group’s name stands for all its species, wherever a behavior, a condition or a hunter names one."),
    list,
    form(add, labeled("Group name", name), submitButton("plus", "Add group")),
    fault.element,
  );
  const update = () => {
    layOut();
    fields.update();
  };
  return { element, update };
}
