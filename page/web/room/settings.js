// The View tab: choices that change only this screen.

import { pageUrl } from "../net/api.js";
import { h } from "../ui/dom.js";
import { preferences } from "../ui/preferences.js";
import { button, group, linkButton, note, row, toggle } from "../ui/widgets.js";
import { KEY_HELP } from "./keyboard.js";

/** @import { Stage } from "../draw/stage.js" */
/** @import { Preference } from "../ui/preferences.js" */

/** @type {[Preference, string, string?][]} */
const SWITCHES = [
  ["colorByRule", "Color by rule", "Each boid takes the color and shape of the rule that it follows."],
  ["light", "Light theme"],
  ["controlsOnly", "Controls only", "For weak Wi-Fi: leaves out the boids. Food, predators and sliders still work."],
  ["stills", "Still pictures", "A new picture each second, in place of motion."],
];

const HOST_KEYS = [
  ["Space", "pause or resume"],
  [".", "step one tick"],
  ["Ctrl + Z", "undo your last change"],
];

/**
 * @param {Stage} stage
 * @param {() => void} goFullScreen
 */
export function settingsSection({ camera, room }, goFullScreen) {
  const switches = SWITCHES.map(([name, label, help]) => {
    const { element, input } = toggle(label, (on) => preferences.set(name, on), help);
    input.checked = preferences[name];
    return element;
  });
  const keys = [...KEY_HELP, ["F", "full screen"], ...(room.isHost ? HOST_KEYS : [])];
  return h(
    "div",
    { class: "section" },
    group("On this screen only", switches),
    row(
      button("Zoom in", () => camera.zoom(1.5), { icon: "plus", "data-repeats": true }),
      button("Zoom out", () => camera.zoom(1 / 1.5), { icon: "minus", "data-repeats": true }),
      button("Full screen", goFullScreen, { icon: "expand" }),
      linkButton("grid", "All rooms", pageUrl({ view: "rooms" })),
    ),
    group(
      "Keys",
      note("Click the world first, or reach it with Tab."),
      h(
        "dl",
        { class: "keys" },
        keys.flatMap(([key, effect]) => [h("dt", {}, key), h("dd", {}, effect)]),
      ),
    ),
  );
}
