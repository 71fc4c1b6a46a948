// The bar along the top of every view that someone holds.

import { pageUrl } from "../net/api.js";
import { backend, IS_FRAMED } from "../net/backend.js";
import { icon } from "../ui/icons.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { iconButton } from "../ui/widgets.js";

/** @import { Stage } from "../draw/stage.js" */
/** @import { Room } from "../net/room.js" */
/** @import { Children, View } from "../ui/view.js" */

/**
 * @param {{ title: string, about?: Children, stage?: Stage }} place
 * @param {Children[]} buttons
 * @returns {View}
 */
export function topBar({ title, about, stage }, ...buttons) {
  const logo = h("img", { src: document.querySelector("link[rel=icon]")?.getAttribute("href"), alt: "" });
  const home =
    backend.isLocal || IS_FRAMED
      ? h("span", {}, logo)
      : h("a", { href: pageUrl({ view: "rooms" }), "aria-label": t("All rooms"), title: t("All rooms") }, logo);
  const settings = async () => (await import("../room/settings.js")).openSettings(stage);
  return h(
    "div",
    { class: "top-bar" },
    h("div", { class: "nameplate" }, home, h("div", {}, h("h1", {}, title), about && h("p", {}, about))),
    buttons,
    iconButton("settings", t("Settings"), settings),
  );
}

/**
 * What the author of the link has asked, for as long as the room has her world.
 * @param {Room} room
 */
export function question(room) {
  const text = backend.questions.get(room.status.scenario_name);
  return text && h("div", { class: "banner question", role: "note", tabindex: 0 }, icon("why"), h("p", {}, text));
}
