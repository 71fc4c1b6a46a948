// The Experiment tab: the form and the list, or one experiment.

import { backend } from "../net/backend.js";
import { whenChanged } from "../net/emitter.js";
import { policySwitch } from "../room/policy-switch.js";
import { barred } from "../room/rights.js";
import { t } from "../ui/text.js";
import { afterDrawing, component, h } from "../ui/view.js";
import { button, dot, group, note, section } from "../ui/widgets.js";
import { dated, percent } from "../ui/words.js";
import { hasResults, mainActions, runPicker, takeHome } from "./actions.js";
import { ask, Feed } from "./feed.js";
import { experimentForm } from "./form.js";
import { result } from "./result.js";
import { titleIn, valuesIn } from "./wording.js";

/** @import { Room } from "../net/room.js" */
/** @import { Experiment, ExperimentSummary } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */

/** The room's experiments. A student sees the host's and their own. */
const experimentList = component(
  (/** @type {Life} */ life, /** @type {{ room: Room, open: (id: number) => void }} */ { room, open }) => {
    const query = `?${new URLSearchParams({ room: room.name })}`;
    const list = life.poll(
      2000,
      () => /** @type {Promise<{ experiments: ExperimentSummary[] }>} */ (ask(room, "GET", query)),
    );
    /** @param {ExperimentSummary} summary */
    const item = (summary) => {
      const { id, author, state, done, runs, created } = summary;
      const status = {
        predicting: t("voting"),
        running: percent(done / runs),
        done: "",
        canceled: t("stopped after {done} of {runs} runs", { done, runs }),
      };
      const facts = [
        author?.name,
        created && dated(created),
        status[state],
        id === room.status.policy.shown_experiment && t("shown to the class"),
      ];
      const about = h("small", {}, author && dot(author.color), facts.filter(Boolean).join(" · "));
      return h(
        "li",
        { key: id },
        h(
          "button",
          { type: "button", onclick: () => open(id) },
          h("strong", {}, titleIn(summary)),
          h("span", {}, valuesIn(summary)),
          about,
        ),
      );
    };
    return () => {
      const listed = list.value?.experiments.filter(
        ({ author }) => room.isHost || !author || author.id === room.participant?.id,
      );
      return group(
        t("Experiments so far"),
        listed?.length === 0 ? note(t("None yet.")) : h("ul", { class: "experiments" }, listed?.map(item)),
      );
    };
  },
);

export const labSection = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  const feed = new Feed(room, life.signal);
  /** The run that is marked in the figure, and the experiment that it is of. */
  let marked = { id: -1, run: 0 };
  const followShown = () =>
    room.isHost && room.status.policy.shown_experiment != null && feed.follow(room.status.policy.shown_experiment);
  life.on(
    room,
    "status",
    whenChanged(() => [room.status.policy.shown_experiment], followShown),
  );
  followShown();
  // The button that was pressed is gone, and the other side begins at its top.
  const turned = whenChanged(
    () => [feed.id],
    () => {
      const hadFocus = life.element.contains(document.activeElement);
      afterDrawing(() => [
        life.element.parentElement?.scrollTo(0, 0),
        hadFocus && life.element.focus({ preventScroll: true }),
      ]);
    },
  );

  const front = () =>
    h(
      "div",
      { class: "columns", hidden: feed.id !== null },
      barred(room) ? note(barred(room)) : experimentForm({ room, made: (experiment) => feed.show(experiment) }),
      section(
        room.isHost &&
          !backend.isLocal &&
          policySwitch(
            room,
            "experiments",
            t("Let students run experiments"),
            t("Small ones, one at a time each. They take turns."),
          ),
        experimentList({ room, open: (id) => feed.follow(id) }),
      ),
    );
  /** @param {Experiment} experiment */
  const detail = (experiment) => {
    const { id } = experiment;
    const chosen = marked.id === id ? marked.run : null;
    const picked = (/** @type {number} */ run) => {
      marked = { id, run };
    };
    return h(
      "div",
      { class: "detail" },
      h(
        "div",
        { class: "row buttons" },
        button(t("All experiments"), () => feed.show(null), { icon: "back" }),
        mainActions(room, feed, experiment),
        room.isHost && hasResults(experiment) && runPicker(room, experiment, chosen, picked),
      ),
      result(room, feed, room.isHost ? { chosen, picked } : undefined),
      takeHome(room, experiment),
    );
  };
  return () => {
    turned();
    return h("div", { class: "section lab", tabindex: -1 }, front(), feed.experiment && detail(feed.experiment));
  };
});
