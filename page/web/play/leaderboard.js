// The players in order of their scores.

import { outlineOf } from "../draw/flat-painter.js";
import { isFlown } from "../draw/looks.js";
import { ownerShape } from "../draw/palette.js";
import { fill, h, onChange, svg } from "../ui/dom.js";
import { dot, note } from "../ui/widgets.js";
import { count, counted, pathInWords, rounded } from "../ui/words.js";
import { isShared, points } from "./scores.js";

/** @import { Score } from "../net/types.js" */
/** @import { Scores } from "./scores.js" */

/** @param {Score} entry */
const lineageGlyph = ({ id, color }) =>
  svg(
    "svg",
    { viewBox: "-0.6 -0.6 1.2 1.2", "aria-hidden": "true" },
    svg("path", { d: outlineOf(ownerShape(id)), fill: color }),
  );

/** @param {Score} entry */
const designOf = ({ traits = {} }) =>
  Object.entries(traits)
    .map(([name, value]) => `${pathInWords(name)} ${rounded(value)}`)
    .join(", ");

/**
 * @param {Scores} scores
 * @param {{ designs: number }} options for how many of the best to say which traits they chose
 */
export function leaderboard(scores, { designs }) {
  const { room } = scores;
  const element = h("div", { class: "leaderboard" });
  /** @type {(entry: Score, nth: number, all: Score[]) => HTMLElement} */
  const item = (entry, nth, [best]) => {
    const { id, place, name, color, score } = entry;
    const row = h(
      "li",
      { class: id === room.participant?.id && "own" },
      h("span", { class: "place" }, place > 0 && String(place)),
      isFlown(room.status.scenario) ? dot(color) : lineageGlyph(entry),
      h("span", { class: "name" }, name),
      h("strong", {}, points(score)),
      nth < designs && designOf(entry) && h("small", {}, designOf(entry)),
    );
    row.style.setProperty("--share", String(best.score > 0 ? Math.max(score / best.score, 0) : 0));
    row.style.setProperty("--color", color);
    return row;
  };
  const update = onChange(
    () => ({ ...scores.report, tick: 0, shared: isShared(room.status.scenario.play) }),
    ({ scores: entries = [], players = 0, hidden, shared }) => {
      const together = h("p", { class: "together" }, h("strong", {}, points(entries[0]?.score ?? 0)), "together");
      const others = players - entries.length;
      if (entries.length === 0) fill(element, note(hidden ? "The leaderboard is hidden." : "Nobody is playing yet."));
      else if (shared) fill(element, together, note(counted(players, "player")));
      else fill(element, h("ol", {}, entries.map(item)), others > 0 && !hidden && note(`and ${count(others)} more`));
    },
  );
  scores.on("change", update);
  update();
  return element;
}
