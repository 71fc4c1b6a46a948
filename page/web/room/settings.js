// Choices that change only this screen.

import { backend } from "../net/backend.js";
import { openDialog } from "../ui/dialog.js";
import { allRooms } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";
import { credit, LANGUAGE, LANGUAGES, switchLanguage, t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { button, fold, labeled, linkButton, note, row, select, toggle } from "../ui/widgets.js";
import { capitalized } from "../ui/words.js";

/** @import { Stage } from "../draw/stage.js" */
/** @import { Preference } from "../ui/preferences.js" */

/** @param {boolean} isHost */
function keyList(isHost) {
  const keys = [
    [t("Arrows"), t("move the crosshair, and the view at its edge, or fly your boid")],
    [t("Enter"), t("use the tool at the crosshair")],
    [t("Shift + arrows"), t("drag what is under the crosshair, or draw with the tool")],
    ["+  −  0", t("zoom in, zoom out, show the whole world")],
    ["N", t("follow the nearest boid, and then the next")],
    ["F", t("full screen")],
  ];
  const hosts = [
    [t("Space"), t("pause or resume")],
    [".", t("step one tick")],
    ["Ctrl + Z", t("undo your last change")],
    ["Ctrl + Y", t("redo it")],
  ];
  const items = [...keys, ...(isHost ? hosts : [])].map(([key, effect]) => [h("dt", {}, key), h("dd", {}, effect)]);
  return [note(t("Click the world first, or reach it with Tab.")), h("dl", { class: "keys" }, items)];
}

/** @type {(name: Preference, label: string, help?: string) => ReturnType<typeof toggle>} */
const preference = (name, label, help) => toggle(label, preferences[name], (on) => preferences.set(name, on), help);

/** @param {Stage} stage */
const ofWorld = ({ camera, room }) => [
  preference("colorByRule", t("Color by rule"), t("Each boid takes the color and shape of the rule that it follows.")),
  !backend.isLocal &&
    preference(
      "controlsOnly",
      t("Controls only"),
      t("For weak Wi-Fi: leaves out the boids. Food, predators and sliders still work."),
    ),
  preference("stills", t("Still pictures"), t("A new picture each second, in place of motion.")),
  row(
    button(t("Zoom in"), () => camera.zoom(1.5), { icon: "plus", "data-repeats": true }),
    button(t("Zoom out"), () => camera.zoom(1 / 1.5), { icon: "minus", "data-repeats": true }),
    allRooms(),
  ),
  fold(t("Keys"), () => keyList(room.isHost)),
];

/** @param {Stage} [stage] */
export function openSettings(stage) {
  /** Each in its own words. @type {[string, string][]} */
  const languages = LANGUAGES.map((tag) => [
    tag,
    capitalized(new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag),
  ]);
  openDialog(t("Settings"), () => [
    note(t("These change only this screen.")),
    labeled(t("Language"), select(languages, LANGUAGE, switchLanguage)),
    note(credit()),
    preference("light", t("Light theme")),
    stage && ofWorld(stage),
    backend.isLocal &&
      !backend.isFile &&
      row(linkButton("why", t("Manual"), "manual/index.html", { target: "_blank" })),
  ]);
}
