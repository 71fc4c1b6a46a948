// What stands between the person and their world, with the way out.

import { t } from "../ui/text.js";
import { h, mount, redraw } from "../ui/view.js";
import { button } from "../ui/widgets.js";

/** @import { LocalServer } from "./local-server.js" */

/** @type {(server: LocalServer) => [string, string, () => unknown] | null} */
function troubleOf(server) {
  const restart = () => server.restart();
  if (server.hasCrashed) return [t("The world has stopped. It may be too large."), t("Open it again"), restart];
  if (server.isStalled) return [t("This is taking a long time to compute."), t("Stop"), restart];
  if (server.unsaved !== "taken") return null;
  return [t("This world is open in another tab, which now keeps it."), t("Use it here"), () => location.reload()];
}

/** @param {LocalServer} server */
export function showTrouble(server) {
  server.on("change", redraw);
  mount(document.body, () => {
    const trouble = troubleOf(server);
    return h(
      "div",
      { class: "troubles", role: "alert" },
      trouble && h("div", {}, h("p", {}, trouble[0]), button(trouble[1], trouble[2], { key: trouble[1] })),
    );
  });
}
