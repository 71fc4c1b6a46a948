// Real animals beside the model: the server measures a tracker's files, and the charts show that as more lines.

import { exchange, request } from "../net/api.js";
import { saveFile } from "../ui/download.js";
import { FaultLine } from "../ui/fault-line.js";
import { inWords, isMistake, plain } from "../ui/refusals.js";
import { served, t, worded } from "../ui/text.js";
import { attempt, notesOf, toastRefusal } from "../ui/toast.js";
import { h, redraw } from "../ui/view.js";
import { button, fileButton, fold, labeled, note, row, section, select } from "../ui/widgets.js";
import { named } from "../ui/words.js";
import { mean } from "./real-lines.js";

/** @import { Room } from "../net/room.js" */
/** @import { Question, TracksReport } from "../net/types.js" */
/** @import { Tracks } from "./real-lines.js" */

const SAMPLE = "sample-fish.csv";
/** The most that the server takes in one request, less room for the files' names. */
const MOST_BYTES = 127 * 2 ** 20;
/** Unless a scale is given, the animals' nearest neighbor is put at this share of the species' sight. */
const NEAREST = 1 / 3;
/** Lengths with no unit are taken as the world's own if that would change them by less than this factor. */
const ALIKE = 3;

/** What is known of one choice of files. */
class Upload {
  /** Each question that has been asked, with the place of its answer. @type {Map<string, Question & { chosen: number }>} */
  questions = new Map();
  /** @type {TracksReport | undefined} */
  report;
  /** What has to be answered before anything can be measured. @type {string[]} */
  doubts = [];
  /** World units to one of the table's lengths. */
  scale = 1;
  isMeasuring = false;
  /** As typed. */
  given = { scale: "", rate: "", smooth: "" };

  /** @param {File[]} files */
  constructor(files, isSample = false) {
    this.files = files;
    this.isSample = isSample;
    this.name = files.length === 1 ? files[0].name : t("{count} files", { count: files.length });
  }

  /** @param {Question[]} questions those that are new get their first choice */
  ask(questions) {
    for (const question of questions) {
      const key = JSON.stringify([question.prompt, question.choices.map(({ value }) => value).sort()]);
      if (!this.questions.has(key)) this.questions.set(key, { ...question, chosen: 0 });
    }
  }

  /** @type {(room: Room, sight?: number) => Promise<TracksReport>} */
  send(room, sight) {
    const query = new URLSearchParams({ ask: "true" });
    // Later answers go before earlier ones.
    for (const { choices, chosen } of this.questions.values()) {
      const { option, value } = choices[chosen];
      query.set(option, option === "column" ? `${query.get(option) ?? ""},${value}` : value);
    }
    if (sight) query.set("sight", String(sight));
    if (this.given.smooth) query.set("smooth", this.given.smooth);
    const body = new FormData();
    for (const file of this.files) body.append("file", file);
    return request("POST", `tracks?${query}`, { secret: room.secret, body });
  }

  /**
   * Measures with a species' sight, at the scale that is given or else at one that suits the animals.
   * @param {Room} room
   * @param {number} sight
   */
  async measured(room, sight) {
    const given = positive(this.given.scale);
    const reply = await this.send(room, given && sight / given);
    const all = reply.samples.flatMap((sample) => Object.values(sample.species));
    const fitting = Number(((NEAREST * sight) / mean(all.flatMap(({ nearest }) => nearest ?? []))).toPrecision(3));
    if (given || !Number.isFinite(fitting)) return { reply, scale: given ?? 1 };
    const isAlike = (reply.length_unit ?? "px") === "px" && fitting <= ALIKE && fitting >= 1 / ALIKE;
    const scale = isAlike || reply.time_unit === "tick" ? 1 : fitting;
    return { reply: await this.send(room, sight / scale), scale };
  }
}

/** @param {string} typed */
const positive = (typed) => (Number(typed) > 0 ? Number(typed) : undefined);

/** The host's controls for a tracker's files. They stay on this page. */
export class RealAnimals {
  /** @type {Upload | null} */
  #upload = null;
  #asked = 0;
  #fault = new FaultLine({ keepsText: true });

  /**
   * @param {Room} room
   * @param {() => string} species the chosen one, whose sight the animals are given
   */
  constructor(room, species) {
    this.room = room;
    this.species = species;
  }

  /** @returns {Tracks | undefined} */
  get tracks() {
    if (!this.#upload?.report) return undefined;
    const { report, scale, given, isSample } = this.#upload;
    const frameRate = report.frame_rate ?? positive(given.rate);
    return { samples: report.samples, scale, frameRate, timeUnit: report.time_unit ?? undefined, isSample };
  }

  measure = async () => {
    const [turn, upload] = [++this.#asked, this.#upload];
    this.#fault.clear();
    if (!upload) return;
    const fail = (/** @type {string} */ why) => {
      Object.assign(upload, { report: undefined, doubts: [], isMeasuring: false });
      this.#fault.show(`${t("{name} was not measured.", { name: upload.name })} ${why}`);
    };
    if (upload.files.reduce((bytes, { size }) => bytes + size, 0) > MOST_BYTES) {
      return fail(t("The page takes 128 MB at most, so keep a part of its rows."));
    }
    upload.isMeasuring = true;
    redraw();
    try {
      const { reply, scale } = await upload.measured(
        this.room,
        this.room.status.scenario.species[this.species()]?.sight || 60,
      );
      if (turn !== this.#asked) return;
      const report = reply.samples.length > 0 ? reply : undefined;
      Object.assign(upload, { scale, report, doubts: report ? [] : notesOf(reply), isMeasuring: false });
      upload.ask(reply.questions);
    } catch (error) {
      if (turn !== this.#asked) return;
      if (!isMistake(error)) toastRefusal(error);
      fail(isMistake(error) ? inWords(error) : t("Add it again."));
    }
  };

  /** @param {Upload | null} upload */
  #choose(upload) {
    this.#upload = upload;
    return this.measure();
  }

  #trySample = async () => {
    const turn = ++this.#asked;
    const reply = await attempt(exchange("GET", "tracks/sample.csv", { secret: this.room.secret }));
    if (reply && turn === this.#asked)
      await this.#choose(new Upload([new File([reply.bytes], SAMPLE, { type: "text/csv" })], true));
  };

  view() {
    const upload = this.#upload;
    const props = { multiple: true, "aria-label": t("A table of tracks") };
    return section(
      row(
        fileButton(t("Add real animals"), (files) => this.#choose(new Upload(files)), props),
        button(t("Try a sample"), this.#trySample),
        upload && button(t("Remove"), () => this.#choose(null), { icon: "close", "aria-label": t("Remove tracks") }),
      ),
      h(
        "div",
        {},
        this.#fault.view(),
        h(
          "div",
          { role: "status" },
          upload ? this.#status(upload) : note(t("A tracker’s file as it was saved, or one for each animal")),
        ),
      ),
      upload && (upload.report ? this.#details(upload, upload.report) : this.#openQuestions(upload)),
    );
  }

  /** @param {Upload} upload */
  #status({ name, isMeasuring, isSample, report, doubts, scale, given }) {
    if (isMeasuring) return note(t("Measuring {name}…", { name }));
    if (!report) return doubts.length > 0 && note([t("One more step for {name}.", { name }), ...doubts].join(" "));
    const lines = isSample
      ? t("The dotted lines are simulated fish, as a tracker would save them.")
      : t("The dotted lines are {name}.", { name });
    const scaled = t(
      "Its lengths are multiplied by {scale}, to suit how far the {species} see. So compare how distances change, and not their size.",
      { scale, species: named(this.species()) },
    );
    return [note(`${lines} ${notesOf(report)[0]}`), !positive(given.scale) && scale !== 1 && note(scaled)];
  }

  /** @param {Upload} upload */
  #answers(upload) {
    return [...upload.questions.values()].map((question) => {
      /** @type {[string, string][]} */
      const choices = question.choices.map(({ label, reason }, nth) => [String(nth), worded(reason) ?? label]);
      // While a question is open, its button sends the answers.
      const answer = (/** @type {string} */ nth) => {
        question.chosen = Number(nth);
        return upload.report && this.measure();
      };
      return row(labeled(plain(question.reason, question.prompt), select(choices, String(question.chosen), answer)));
    });
  }

  /** @param {Upload} upload */
  #openQuestions(upload) {
    return (
      upload.questions.size > 0 && [
        this.#answers(upload),
        row(button(t("Show the animals"), this.measure, { icon: "yes" })),
      ]
    );
  }

  /**
   * @param {Upload} upload
   * @param {TracksReport} report
   */
  #details(upload, report) {
    const { given, files, isSample, scale } = upload;
    const { length_unit: length, time_unit: time, time_column: column } = report;
    const give = (/** @type {keyof Upload["given"]} */ key, /** @type {string} */ value) => {
      given[key] = value;
      return key === "rate" || this.measure();
    };
    const number = (/** @type {"scale" | "rate"} */ key, placeholder = "") =>
      h("input", {
        ...{ type: "number", min: 0, step: "any", placeholder, value: given[key] },
        onchange: (/** @type {{ target: HTMLInputElement }} */ { target }) => give(key, target.value),
      });
    const times = time || !column ? served(`${time ?? "frame"}s`) : t("units of “{column}”", { column });
    /** @type {[string, string][]} */
    const smoothing = [
      ["", t("Not at all")],
      ["5", t("A little, over 5 positions")],
      ["15", t("A lot, over 15 positions")],
    ];
    return [
      isSample && row(button(t("Save the sample"), () => saveFile(files[0], SAMPLE), { icon: "download" })),
      !report.frame_rate &&
        report.samples.length > 1 &&
        row(labeled(t("To compare speeds: how many {times} make a second?", { times }), number("rate"))),
      fold(t("How it was read"), () =>
        section(
          notesOf(report)
            .slice(1)
            .map((text) => note(text)),
          this.#answers(upload),
          row(
            labeled(
              t("Smooth the tracker’s jitter"),
              select(smoothing, given.smooth, (value) => give("smooth", value)),
            ),
          ),
          row(
            labeled(
              length ? t("World units in one {length}", { length }) : t("World units in one of its lengths"),
              number("scale", String(scale)),
            ),
          ),
        ),
      ),
    ];
  }
}
