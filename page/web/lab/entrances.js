// How the lab reaches a student's phone and the projector. The rest of it loads only once there is something to see.

import { asRefusal } from "../net/api.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h, onChange, setText } from "../ui/dom.js";
import { button } from "../ui/widgets.js";
import { ask } from "./ask.js";

/** @import { Room } from "../net/room.js" */

/**
 * A student's way in. A question to the class opens by itself.
 * @param {Room} room
 */
export function labButton(room) {
  /** @type {ReturnType<typeof import("./section.js").labSection> | null} */
  let lab = null;
  const open = async () => {
    const { labSection } = await import("./section.js");
    lab ??= labSection(room);
    lab.result.follow(room.status.policy.shown_experiment ?? null);
    if (!lab.element.isConnected) openDialog("Lab", lab.element);
  };
  const element = button("", open, { icon: "lab", class: "button floating", hidden: true });
  const update = onChange(
    () => ({ id: room.status.policy.shown_experiment, mayRun: room.status.policy.experiments }),
    ({ id, mayRun }) => {
      element.hidden = room.isHost || (id === undefined && !mayRun);
      setText(element.children[1], id === undefined ? "Try an experiment" : "See the experiment");
    },
  );
  const offerVote = onChange(
    () => room.status.policy.shown_experiment,
    async (id) => {
      if (id === undefined || !room.participant) return;
      const experiment = await ask(room, "GET", `/${id}`).catch(asRefusal);
      if (experiment.state === "predicting" && experiment.room === room.name) open();
    },
  );
  room.on("status", () => [update(), offerVote()]);
  update();
  offerVote();
  return element;
}

/**
 * The experiment that the host is showing, which takes the place of the world.
 * @param {Room} room
 */
export function labScreen(room) {
  const element = h("div", { class: "lab-screen", hidden: true });
  /** @type {import("./result.js").Result | null} */
  let result = null;
  const changed = () => {
    element.hidden = !result?.isOpen;
    element.classList.toggle("wide", Boolean(result?.experiment && result.experiment.state !== "predicting"));
  };
  const update = onChange(
    () => room.status.policy.shown_experiment,
    async (id) => {
      if (id === undefined && !result) return;
      const { Result } = await import("./result.js");
      result ??= new Result(room, { changed });
      fill(element, result.element);
      result.follow(room.status.policy.shown_experiment ?? null);
    },
  );
  room.on("status", update);
  update();
  return element;
}
