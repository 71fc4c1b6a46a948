// The players in order of their scores.

import { outlineOf } from "../draw/flat-painter.js";
import { isFlown } from "../draw/looks.js";
import { ownerShape } from "../draw/palette.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { dot, note } from "../ui/widgets.js";
import { capitalized, named, rounded } from "../ui/words.js";
import { isShared, points, unitOf } from "./scores.js";

/** @import { Score } from "../net/types.js" */
/** @import { Scores } from "./scores.js" */

/** @param {Score} entry */
const lineageGlyph = ({ id, color }) =>
  h(
    "svg",
    { viewBox: "-0.6 -0.6 1.2 1.2", "aria-hidden": true },
    h("path", { d: outlineOf(ownerShape(id)), fill: color }),
  );

/** @param {Score} entry */
const designOf = ({ traits = {} }) =>
  Object.entries(traits)
    .map(([name, value]) => `${named(name)} ${rounded(value)}`)
    .join(", ");

/**
 * @param {Scores} scores
 * @param {{ designs: number }} options for how many of the best to say which traits they chose
 */
export function leaderboard({ room, report, top, own }, { designs }) {
  const { scenario } = room.status;
  const { scores = [], players = 0, hidden } = report ?? {};
  const entries = scores.filter((entry, nth) => nth < top || entry === own);
  const item = (/** @type {Score} */ entry, /** @type {number} */ nth) => {
    const { id, place, name, color, score } = entry;
    const share = entries[0].score > 0 ? Math.max(score / entries[0].score, 0) : 0;
    return h(
      "li",
      { key: id, class: entry === own && "own", style: { "--share": share, "--color": color } },
      h("span", { class: "place" }, place > 0 && String(place)),
      isFlown(scenario) ? dot(color) : lineageGlyph(entry),
      h("span", { class: "name" }, name),
      h("strong", {}, points(score)),
      nth < designs && designOf(entry) && h("small", {}, designOf(entry)),
    );
  };
  const contents = () => {
    if (entries.length === 0) return note(hidden ? t("The leaderboard is hidden.") : t("Nobody is playing yet."));
    const { score } = entries[0];
    if (isShared(scenario.play)) {
      const together = h("p", { class: "together" }, h("strong", {}, points(score)), unitOf(scenario.play, score));
      return [together, note(t("{count} players together", { count: players }))];
    }
    return [
      h("p", { class: "note unit" }, capitalized(unitOf(scenario.play, 100))),
      h("ol", {}, entries.map(item)),
      players > entries.length && !hidden && note(t("and {count} more", { count: players - entries.length })),
    ];
  };
  return h("div", { class: "leaderboard" }, contents());
}
