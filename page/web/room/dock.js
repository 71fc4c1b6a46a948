// The tools along the bottom of the world, and a line on how to use the one in hand.

import { fill, h, onChange, setText } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @import { Tool, Tools } from "./tools.js" */

/** @param {Tools} tools */
export function toolPicker(tools) {
  const { room } = tools;
  const element = h("div", { class: "tools", role: "radiogroup", "aria-label": "Tool" });
  const hint = h("p", { class: "pill hint", role: "status" });

  /** @param {Tool} tool */
  const choice = ({ id, label, icon: name }) => {
    const input = h("input", { type: "radio", name: "tool", "data-key": id, onchange: () => tools.choose(id) });
    return { input, row: h("label", { class: "tool" }, input, icon(name), h("span", {}, label)) };
  };
  /** @type {ReturnType<typeof choice>[]} */
  let choices = [];
  const list = onChange(
    () => tools.offered.map(({ id, label }) => [id, label]),
    () => {
      choices = tools.offered.map(choice);
      fill(
        element,
        choices.map(({ row }) => row),
      );
    },
  );
  const update = () => {
    list();
    const { offered, current } = tools;
    for (const [index, { id, action }] of offered.entries()) {
      choices[index].input.checked = id === current.id;
      choices[index].row.classList.toggle("barred", Boolean(action && room.barred(action)));
    }
    const reason = room.barred(current.action);
    setText(hint, reason ?? current.hint);
    hint.classList.toggle("trouble", reason !== null);
  };

  // Once someone has tried the tool, its hint gets out of the way.
  tools.stage.addEventListener("pointerup", () => hint.classList.add("spent"));
  tools.on("chosen", () => hint.classList.remove("spent"));
  tools.on("change", update);
  room.on("status", update);
  room.on("frame", () => room.world.propsChanged && update());
  // A hint speaks of the food only while that is on screen.
  tools.stage.signals.on(
    "painted",
    onChange(() => tools.stage.camera.area.map((edge) => Math.round(edge / 10)), update),
  );
  update();
  return { element, hint };
}
