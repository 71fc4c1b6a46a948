// Dialogs over the page.

import { h, uniqueId } from "./dom.js";
import { button, iconButton, row } from "./widgets.js";

/** @import { Child } from "./dom.js" */

/**
 * Opens a modal dialog, which is gone once it closes.
 * @param {string} title
 * @param {(Child | Child[])[]} children
 * @returns {() => void} closes it
 */
export function openDialog(title, ...children) {
  const id = uniqueId();
  const dialog = h("dialog", { "aria-labelledby": id });
  const close = () => {
    // Closing gives the focus back to where it was.
    dialog.close?.();
    dialog.remove();
  };
  dialog.addEventListener("close", close);
  dialog.append(
    h("div", { class: "heading" }, h("h2", { id }, title), iconButton("close", "Close", close)),
    h("div", { class: "group" }, ...children),
  );
  document.body.append(dialog);
  // Safari has dialogs from 15.4. Before that this is a plain box over the page.
  if (dialog.showModal) dialog.showModal();
  else dialog.classList.add("plain");
  return close;
}

/**
 * Asks before something is removed.
 * @param {{ question: string, yes: string, remove: () => unknown }} removal
 * @param {Child[]} consequences
 */
export function askToRemove({ question, yes, remove }, ...consequences) {
  const agree = () => {
    close();
    remove();
  };
  const close = openDialog(
    question,
    consequences,
    row(
      button(yes, agree, { icon: "erase" }),
      button("Cancel", () => close()),
    ),
  );
}
