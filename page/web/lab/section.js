// The lab: the host's tab, and what a student opens. It shows the form and the list, or one experiment.

import { whileShown } from "../net/pacing.js";
import { fill, h, onChange } from "../ui/dom.js";
import { attempt } from "../ui/toast.js";
import { button, dot, group, note, toggle } from "../ui/widgets.js";
import { percent } from "../ui/words.js";
import { actionsOn } from "./actions.js";
import { ask } from "./ask.js";
import { experimentForm } from "./form.js";
import { Result } from "./result.js";

/** @import { Room } from "../net/room.js" */
/** @import { ExperimentSummary } from "./types.js" */

/**
 * The room's experiments. A student sees the host's and their own.
 * @param {Room} room
 * @param {(id: number) => void} open
 */
function experimentList(room, open) {
  const list = h("ul", { class: "experiments" });
  const element = group("Experiments so far", list);
  /** @type {ExperimentSummary[]} */
  let all = [];
  /** @param {ExperimentSummary} summary */
  const item = ({ id, title, author, state, done, runs }) => {
    const status = { predicting: "voting", running: percent(done / runs), done: "", canceled: "stopped" }[state];
    const facts = [author?.name, status, id === room.status.policy.shown_experiment && "shown to the class"];
    const about = h("small", {}, author && dot(author.color), facts.filter(Boolean).join(" · "));
    return h("li", {}, h("button", { type: "button", "data-key": id, onclick: () => open(id) }, title, about));
  };
  const draw = onChange(
    () => ({
      listed: all.filter(({ author }) => room.isHost || !author || author.id === room.participant?.id),
      shown: room.status.policy.shown_experiment,
    }),
    ({ listed }) => fill(list, listed.length > 0 ? listed.map(item) : h("li", { class: "note" }, "None yet.")),
  );
  whileShown(element, 2000, async () => {
    all = (await ask(room, "GET", `?${new URLSearchParams({ room: room.name })}`)).experiments;
    draw();
  });
  return element;
}

/** @param {Room} room */
function studentsSwitch(room) {
  const show = () => Object.assign(input, { checked: Boolean(room.status.policy.experiments) });
  const { element, input } = toggle(
    "Let students run experiments",
    async (on) => (await attempt(room.command({ type: "set_policy", policy: { experiments: on } }))) ?? show(),
    "Small ones, one at a time each. They take turns.",
  );
  room.on(
    "status",
    onChange(() => room.status.policy.experiments, show),
  );
  show();
  return element;
}

/** @param {Room} room */
export function labSection(room) {
  const actions = h("div", { class: "group" });
  const result = new Result(room, {
    changed: () => update(),
    picked: room.isHost ? ({ run }) => result.choose(run) : undefined,
  });
  const form = experimentForm(room, (experiment) => result.show(experiment));
  const front = h(
    "div",
    { class: "section" },
    form,
    room.isHost && studentsSwitch(room),
    experimentList(room, (id) => result.follow(id)),
  );
  const back = button("All experiments", () => result.show(null), { icon: "lab" });
  const detail = h("div", { class: "section", tabindex: -1 }, result.element, actions, back);
  const barred = note();
  form.after(barred);
  const element = h("div", { class: "lab" }, front, detail);

  const showActions = onChange(
    () => [result.experiment?.id, result.experiment?.state, result.chosen, room.status.policy.shown_experiment],
    () => fill(actions, actionsOn(room, result)),
  );
  const update = () => {
    const isTurning = front.hidden !== result.isOpen && element.contains(document.activeElement);
    front.hidden = result.isOpen;
    detail.hidden = !result.isOpen;
    // The button that was pressed is gone, and the other side begins at its top.
    if (isTurning) (result.isOpen ? detail : front).focus({ preventScroll: true });
    if (isTurning) element.closest("dialog, [role=tabpanel]")?.scrollTo(0, 0);
    const mayRun = room.isHost || Boolean(room.status.policy.experiments && room.participant);
    form.hidden = !mayRun || room.barred() !== null;
    barred.textContent = (mayRun && room.barred()) || "";
    showActions();
  };
  front.tabIndex = -1;
  room.on("status", update);
  result.follow(room.status.policy.shown_experiment ?? null);
  return { element, result };
}
