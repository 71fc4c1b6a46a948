// A reminder of what an expression can say.

import { h } from "../ui/dom.js";
import { fold } from "../ui/widgets.js";

const WORDS = [
  ["distance(X), sees(X), neighbors(X, R)", "X is a species, a group, food or grass, and R a distance"],
  ["energy, age, speed, x, y, tick, neighbors", "numbers, as are parameters and the species’ traits"],
  ["resting, on_grass, collision_ahead, obstacle_ahead", "yes counts as 1, and no as 0"],
  ["target.energy", "in a hunter’s success: any of these, for the boid under attack"],
  ["+ - * / min(a, b) max(a, b) abs(a) sqrt(a)", "put spaces around a minus"],
  ["< <= > >= == != and or not", "to compare, and to join"],
];

export const vocabulary = () =>
  fold(
    "What an expression can use",
    "sensors",
    h(
      "dl",
      { class: "vocabulary" },
      WORDS.flatMap(([words, meaning]) => [h("dt", {}, h("code", {}, words)), h("dd", { class: "note" }, meaning)]),
    ),
  );
