// The panel beside or under the world. A tab's contents are made when it is first opened.

import { asRefusal } from "../net/api.js";
import { fill, h, uniqueId } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { button, iconButton, note } from "../ui/widgets.js";

/** @import { IconName } from "../ui/icons.js" */

/** @typedef {{ label: string, icon: IconName, build: () => HTMLElement | Promise<HTMLElement> }} Tab */

/** @type {Record<string, number>} */
const TAB_STEPS = { ArrowLeft: -1, ArrowRight: 1 };

export class Panel {
  element = h("section", { class: "panel", id: uniqueId(), "aria-label": "Controls", hidden: true });
  /** Opens and closes it. */
  opener = button("Controls", () => (this.element.hidden ? this.open() : this.close()), {
    icon: "tune",
    class: "tool",
    "aria-expanded": "false",
    "aria-controls": this.element.id,
  });
  #pages;
  #chosen = 0;

  /** @param {Tab[]} tabs */
  constructor(tabs) {
    this.#pages = tabs.map((tab) => {
      const tabId = uniqueId();
      const pageId = uniqueId();
      const attributes = { type: "button", role: "tab", id: tabId, "aria-controls": pageId };
      return {
        ...tab,
        isBuilt: false,
        handle: h(
          "button",
          { ...attributes, onclick: () => this.open(tab.label) },
          icon(tab.icon),
          h("span", {}, tab.label),
        ),
        body: h("div", { role: "tabpanel", id: pageId, "aria-labelledby": tabId, tabindex: 0 }),
      };
    });
    const list = h(
      "div",
      { role: "tablist", "aria-label": "Controls" },
      this.#pages.map(({ handle }) => handle),
    );
    list.addEventListener("keydown", ({ key }) => {
      if (!(key in TAB_STEPS)) return;
      const { label, handle } = this.#pages[(this.#chosen + TAB_STEPS[key] + tabs.length) % tabs.length];
      this.open(label);
      handle.focus();
    });
    this.element.addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
    const close = iconButton("close", "Close the controls", () => this.close());
    fill(
      this.element,
      h("div", { class: "panel-head" }, list, close),
      this.#pages.map(({ body }) => body),
    );
  }

  /** @param {string} [label] the tab's; the last one open if left out */
  open(label) {
    if (label) this.#chosen = this.#pages.findIndex((page) => page.label === label);
    this.#pages.forEach(({ handle, body }, index) => {
      handle.setAttribute("aria-selected", String(index === this.#chosen));
      handle.tabIndex = index === this.#chosen ? 0 : -1;
      body.hidden = index !== this.#chosen;
    });
    this.#show(true);
    return this.#build();
  }

  close() {
    const hadFocus = this.element.contains(document.activeElement);
    this.#show(false);
    if (hadFocus) this.opener.focus();
  }

  /** @param {boolean} isOpen */
  #show(isOpen) {
    this.element.hidden = !isOpen;
    this.element.parentElement?.classList.toggle("with-panel", isOpen);
    this.opener.setAttribute("aria-expanded", String(isOpen));
  }

  async #build() {
    const page = this.#pages[this.#chosen];
    if (page.isBuilt) return;
    page.isBuilt = true;
    try {
      fill(page.body, await page.build());
    } catch (error) {
      page.isBuilt = false;
      // A browser remembers that a module failed to load until the page is loaded again.
      fill(
        page.body,
        note("This could not be loaded."),
        button("Reload the page", () => location.reload()),
      );
      asRefusal(error);
    }
  }
}
