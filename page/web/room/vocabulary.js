// A reminder of what an expression can say.

import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { fold } from "../ui/widgets.js";
import { language } from "./scenario.js";

function words() {
  const { sensors, searches, totals, neighbor, numbers, vectors } = language();
  return [
    [sensors, t("about the boid, as are its traits and variables. Yes counts as 1, and no as 0")],
    [searches, t("X is a species, a group, food or grass, and R a distance")],
    [totals, t("of e, over each X that is closer than R. A condition may follow e")],
    [neighbor, t("in a total: about the neighbor, as are its traits and variables")],
    [["scent", "scent(10 * heading)"], t("any field, by its name: under the boid, or at an offset from it")],
    [numbers, t("angles are in degrees")],
    [vectors, t("a vector has an x and a y, as in velocity.x")],
    [["+ - * / ^ %"], t("put spaces around a minus")],
    [["< <= > >= == != and or not"], t("to compare, and to join")],
    [["target.energy"], t("in a hunter’s success: any of these, for the boid under attack")],
  ];
}

export const vocabulary = () =>
  fold(t("What an expression can use"), () =>
    h(
      "dl",
      { class: "vocabulary" },
      words().map(([code, meaning]) => [
        h("dt", {}, h("code", {}, [code].flat().join(", "))),
        h("dd", { class: "note" }, meaning),
      ]),
    ),
  );
