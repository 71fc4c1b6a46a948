// Real animals beside the model: the server measures a table of their tracks, and the charts show that as more lines.

import { asRefusal, request } from "../net/api.js";
import { fill, h } from "../ui/dom.js";
import { FaultLine } from "../ui/fault-line.js";
import { isMistake, plain } from "../ui/refusals.js";
import { toastRefusal } from "../ui/toast.js";
import { button, labeled, note, row, setChoices } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { TracksReport } from "../net/types.js" */
/** @import { Tracks } from "./plots.js" */

/** Times with one of these names count steps, and any others are taken to be seconds. */
const STEPS = /^(tick|frame|step)/i;
const TICKS_PER_SECOND = 60;

/** @param {HTMLInputElement} field */
const positive = ({ valueAsNumber }) => (valueAsNumber > 0 ? valueAsNumber : undefined);

/**
 * The host's controls for a table of tracks. It stays on this page.
 * @param {Room} room
 * @param {() => string} species the chosen one, whose sight the animals are given
 * @param {() => void} changed
 */
export function tracksPicker(room, species, changed) {
  /** @type {File | undefined} */
  let file;
  /** @type {TracksReport | undefined} */
  let report;
  let asked = 0;
  const fault = new FaultLine();
  const notes = h("div", { role: "status" });
  const number = (/** @type {() => unknown} */ onchange) =>
    h("input", { type: "number", min: 0, step: "any", placeholder: 1, onchange });
  const scale = number(() => measure());
  const pace = number(changed);
  const column = h("input", { type: "text", placeholder: "id=track", onchange: () => measure() });
  const decimal = setChoices(h("select", { onchange: () => measure() }), [["", "automatic"], "point", "comma"]);
  const settings = h(
    "div",
    { class: "section", hidden: true },
    fault.element,
    notes,
    row(labeled("World units to one of its lengths", scale), labeled("Ticks to one of its times", pace)),
    row(labeled("Column", column), labeled("Decimal", decimal)),
  );
  const usualPace = () => (STEPS.test(report?.time_column ?? "tick") ? 1 : TICKS_PER_SECOND);

  async function measure() {
    const turn = ++asked;
    report = undefined;
    fault.clear();
    remove.hidden = settings.hidden = !file;
    fill(notes, file && note(`Measuring ${file.name}…`));
    changed();
    if (!file) return;
    const { name } = file;
    const sight = (room.status.scenario.species[species()]?.sight ?? 60) / (positive(scale) ?? 1);
    const query = new URLSearchParams({ sight: String(sight) });
    for (const [key, { value }] of Object.entries({ column, decimal })) if (value) query.set(key, value);
    try {
      /** @type {TracksReport} */
      const reply = await request("POST", `tracks?${query}`, { secret: room.secret, body: file });
      if (turn !== asked) return;
      report = reply;
      pace.placeholder = String(usualPace());
      fill(
        notes,
        [`The dotted lines are those of ${name}.`, ...reply.notes.map(plain)].map((text) => note(text)),
      );
      changed();
    } catch (error) {
      if (turn !== asked) return;
      fill(notes);
      if (isMistake(error)) fault.show(`${name} was not measured. ${plain(asRefusal(error).message)}`);
      else toastRefusal(error);
    }
  }

  /** @param {File | undefined} chosen */
  function choose(chosen) {
    file = chosen;
    // Choosing the same file again, once it is mended, must count as a change.
    picker.value = "";
    measure();
  }

  /** @type {HTMLInputElement} */
  const picker = h("input", {
    type: "file",
    accept: ".csv,.tsv,.txt",
    "aria-label": "A table of tracks",
    hidden: true,
    onchange: () => choose(picker.files?.[0] ?? file),
  });
  const add = button("Add real animals", () => picker.click(), {
    icon: "upload",
    title: "A table with a row for each time and animal: id, x, y, and frame or time",
  });
  const remove = button("Remove", () => choose(undefined), {
    icon: "close",
    hidden: true,
    "aria-label": "Remove tracks",
  });
  return {
    element: h("div", { class: "section" }, row(add, remove, picker), settings),
    measure,
    /** @type {() => Tracks | undefined} */
    tracks: () =>
      report && { samples: report.samples, scale: positive(scale) ?? 1, pace: positive(pace) ?? usualPace() },
  };
}
