// The key to the boids' colors and shapes, and to the fields.

import { outlineOf } from "../draw/flat-painter.js";
import { hasLife } from "../draw/life-marks.js";
import { cssColor, HOLLOW } from "../draw/looks.js";
import { colorOfField, THEMES } from "../draw/palette.js";
import { t } from "../ui/text.js";
import { component, h } from "../ui/view.js";
import { dot } from "../ui/widgets.js";
import { named, rounded } from "../ui/words.js";

/** @import { Look } from "../draw/looks.js" */
/** @import { Stage } from "../draw/stage.js" */
/** @import { Life } from "../ui/view.js" */

/**
 * What each of a species' looks means, with the level that shows it.
 * @param {Look} look
 * @returns {[string, number][]}
 */
function meaningsOf({ name: species, color, rules, traits, colorTrait, variable }) {
  const name = named(species);
  if (color === "rule") return rules.map((rule, index) => [named(rule), index + 1]);
  if (color === "variable" && variable) {
    const { low, high, top, states, wraps } = variable;
    if (states.length > 0) return states.map((state, level) => [named(state), level]);
    return (wraps ? [0, 0.25, 0.5, 0.75] : [0, 0.5, 1]).map((share) => [
      (share === 0 ? `${name}, ${named(variable.name)} ` : "") + rounded(low + share * (high - low)),
      Math.round(share * top),
    ]);
  }
  if (color === "trait") {
    const { name: trait, low, high } = traits[colorTrait];
    return [
      [`${name}, ${named(trait)} ${rounded(low)}`, 0],
      [rounded((low + high) / 2), 128],
      [rounded(high), 255],
    ];
  }
  if (color !== "energy")
    return [[color === "heading" ? t("{name}, colored by heading", { name }) : name, color === "field" ? 255 : 140]];
  return [
    [t("{name}, fed", { name }), 255],
    [t("hungry"), 0],
  ];
}

export const legend = component((/** @type {Life} */ life, /** @type {{ stage: Stage }} */ { stage }) => {
  life.on(stage.signals, "looks");
  const glyph = (/** @type {Look} */ { colors, styles }, /** @type {number} */ level) => {
    const outline = h("path", {
      d: outlineOf(styles[level]),
      fill: styles[level] & HOLLOW ? "none" : cssColor(colors[level]),
      stroke: cssColor(colors[level], THEMES[stage.theme].rimShade),
      "stroke-width": 0.09,
    });
    return h("svg", { viewBox: "-0.65 -0.65 1.3 1.3", "aria-hidden": true }, outline);
  };
  /** @param {Look} look */
  const item = (look) =>
    h(
      "li",
      {},
      (look.color === "rule" || Boolean(look.variable?.states.length)) && h("strong", {}, named(look.name)),
      meaningsOf(look).map(([meaning, level]) => h("span", {}, glyph(look, level), meaning)),
    );
  return () => {
    const { scenario } = stage.room.status;
    const drawn = Object.entries(scenario.fields ?? {}).filter(([, { color }]) => color !== "none");
    const fields = drawn.map(([name]) => h("span", {}, dot(colorOfField(stage.theme, scenario, name)), named(name)));
    const isNeeded =
      fields.length > 0 ||
      stage.looks.some(({ color }) => color === "rule" || color === "variable") ||
      hasLife(scenario);
    const looks = [...stage.looks].sort((a, b) => Number(a.predator) - Number(b.predator));
    return h(
      "ul",
      { class: isNeeded ? "legend needed" : "legend", "aria-label": t("Legend") },
      looks.map(item),
      fields.length > 0 && h("li", {}, fields),
    );
  };
});
