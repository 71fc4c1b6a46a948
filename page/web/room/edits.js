// The host's changes to a scenario that are more than one value.

import { served, t } from "../ui/text.js";
import { toast } from "../ui/toast.js";
import { listed, pathInWords } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Edit, EditApplied, Scenario } from "../net/types.js" */

/** @typedef {NonNullable<Scenario["sliders"]>[number]} Slider */

/** @type {(room: Room, edit: Edit) => Promise<EditApplied>} */
export const build = (room, edit) => room.request("POST", "edits", edit);

/** @param {string} path */
const partInWords = (path) =>
  path.startsWith("sliders.")
    ? t("the slider “{label}”", { label: served(path.slice("sliders.".length)) })
    : pathInWords(path);

/**
 * Removes a part with all that uses it, and says what that was.
 * @type {(room: Room, path: string) => Promise<EditApplied>}
 */
export async function removePart(room, path) {
  const reply = await build(room, { type: "remove", path });
  const others = reply.removed.filter((other) => other !== path).map(partInWords);
  if (others.length > 0) toast(t("These went with it: {parts}. Undo brings it all back.", { parts: listed(others) }));
  return reply;
}

/** @type {(room: Room, change: (sliders: Slider[]) => Slider[]) => Promise<unknown>} */
export const editSliders = (room, change) =>
  room.edit(({ sliders }) => ({ type: "set", path: "sliders", value: change(sliders) }));
