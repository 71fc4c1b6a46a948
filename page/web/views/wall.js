// The world alone with lasting trails, for a screen that nobody attends.

import { startExposure } from "../draw/exposure.js";
import { parseColor } from "../draw/palette.js";
import { Stage } from "../draw/stage.js";
import { asRefusal, request } from "../net/api.js";
import { Room } from "../net/room.js";
import { narrator } from "../room/narrator.js";
import { notices } from "../room/notices.js";
import { arrival, showMain } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";
import { toastRefusal } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { listenForScreenKeys, loadScreenPreferences, stayAwake } from "./screen.js";

/** @import { DrawingStyle } from "../net/types.js" */

/**
 * What the choices of `flockd render` in the address come to. A mistake is shown, and leaves the page's own colors.
 * @param {URLSearchParams} query
 * @returns {Promise<DrawingStyle | undefined>}
 */
async function styleIn(query) {
  const choices = new URLSearchParams([...query].filter(([key]) => ["palette", "background", "hide"].includes(key)));
  try {
    const style = String(choices) && (await request("GET", `style?${choices}`));
    return choices.has("palette") || choices.has("background") ? style : undefined;
  } catch (error) {
    if (asRefusal(error).code === "offline") throw error;
    toastRefusal(asRefusal(error));
  }
}

/**
 * @param {string} name
 * @param {URLSearchParams} query
 */
export async function showWall(name, query) {
  loadScreenPreferences("wall", query);
  const style = await styleIn(query);
  const room = new Room(name);
  await arrival(room);
  const stage = new Stage(room, { palette: style?.colors.map(parseColor), hide: query.get("hide")?.split(",") });
  if (style) preferences.set("light", !style.dark);
  for (const part of ["--ground", "--backdrop", "--ground-dot"])
    stage.style.setProperty(part, style?.background ?? null);
  const heading = h("h1", { class: "unseen" }, name);
  showMain(name, () =>
    h(
      "main",
      { class: "wall" },
      heading,
      stage,
      h("div", { class: "overlay top" }, notices({ room })),
      narrator({ room }),
    ),
  );
  startExposure(stage);
  stayAwake();
  listenForScreenKeys();
}
