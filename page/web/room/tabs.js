// The tabs at the edge of the page, and the panel that each opens.

import { icon } from "../ui/icons.js";
import { t } from "../ui/text.js";
import { afterDrawing, h, redraw } from "../ui/view.js";
import { loading } from "../ui/widgets.js";

/** @import { IconName } from "../ui/icons.js" */
/** @import { View } from "../ui/view.js" */

/**
 * @typedef {object} Tab
 * @property {string} id
 * @property {string} label
 * @property {IconName} icon
 * @property {boolean} [isWide] whether its panel takes the place of the world
 * @property {boolean} [isRoomy] whether its panel takes more of the room beside the world
 * @property {() => Promise<() => View>} load gives the function that draws its panel
 */

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export class Tabs {
  #chosen = "";
  /** The panels that have been opened, as last drawn. They keep what was typed and unfolded. @type {Map<string, View>} */
  #drawn = new Map();

  /** @param {() => Tab[]} offered */
  constructor(offered) {
    this.offered = offered;
  }

  get current() {
    return this.offered().find(({ id }) => id === this.#chosen);
  }

  /** @param {string} id none closes the panel */
  open(id) {
    this.#chosen = id;
    redraw();
  }

  /**
   * @param {Tab | undefined} shown the one whose panel is on show
   * @param {(id: string) => void} open
   */
  list(shown, open) {
    const tabs = this.offered();
    /** @type {(tab: Tab, index: number) => View} */
    const handle = (tab, index) => {
      const onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
        if (!(key in STEPS)) return;
        const { id } = tabs[(index + STEPS[key] + tabs.length) % tabs.length];
        open(id);
        afterDrawing(() => focusTab(id));
      };
      const { id } = tab;
      const isShown = id === shown?.id;
      return h(
        "button",
        {
          ...{ key: id, type: "button", role: "tab", id: `tab-${id}`, "aria-selected": isShown, onkeydown },
          "aria-controls": (isShown && `panel-${id}`) || null,
          tabindex: isShown || (!shown && index === 0) ? 0 : -1,
          onclick: () => open(isShown ? "" : id),
        },
        icon(tab.icon),
        h("span", {}, tab.label),
      );
    };
    return (
      tabs.length > 0 && h("div", { class: "rail", role: "tablist", "aria-label": t("Controls") }, tabs.map(handle))
    );
  }

  /** @param {Tab | undefined} shown */
  panels(shown) {
    if (shown)
      this.#drawn.set(
        shown.id,
        loading(shown.id, shown.load, (draw) => draw()),
      );
    return this.offered().map(({ id, isWide, isRoomy }) => {
      const onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
        if (key !== "Escape") return;
        this.open("");
        focusTab(id);
      };
      const props = {
        key: id,
        id: `panel-${id}`,
        role: "tabpanel",
        "aria-labelledby": `tab-${id}`,
        tabindex: 0,
        onkeydown,
      };
      return (
        this.#drawn.has(id) &&
        h(
          "div",
          { ...props, class: isWide ? "panel wide" : isRoomy ? "panel roomy" : "panel", hidden: id !== shown?.id },
          this.#drawn.get(id),
        )
      );
    });
  }
}

/** @param {string} id */
const focusTab = (id) => document.getElementById(`tab-${id}`)?.focus();
