// Real animals beside the model: the server measures a tracker's files, and the charts show that as more lines.

import { asRefusal, exchange, request } from "../net/api.js";
import { fill, h } from "../ui/dom.js";
import { saveFile } from "../ui/download.js";
import { FaultLine } from "../ui/fault-line.js";
import { isMistake, plain } from "../ui/refusals.js";
import { attempt, toastRefusal } from "../ui/toast.js";
import { button, fold, labeled, note, row, setChoices } from "../ui/widgets.js";
import { rounded } from "../ui/words.js";
import { mean } from "./real-lines.js";

/** @import { Room } from "../net/room.js" */
/** @import { Choice, Question, TracksReport } from "../net/types.js" */
/** @import { Tracks } from "./real-lines.js" */

const SAMPLE = "sample-fish.csv";
/** The most that the server takes in one request, less room for the files' names. */
const MOST_BYTES = 127 * 2 ** 20;
/** Unless a scale is given, the animals' nearest neighbor is put at this share of the species' sight. */
const NEAREST = 1 / 3;
/** Lengths with no unit are taken as the world's own if that would change them by less than this factor. */
const ALIKE = 3;
/** @type {[samples: string, label: string][]} */
const SMOOTHING = [
  ["", "Not at all"],
  ["5", "A little, over 5 positions"],
  ["15", "A lot, over 15 positions"],
];

/** @param {HTMLInputElement} field */
const positive = ({ valueAsNumber }) => (valueAsNumber > 0 ? valueAsNumber : undefined);

/** The questions about some files, each as a list to pick from. An answer stays until other files are chosen. */
class Answers {
  /** @type {Map<string, { element: HTMLElement, select: HTMLSelectElement, choices: Choice[] }>} */
  #fields = new Map();

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /**
   * The fields of these questions, with the first choice picked in those that are new.
   * @param {Question[]} questions
   */
  ask(questions) {
    return questions.map(({ prompt, choices }) => {
      const key = JSON.stringify([prompt, choices.map(({ value }) => value).sort()]);
      const known = this.#fields.get(key);
      if (known) return known.element;
      const select = setChoices(
        h("select", { onchange: this.changed }),
        choices.map(({ label }, nth) => [String(nth), label]),
      );
      const element = row(labeled(prompt, select));
      this.#fields.set(key, { element, select, choices });
      return element;
    });
  }

  get elements() {
    return [...this.#fields.values()].map(({ element }) => element);
  }

  /** Later answers go before earlier ones. */
  get query() {
    const query = new URLSearchParams();
    for (const { select, choices } of this.#fields.values()) {
      const { option, value } = choices[select.selectedIndex];
      query.set(option, option === "column" ? `${query.get(option) ?? ""},${value}` : value);
    }
    return query;
  }
}

/**
 * The host's controls for a tracker's files. They stay on this page.
 * @param {Room} room
 * @param {() => string} species the chosen one, whose sight the animals are given
 * @param {() => void} changed
 */
export function tracksPicker(room, species, changed) {
  /** @type {File[]} */
  let files = [];
  /** @type {File | undefined} */
  let sample;
  /** @type {TracksReport | undefined} */
  let report;
  /** World units to one of the table's lengths. */
  let scale = 1;
  let asked = 0;
  // While a question is open, its button sends the answers.
  const newAnswers = () => new Answers(() => report && measure());
  let answers = newAnswers();

  const fault = new FaultLine();
  const status = h("div", { role: "status" });
  const questions = h("div", { class: "section" });
  const number = (/** @type {() => unknown} */ onchange) =>
    h("input", { type: "number", min: 0, step: "any", onchange });
  const scaleField = number(() => measure());
  const rateField = number(changed);
  const smoothing = setChoices(h("select", { onchange: () => measure() }), SMOOTHING);
  const about = h("div", { class: "section" });
  const details = fold("How it was read", "tracks", about);
  const body = h("div", { class: "section", hidden: true }, h("div", {}, fault.element, status), questions, details);

  /** @param {number} [sight] in the table's unit */
  function send(sight) {
    const query = answers.query;
    query.set("ask", "true");
    if (sight) query.set("sight", String(sight));
    if (smoothing.value) query.set("smooth", smoothing.value);
    const form = new FormData();
    for (const file of files) form.append("file", file);
    return /** @type {Promise<TracksReport>} */ (
      request("POST", `tracks?${query}`, { secret: room.secret, body: form })
    );
  }

  /** Measures with the species' sight, at the scale that is given or else at one that suits the animals. */
  async function measured() {
    const sight = room.status.scenario.species[species()]?.sight || 60;
    const given = positive(scaleField);
    const reply = await send(given && sight / given);
    const all = reply.samples.flatMap((sample) => Object.values(sample.species));
    const fitting = Number(rounded((NEAREST * sight) / mean(all.flatMap(({ nearest }) => nearest ?? []))));
    if (given || !Number.isFinite(fitting)) return { reply, scale: given ?? 1 };
    const isAlike = (reply.length_unit ?? "px") === "px" && fitting <= ALIKE && fitting >= 1 / ALIKE;
    const scale = isAlike || reply.time_unit === "tick" ? 1 : fitting;
    return { reply: await send(sight / scale), scale };
  }

  async function measure() {
    const turn = ++asked;
    const name = files.length === 1 ? files[0].name : `${files.length} files`;
    fault.clear();
    remove.hidden = body.hidden = files.length === 0;

    fill(status, note(`Measuring ${name}…`));
    if (files.length === 0) return changed();
    if (files.reduce((bytes, { size }) => bytes + size, 0) > MOST_BYTES) {
      return fail(`${name} was not measured. The page takes 128 MB at most, so keep a part of its rows.`);
    }
    try {
      const result = await measured();
      if (turn !== asked) return;
      scale = result.scale;
      if (result.reply.samples.length > 0) show(name, result.reply);
      else ask(name, result.reply);
    } catch (error) {
      if (turn !== asked) return;
      if (!isMistake(error)) toastRefusal(error);
      fail(`${name} was not measured. ${isMistake(error) ? plain(asRefusal(error).message) : "Add it again."}`);
    }
  }

  /** @param {string} why */
  function fail(why) {
    fault.show(why);
    fill(status);
    offer(answers.elements);
  }

  /** @type {(name: string, doubt: TracksReport) => void} */
  function ask(name, doubt) {
    fill(status, note(`One more step for ${name}. `, ...doubt.notes.map(plain)));
    answers.ask(doubt.questions);
    offer(answers.elements);
  }

  /**
   * Takes the lines off the charts until these fields have been answered.
   * @param {HTMLElement[]} fields
   */
  function offer(fields) {
    report = undefined;
    details.hidden = true;
    fill(questions, fields, fields.length > 0 && row(button("Show the animals", measure, { icon: "yes" })));
    changed();
  }

  /** @type {(name: string, reply: TracksReport) => void} */
  function show(name, reply) {
    report = reply;
    const { notes, length_unit: length, time_unit: time, time_column: column } = reply;
    const [summary, ...others] = notes.map(plain);
    const isSample = files[0] === sample;
    fill(
      status,
      note(`The dotted lines are ${isSample ? "simulated fish, as a tracker would save them" : name}. ${summary}`),
      !positive(scaleField) &&
        scale !== 1 &&
        note(
          `Its lengths are multiplied by ${scale}, to suit how far the ${species()} see. `,
          "So compare how distances change, and not their size.",
        ),
    );
    const needsRate = !reply.frame_rate && reply.samples.length > 1;
    const times = time || !column ? `${time ?? "frame"}s` : `units of “${column}”`;
    fill(
      questions,
      isSample && row(button("Save the sample", () => saveFile(files[0], SAMPLE), { icon: "download" })),
      needsRate && row(labeled(`To compare speeds: how many ${times} make a second?`, rateField)),
    );
    answers.ask(reply.questions);
    scaleField.placeholder = rounded(scale);
    const { activeElement } = document;
    fill(
      about,
      others.map((text) => note(text)),
      answers.elements,
      row(labeled("Smooth the tracker’s jitter", smoothing)),
      row(labeled(`World units in one ${length ?? "of its lengths"}`, scaleField)),
    );
    details.hidden = false;
    if (activeElement instanceof HTMLElement && body.contains(activeElement)) activeElement.focus();
    changed();
  }

  /** @param {File[]} chosen */
  function choose(chosen) {
    files = chosen;
    // Choosing the same file again, once it is corrected, must count as a change.
    picker.value = scaleField.value = rateField.value = smoothing.value = "";
    answers = newAnswers();
    offer([]);
    measure();
  }

  async function trySample() {
    const turn = ++asked;
    const fetched = exchange("GET", "tracks/sample.csv", { secret: room.secret });
    if (!(await attempt(fetched)) || turn !== asked) return;
    sample = new File([(await fetched).bytes], SAMPLE, { type: "text/csv" });
    choose([sample]);
  }

  /** @type {HTMLInputElement} */
  const picker = h("input", {
    type: "file",
    multiple: true,
    "aria-label": "A table of tracks",
    hidden: true,
    onchange: () => picker.files?.length && choose([...picker.files]),
  });
  const add = button("Add real animals", () => picker.click(), {
    icon: "upload",
    title: "A tracker’s file as it was saved, or one for each animal",
  });
  const trial = button("Try a sample", trySample);
  const remove = button("Remove", () => choose([]), { icon: "close", hidden: true, "aria-label": "Remove tracks" });
  return {
    element: h("div", { class: "section" }, row(add, trial, remove, picker), body),
    measure,
    /** @type {() => Tracks | undefined} */
    tracks: () =>
      report && {
        samples: report.samples,
        scale,
        frameRate: report.frame_rate ?? positive(rateField),
        timeUnit: report.time_unit ?? undefined,
        kind: files[0] === sample ? "sample" : "real",
      },
  };
}
