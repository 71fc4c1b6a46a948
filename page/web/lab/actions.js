// What can be done with an experiment: start, stop, show it, watch one of its runs, and take it home.

import { apiUrl } from "../net/api.js";
import { backend } from "../net/backend.js";
import { showRun, showToClass } from "../room/showing.js";
import { confirm } from "../ui/dialog.js";
import { download } from "../ui/download.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { button, fold, form, linkButton, note, row, select, submitButton } from "../ui/widgets.js";
import { exact } from "../ui/words.js";
import { ask } from "./feed.js";
import { isWithheld } from "./result.js";
import { labelInWords } from "./wording.js";

/** @import { Room } from "../net/room.js" */
/** @import { Experiment } from "../net/types.js" */
/** @import { Children, View } from "../ui/view.js" */
/** @import { Feed } from "./feed.js" */

/** @param {Experiment} experiment */
export const hasResults = ({ done, state }) => done > 0 && state !== "running";

/** @type {(room: Room, experiment: Experiment, chosen: number | null, picked: (run: number) => void) => View} */
export function runPicker(room, { id, outcomes, design, done }, chosen, picked) {
  /** @type {[string, string][]} */
  const rounds = Array.from({ length: done }, (_, run) => [String(run), t("Round {number}", { number: run + 1 })]);
  /** @type {[string, string][]} */
  const dots = outcomes.flatMap(({ label, points }) =>
    points.map(({ run, seed, value }) => {
      const reading = value == null ? t("no value") : exact(Number(value.toPrecision(4)));
      return /** @type {[string, string]} */ ([
        String(run),
        t("{label}, seed {seed}: {reading}", { label: labelInWords(label), seed, reading }),
      ]);
    }),
  );
  const [runs, label] = design.entries ? [rounds, t("Pick a round")] : [dots, t("Pick a dot")];
  const run = String(chosen ?? runs[0][0]);
  const open = () =>
    attempt(ask(room, "POST", `/${id}/rooms`, { run: Number(run) }).then(({ name }) => showRun(room, name)));
  return form(
    open,
    select(runs, run, (run) => picked(Number(run)), { "aria-label": label, title: label }),
    submitButton("screen", t("Show this run")),
  );
}

/** @type {(room: Room, experiment: Experiment) => View} */
export function takeHome(room, experiment) {
  const { id, files, command, design } = experiment;
  if (!hasResults(experiment) || (design.entries && !room.isHost)) return null;
  const address = (/** @type {string} */ file) => apiUrl(`experiments/${id}/${file}`);
  const link = (/** @type {string} */ label, /** @type {string} */ file) =>
    room.isHost
      ? button(label, () => download(`experiments/${id}/${file}`, room.key), { icon: "download" })
      : linkButton("download", label, address(file), { download: true });
  return h(
    "div",
    { class: "group take-home" },
    row(
      link(t("Figure"), "figure.png"),
      // Chrome blocks the download of an SVG from a page that came over plain HTTP. From a tab of its own it can be saved.
      isSecureContext || backend.isLocal || design.entries
        ? link("SVG", "figure.svg")
        : linkButton("picture", "SVG", address("figure.svg?inline=true"), { target: "_blank" }),
      link(t("Table"), "table.csv"),
      Boolean(design.entries) && link(t("Rules and scores"), "entries.csv"),
    ),
    fold(t("Repeat it in a terminal"), () => [
      files.length > 0 && [
        note(t("Save this where you run the command:")),
        row(files.map((name, index) => link(name, `source?file=${index}`))),
      ],
      h("pre", { class: "command", tabindex: 0 }, command),
    ]),
  );
}

/**
 * The buttons that stay in view.
 * @type {(room: Room, feed: Feed, experiment: Experiment) => Children}
 */
export function mainActions(room, feed, experiment) {
  const { id, state, author } = experiment;
  const isShown = room.status.policy.shown_experiment === id;
  // What the class is looking at is the host's alone to end.
  const isOwn = room.isHost || (!isShown && author != null && author.id === room.participant?.id);
  const change = async (/** @type {string} */ action) =>
    feed.show((await attempt(ask(room, "POST", `/${id}/${action}`))) || experiment);
  const act = async () => {
    if (isShown) await attempt(showToClass(room, {}));
    if (await attempt(ask(room, "DELETE", `/${id}`))) feed.show(null);
  };
  const remove = () =>
    confirm({ question: t("Remove this experiment?"), yes: t("Remove it"), act }, t("Its table and figure go too."));
  const show = () => attempt(showToClass(room, { shown_experiment: id, hide_verdict: true }));
  const reveal = () => attempt(room.setPolicy({ hide_verdict: false }));
  const main = { class: "button main" };
  return [
    room.isHost && [
      !isShown && !backend.isLocal && button(t("Show the class"), show, { icon: "screen", ...main }),
      state === "predicting" && button(t("Close the vote and run"), () => change("start"), { icon: "play", ...main }),
      state === "done" &&
        isWithheld(room, experiment) &&
        button(t("Reveal the verdict"), reveal, { icon: "eye", ...main }),
    ],
    isOwn &&
      (state === "running"
        ? button(t("Stop"), () => change("cancel"), { icon: "close" })
        : button(t("Remove"), remove, { icon: "erase" })),
  ];
}
