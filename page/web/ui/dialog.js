// Dialogs over the page.

import { t } from "./text.js";
import { h, mount, uniqueId } from "./view.js";
import { button, iconButton, row } from "./widgets.js";

/** @import { IconName } from "./icons.js" */
/** @import { Children } from "./view.js" */

/**
 * Opens a modal dialog, which is gone once it closes.
 * @param {string} title
 * @param {(close: () => void) => Children} draw
 * @param {string} [kind] its class
 */
export function openDialog(title, draw, kind = "") {
  const id = uniqueId();
  const dialog = /** @type {HTMLDialogElement} */ (document.body.appendChild(document.createElement("dialog")));
  const close = () => {
    // Closing gives the focus back to where it was.
    dialog.close?.();
    dialog.remove();
    unmount();
  };
  const unmount = mount(dialog, () =>
    h(
      "div",
      { class: "group" },
      h("div", { class: "heading" }, h("h2", { id }, title), iconButton("close", t("Close"), close)),
      draw(close),
    ),
  );
  dialog.className = kind;
  dialog.setAttribute("aria-labelledby", id);
  dialog.addEventListener("close", close);
  // Safari has dialogs from 15.4. Before that this is a plain box over the page.
  if (dialog.showModal) dialog.showModal();
  else dialog.classList.add("plain");
  return close;
}

/**
 * Asks before something that cannot be undone.
 * @param {{ question: string, yes: string, icon?: IconName, act: () => unknown }} action
 * @param {string[]} consequences
 */
export function confirm({ question, yes, icon = "erase", act }, ...consequences) {
  const agree = (/** @type {() => void} */ close) => {
    close();
    return act();
  };
  openDialog(question, (close) => [
    consequences.map((text) => h("p", {}, text)),
    row(
      button(yes, () => agree(close), { icon, class: "button danger" }),
      button(t("Cancel"), close),
    ),
  ]);
}
