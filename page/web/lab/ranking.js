// A tournament's entries in order, each with its mean, the interval of that, and the places that it could have.

import { points } from "../play/scores.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { dot, note } from "../ui/widgets.js";

/** @import { Ranked } from "../net/types.js" */

/** A projector lists this many. */
const PROJECTED = 12;

/**
 * @param {Ranked[]} ranking
 * @param {number | undefined} own the viewer's id
 */
export function rankingList(ranking, own) {
  const ends = ranking.flatMap(({ mean, low, high }) => [low ?? mean, high ?? mean]);
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const along = (/** @type {number} */ value) => (most > least ? (value - least) / (most - least) : 0.5);
  /** @param {Ranked} ranked */
  const item = ({ id, name, color, place, mean, low, high, best_place: best, worst_place: worst }) => {
    const style = {
      "--low": along(low ?? mean),
      "--high": along(high ?? mean),
      "--mean": along(mean),
      "--color": color,
    };
    const interval = low != null && high != null && t("from {low} to {high}", { low: points(low), high: points(high) });
    return h(
      "li",
      { key: id, class: id === own && "own", style },
      h("span", { class: "place" }, String(place)),
      h("span", { class: "name" }, dot(color), name),
      h("span", { class: "interval", ...(interval && { role: "img", "aria-label": interval, title: interval }) }),
      h("strong", {}, points(mean)),
      h(
        "small",
        {},
        best != null &&
          worst != null &&
          (best === worst ? t("place {best}", { best }) : t("places {best} to {worst}", { best, worst })),
      ),
    );
  };
  return h(
    "div",
    { class: "ranking" },
    h("ol", {}, ranking.map(item)),
    ranking.length > PROJECTED &&
      h("div", { class: "unlisted" }, note(t("and {count} more", { count: ranking.length - PROJECTED }))),
  );
}
