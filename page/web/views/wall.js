// The world alone with lasting trails, for a screen that nobody attends.

import { startExposure } from "../draw/exposure.js";
import { Stage } from "../draw/stage.js";
import { Room } from "../net/room.js";
import { narrator } from "../room/narrator.js";
import { notices } from "../room/notices.js";
import { arrival, showMain } from "../ui/notice-page.js";
import { h } from "../ui/view.js";
import { listenForScreenKeys, loadScreenPreferences, stayAwake } from "./screen.js";

/**
 * @param {string} name
 * @param {URLSearchParams} query
 */
export async function showWall(name, query) {
  loadScreenPreferences("wall", query);
  const room = new Room(name);
  await arrival(room);
  const stage = new Stage(room);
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
