// The scenario's own sliders.

import { served, t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { note, section } from "../ui/widgets.js";
import { field } from "./fields.js";
import { barred } from "./rights.js";
import { schemaAt } from "./scenario.js";

/** @import { Room } from "../net/room.js" */

/** @param {Room} room */
export function sliders(room) {
  const { scenario } = room.status;
  const offered = scenario.sliders.filter(
    ({ path, guests }) =>
      room.isHost || guests || path.startsWith("parameters.") || schemaAt(scenario, path)["x-guest"],
  );
  if (offered.length === 0) {
    return note(
      room.isHost
        ? t("This world has no sliders yet. Under Build, any number can become one.")
        : t("This world has no sliders."),
    );
  }
  return h(
    "fieldset",
    { "aria-label": t("Sliders"), disabled: barred(room, "set") !== null },
    offered.map(({ path, label, range }) =>
      field(room, path, { label: served(label), range, context: "", isSlider: true }),
    ),
  );
}

/** @param {Room} room */
export const tuningSection = (room) =>
  section(note(served(room.status.description)), h("p", { class: "callout" }, barred(room, "set")), sliders(room));
