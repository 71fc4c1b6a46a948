// The host's changes to a scenario that are more than one value.

import { t } from "../ui/text.js";
import { toast } from "../ui/toast.js";
import { named } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Edit, EditApplied, Scenario } from "../net/types.js" */

/** @typedef {NonNullable<Scenario["sliders"]>[number]} Slider */

/** @type {(room: Room, edit: Edit) => Promise<EditApplied>} */
export const build = (room, edit) => room.request("POST", "edits", edit);

/**
 * Merges `changes` into the table at a path. A key of those is one name, whatever was typed for it.
 * @type {(room: Room, path: string, changes: object) => Promise<unknown>}
 */
export const patchAt = (room, path, changes) =>
  room.command({
    type: "patch",
    patch: path.split(".").reduceRight((inner, key) => ({ [key]: inner }), { ...changes }),
  });

/**
 * Removes a part with all that uses it, and says so.
 * @type {(room: Room, path: string) => Promise<EditApplied>}
 */
export async function removePart(room, path) {
  const reply = await build(room, { type: "remove", path });
  if (reply.removed.some((other) => other !== path))
    toast(
      t("Removed {name}, and all that used it. Undo brings it back.", { name: named(path.split(".").pop() ?? "") }),
    );
  return reply;
}

/** @type {(room: Room, change: (sliders: Slider[]) => Slider[]) => Promise<unknown>} */
export const editSliders = (room, change) =>
  room.edit(({ sliders }) => ({ type: "set", path: "sliders", value: change(sliders) }));
