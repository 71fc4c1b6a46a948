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
  const choice = ({ id, label, icon: name, action }) => {
    const choose = () => {
      tools.chosen = id;
      hint.classList.remove("spent");
      update();
    };
    const input = h("input", {
      type: "radio",
      name: "tool",
      checked: id === tools.current.id,
      "data-key": id,
      onchange: choose,
    });
    return h(
      "label",
      { class: action && room.barred(action) ? "tool barred" : "tool" },
      input,
      icon(name),
      h("span", {}, label),
    );
  };
  const list = onChange(
    () => tools.offered.map(({ id, label, action }) => [id, label, action && room.barred(action)]),
    () => fill(element, tools.offered.map(choice)),
  );
  const update = () => {
    list();
    const { action, hint: text } = tools.current;
    const reason = room.barred(action);
    setText(hint, reason ?? text);
    hint.classList.toggle("trouble", reason !== null);
  };

  // Once someone has tried the tool, its hint gets out of the way.
  tools.stage.addEventListener("pointerup", () => hint.classList.add("spent"));
  room.on("status", update);
  room.on("frame", () => room.world.propsChanged && update());
  update();
  return { element, hint };
}
