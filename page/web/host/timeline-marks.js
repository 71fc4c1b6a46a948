// The changes and bookmarks above the timeline, laid out so that none covers another.

import { icon } from "../ui/icons.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { clock, sentence } from "../ui/words.js";

/** @import { Timeline } from "../net/types.js" */

/** Pixels that a change's mark and a bookmark's icon need. Those that are closer are shown as one. */
const SPACING = { event: 5, bookmark: 18 };

/**
 * @template {{ tick: number }} Item
 * @param {Item[]} items
 * @param {(tick: number) => number} xOf
 * @param {number} spacing
 */
function clusters(items, xOf, spacing) {
  /** @type {{ x: number, items: Item[] }[]} */
  const found = [];
  for (const item of [...items].sort((a, b) => a.tick - b.tick)) {
    const last = found[found.length - 1];
    if (last && xOf(item.tick) - last.x < spacing) last.items.push(item);
    else found.push({ x: xOf(item.tick), items: [item] });
  }
  return found;
}

/**
 * @param {Timeline} timeline
 * @param {number} width the strip's, in pixels
 */
export function timelineMarks({ first_tick: first, last_tick: last, events, bookmarks, shared_bookmarks }, width) {
  const isOnStrip = (/** @type {{ tick: number }} */ { tick }) => tick >= first && tick <= last;
  const xOf = (/** @type {number} */ tick) => (width * (tick - first)) / Math.max(last - first, 1);

  const changes = clusters(events.filter(isOnStrip), xOf, SPACING.event).map(({ x, items: [event, ...more] }) => {
    const title = `${clock(event.tick)} ${sentence(event)}${more.length > 0 ? `, ${t("and {count} more", { count: more.length })}` : ""}`;
    return h("span", { class: "event", title, style: { left: `${x}px` } });
  });

  const onStrip = bookmarks.filter((bookmark) => isOnStrip(bookmark) && shared_bookmarks.includes(bookmark.id));
  const labels = clusters(onStrip, xOf, SPACING.bookmark).map(({ x, items }, index, all) => {
    // Each has the strip to itself up to halfway to its neighbors, and puts its name on the side with more room.
    const before = index > 0 ? (x - all[index - 1].x) / 2 : x;
    const after = index + 1 < all.length ? (all[index + 1].x - x) / 2 : width - x;
    const name = items[0].name + (items.length > 1 ? ` +${items.length - 1}` : "");
    const title = items.map(({ tick, name }) => `${clock(tick)} ${name}`).join("\n");
    const overhang = SPACING.bookmark / 2;
    const [left, right] = after >= before ? [`${x - overhang}px`, "auto"] : ["auto", `${width - x - overhang}px`];
    const style = { left, right, "max-width": `${Math.max(before, after) + overhang}px` };
    return h(
      "span",
      { class: after >= before ? "bookmark" : "bookmark late", title, style },
      icon("bookmark"),
      h("span", {}, name),
    );
  });
  return [...changes, ...labels];
}
