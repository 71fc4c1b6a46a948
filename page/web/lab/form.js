// From a question to an experiment: what to change and to measure, and how long that will take.

import { asRefusal, request } from "../net/api.js";
import { backend } from "../net/backend.js";
import { whenChanged } from "../net/emitter.js";
import { METRICS } from "../net/metrics.js";
import { Throttle } from "../net/pacing.js";
import { showToClass } from "../room/showing.js";
import { inWords } from "../ui/refusals.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h, redraw } from "../ui/view.js";
import { bound, button, fold, labeled, note, options, row, select } from "../ui/widgets.js";
import { clock, namedChoices, titleOf } from "../ui/words.js";
import { metricsOf, numbersOf, switchesOf, USUAL_REPEATS, usualSpecies, usualTicks } from "./choices.js";
import { ask } from "./feed.js";
import { readValues } from "./values.js";

/** @import { Room } from "../net/room.js" */
/** @import { Experiment, RoomSummary, ScenarioEntry } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */
/** @import { Change } from "./choices.js" */

/** @param {number} seconds */
function duration(seconds) {
  if (seconds >= 90) return t("{count} minutes", { count: Math.round(seconds / 60) });
  return t("{count} seconds", { count: seconds > 20 ? 5 * Math.round(seconds / 5) : Math.ceil(seconds) });
}

/**
 * The other rooms and the built-in scenarios.
 * @type {(room: Room) => Promise<Change[][]>}
 */
async function rivalsOf(room) {
  /** @type {[{ rooms: RoomSummary[] }, ScenarioEntry[]]} */
  const [{ rooms }, builtIns] = await Promise.all([request("GET", "rooms"), request("GET", "scenarios")]);
  /** @type {(field: string, name: string, title: string) => Change} */
  const rival = (field, name, title) => ({
    key: `${field} ${name}`,
    label: t("This against {title}", { title }),
    fields: { [field]: name },
  });
  return [
    rooms.filter(({ name }) => name !== room.name).map(({ name }) => rival("against_room", name, name)),
    builtIns.map(({ name }) => rival("against", name, titleOf({ scenario_name: name }))),
  ];
}

/** @param {unknown} error */
function faultInWords(error) {
  const { faults, message } = asRefusal(error);
  const names = { seeds: t("Repeats"), ticks: t("Ticks in a run"), vary: t("Values to try") };
  const field = Object.entries(names).find(([key]) => (faults[0]?.path ?? message).startsWith(key))?.[1];
  return field ? `${field}: ${inWords(error)}` : inWords(error);
}

const form = component(
  (/** @type {Life} */ life, /** @type {{ room: Room, made: (experiment: Experiment) => void }} */ { room, made }) => {
    const first = room.status.scenario;
    const state = {
      ...{ change: "", values: "", metric: "", species: usualSpecies(first), from: "scenario", when: "last" },
      ...{ ticks: String(usualTicks(first)), repeats: String(USUAL_REPEATS), title: "" },
    };
    const rivals = life.poll(10_000, () => rivalsOf(room));
    /** @type {Change} */
    const nothing = { key: "nothing", label: t("Nothing: only repeat it"), fields: {} };
    let forecast = { text: "", isFault: false };
    let isCreating = false;

    /** @returns {[string, Change[]][]} */
    const groups = () => [
      [t("A slider"), numbersOf(room.status.scenario)],
      [t("A rule"), switchesOf(room.status.scenario)],
      [t("Another room"), rivals.value?.[0] ?? []],
      [t("Another scenario"), rivals.value?.[1] ?? []],
    ];
    const chosen = () => {
      const all = [...groups().flatMap(([, members]) => members), nothing];
      return all.find(({ key }) => key === state.change) ?? all[0];
    };
    const choose = (/** @type {string} */ key) => {
      state.change = key;
      state.values = chosen().values?.join(", ") ?? "";
    };
    choose(chosen().key);
    const metrics = () => metricsOf(room.status.scenario, state.species);
    const metric = () => (metrics().find(([name]) => name === state.metric) ?? metrics()[0])?.[0] ?? "";

    const body = () => {
      const { path, fields } = chosen();
      return {
        ...{ room: room.name, from_moment: state.from === "moment", ...fields },
        ...(path && { vary: [{ path, values: readValues(state.values) }] }),
        ...{
          seeds: Number(state.repeats),
          ticks: Number(state.ticks),
          last: state.when === "last",
          metric: metric(),
          species: state.species,
        },
        ...(state.title.trim() && { title: state.title.trim() }),
      };
    };
    const showFault = (/** @type {unknown} */ error) => {
      forecast = { text: faultInWords(error), isFault: true };
      redraw();
    };
    const forecasts = new Throttle(
      async () => {
        const { runs, seconds, others } = await ask(room, "POST", "/forecast", body());
        const turns =
          others > 0 ? ` ${t("It takes turns with {count} others, so it may take longer.", { count: others })}` : "";
        forecast = {
          text: t("{count} runs will take about {time}.", { count: runs, time: duration(seconds) }) + turns,
          isFault: false,
        };
        life.redraw();
      },
      showFault,
      400,
    );
    forecasts.push(undefined);
    const forecastAnew = whenChanged(
      () => [JSON.stringify(body()), room.status.run],
      () => forecasts.push(undefined),
    );

    const create = async (/** @type {boolean} */ predict) => {
      if (isCreating) return;
      isCreating = true;
      /** @type {Experiment | void} */
      const experiment = await ask(room, "POST", "", { ...body(), predict }).catch(showFault);
      if (experiment && predict)
        await attempt(showToClass(room, { shown_experiment: experiment.id, hide_verdict: true }));
      isCreating = false;
      if (experiment) made(experiment);
    };
    /** @type {(label: string, key: keyof typeof state, choices: [string, string][], value?: string) => ReturnType<typeof labeled>} */
    const choice = (label, key, choices, value = state[key]) =>
      labeled(
        label,
        select(choices, value, (to) => Object.assign(state, { [key]: to })),
      );
    const whole = { type: "number", min: 1, step: 1, inputmode: "numeric" };
    const optionsOf = (/** @type {Change[]} */ changes) => options(changes.map(({ key, label }) => [key, label]));

    return () => {
      forecastAnew();
      const change = chosen();
      const filled = groups().filter(([, members]) => members.length > 0);
      const menu = [
        filled.map(([label, members]) => h("optgroup", { key: label, label }, optionsOf(members))),
        optionsOf([nothing]),
      ];
      const values = bound(state, "values", { autocomplete: "off", autocapitalize: "off" });
      return h(
        "div",
        { class: "group experiment-form" },
        h("h2", {}, t("A new experiment")),
        row(
          labeled(t("What to change"), { ...select([], change.key, choose), children: menu }),
          change.path && labeled(t("Values to try"), values),
        ),
        row(
          choice(t("What to measure"), "metric", metrics(), metric()),
          choice(t("Of"), "species", namedChoices(Object.keys(room.status.scenario.species))),
        ),
        row(
          choice(t("Start from"), "from", [
            ["scenario", t("The beginning")],
            ["moment", t("This moment")],
          ]),
          labeled(t("Repeats"), bound(state, "repeats", whole)),
        ),
        fold(t("Length and more"), () => [
          row(
            labeled(t("Ticks in a run"), bound(state, "ticks", whole)),
            METRICS.get(metric())?.kind !== "total" &&
              choice(t("Take it"), "when", [
                ["last", t("At the end")],
                ["mean", t("Mean over time")],
              ]),
          ),
          note(
            t("Each run is {time} of world time, with a seed of its own.", {
              time: clock(Math.max(Number(state.ticks), 0)),
            }),
          ),
          room.isHost && row(labeled(t("Title"), bound(state, "title", { maxlength: 120 }))),
        ]),
        h(
          "div",
          { class: "group buttons last" },
          h("p", { class: forecast.isFault ? "forecast fault" : "forecast", role: "status" }, forecast.text),
          row(
            button(t("Run"), () => create(false), { icon: "play", class: "button main grow" }),
            room.isHost &&
              !backend.isLocal &&
              change !== nothing &&
              button(t("Ask the class first"), () => create(true), { icon: "people" }),
          ),
        ),
      );
    };
  },
);

/**
 * The form starts afresh with each other scenario.
 * @param {{ room: Room, made: (experiment: Experiment) => void }} props
 */
export function experimentForm(props) {
  const { scenario, scenario_name } = props.room.status;
  return form({ key: [scenario_name, ...Object.keys(scenario.species)].join(), ...props });
}
