// The tools along the bottom of the world, and a line on how to use the one in hand.

import { whenChanged } from "../net/emitter.js";
import { icon } from "../ui/icons.js";
import { t } from "../ui/text.js";
import { component, h } from "../ui/view.js";
import { barred } from "./rights.js";

/** @import { Life } from "../ui/view.js" */
/** @import { Tools } from "./tools.js" */
/** @import { Tool } from "./types.js" */

export const toolPicker = component((/** @type {Life} */ life, /** @type {{ tools: Tools }} */ { tools }) => {
  const { room } = tools;
  life.on(room, "frame", () => room.world.propsChanged && life.redraw());
  /** @param {Tool} tool */
  const choice = ({ id, label, icon: name, action }) =>
    h(
      "label",
      { key: id, class: action && barred(room, action) ? "tool barred" : "tool" },
      h("input", { type: "radio", name: "tool", checked: id === tools.current.id, onchange: () => tools.choose(id) }),
      icon(name),
      h("span", {}, label),
    );
  return () => h("div", { class: "tools", role: "radiogroup", "aria-label": t("Tool") }, tools.offered.map(choice));
});

export const toolHint = component((/** @type {Life} */ life, /** @type {{ tools: Tools }} */ { tools }) => {
  const { room, stage } = tools;
  /** The tool that has been tried, whose hint gets out of the way. */
  let tried = "";
  const spend = () => {
    tried = tools.current.id;
    life.redraw();
  };
  stage.addEventListener("pointerup", spend, { signal: life.signal });
  life.on(tools, "chosen", () => {
    tried = "";
  });
  life.on(room, "frame", () => room.world.propsChanged && life.redraw());
  // A hint speaks of the food only while that is on screen.
  life.on(
    stage.signals,
    "painted",
    whenChanged(() => stage.camera.area.map((edge) => Math.round(edge / 10)), life.redraw),
  );
  return () => {
    const { id, action, hint } = tools.current;
    const reason = barred(room, action);
    return h(
      "p",
      { class: reason ? "pill hint trouble" : "pill hint", role: "status" },
      reason ?? (id !== tried && Object.keys(room.status.scenario.species).length > 0 && hint),
    );
  };
});
