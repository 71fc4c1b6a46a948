// The Watch tab: the scenario's sliders, starting again, and the charts.

import { chartsSection } from "../room/charts-section.js";
import { sliders } from "../room/tuning.js";
import { FaultLine } from "../ui/fault-line.js";
import { served, t } from "../ui/text.js";
import { attempt, toast } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { bound, button, fold, form, group, labeled, note, row, section, submitButton } from "../ui/widgets.js";
import { titleOf } from "../ui/words.js";
import { pictureControls, pictureFieldOf } from "./pictures.js";

/** @import { Room } from "../net/room.js" */

/** @type {(room: Room, seed: number) => Promise<unknown>} */
const reset = (room, seed) => attempt(room.command({ type: "reset", seed, restore: false }));

const seedForm = component((_, /** @type {{ room: Room }} */ { room }) => {
  const state = { seed: String(room.status.seed) };
  const fault = new FaultLine({ keepsText: true });
  const submit = () => {
    // A larger number would be rounded on its way through JavaScript, and give another run without a word.
    if (/^\d+$/.test(state.seed.trim()) && Number.isSafeInteger(Number(state.seed)))
      return reset(room, Number(state.seed));
    return fault.show(t("A seed is a whole number from 0 to {most}.", { most: String(Number.MAX_SAFE_INTEGER) }));
  };
  return () => {
    const box = bound(state, "seed", { inputmode: "numeric", required: true, ...fault.ofField });
    return h(
      "div",
      { class: "spaced" },
      form(submit, labeled(t("Random seed"), box), submitButton("reset", t("Use this seed"))),
      fault.view(),
    );
  };
});

/** @param {Room} room */
export function watchSection(room) {
  const { description, seed, run } = room.status;
  const picture = pictureFieldOf(room);
  const restore = async () => {
    if (!(await attempt(room.command({ type: "reset", restore: true })))) return;
    toast(
      `${t("This is {title} as it was loaded.", { title: titleOf(room.status) })} ${t("Undo brings back the world as it was.")}`,
    );
  };
  return section(
    note(served(description)),
    picture && pictureControls(room, picture),
    sliders(room),
    h(
      "div",
      { class: "group" },
      row(
        button(t("Start again"), () => reset(room, seed), { icon: "reset" }),
        button(t("New seed"), () => reset(room, Math.floor(Math.random() * 1e6))),
      ),
      fold(t("Other ways to start"), () => [
        seedForm({ key: run, room }),
        note(
          t(
            "Starting again keeps your values and all that you have built. This drops what has changed since the world was loaded:",
          ),
        ),
        row(button(t("Undo all changes"), restore)),
      ]),
    ),
    group(t("Charts"), chartsSection({ rooms: [room] })),
  );
}
