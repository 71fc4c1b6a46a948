// A reminder of what an expression can say.

import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { fold } from "../ui/widgets.js";

const words = () => [
  ["distance(X), sees(X), neighbors(X, R)", t("X is a species, a group, food or grass, and R a distance")],
  ["energy, age, speed, x, y, tick, neighbors", t("numbers, as are parameters and the species’ traits")],
  ["resting, on_grass, collision_ahead, obstacle_ahead", t("yes counts as 1, and no as 0")],
  ["target.energy", t("in a hunter’s success: any of these, for the boid under attack")],
  ["+ - * / min(a, b) max(a, b) abs(a) sqrt(a)", t("put spaces around a minus")],
  ["< <= > >= == != and or not", t("to compare, and to join")],
];

export const vocabulary = () =>
  fold(t("What an expression can use"), () =>
    h(
      "dl",
      { class: "vocabulary" },
      words().map(([code, meaning]) => [h("dt", {}, h("code", {}, code)), h("dd", { class: "note" }, meaning)]),
    ),
  );
