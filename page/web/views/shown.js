// What the host is showing the class in place of a room's world: one run, a comparison, a player's rules or an
// experiment's figure.

import { Feed } from "../lab/feed.js";
import { Emitter, whenChanged } from "../net/emitter.js";
import { Room } from "../net/room.js";
import { follow } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";
import { h } from "../ui/view.js";
import { loading } from "../ui/widgets.js";

/** @import { Stage } from "../draw/stage.js" */

/** @extends {Emitter<"change">} */
export class Shown extends Emitter {
  /** The room of the run, or the one that is compared. @type {Room | null} */
  #other = null;

  /** @param {Stage} stage */
  constructor(stage) {
    super();
    const { room } = stage;
    this.stage = stage;
    this.room = room;
    this.feed = new Feed(room);
    const policy = () => room.status.policy;
    const name = () => policy().shown_room ?? policy().compared_room;
    const openOther = () => {
      this.#other?.close();
      const wanted = name();
      const view = { controls_only: preferences.controlsOnly };
      this.#other = wanted && wanted !== room.name ? follow(new Room(wanted, { key: room.key, view })) : null;
    };
    const followFigure = () => this.feed.follow(policy().shown_experiment ?? null);
    room.on(
      "status",
      whenChanged(() => [name()], openOther),
    );
    room.on(
      "status",
      whenChanged(() => [policy().shown_experiment], followFigure),
    );
    room.on(
      "status",
      whenChanged(
        () => [name(), policy().shown_entry, policy().shown_experiment],
        () => this.emit("change"),
      ),
    );
    preferences.on("change", () => this.#other?.setView({ controls_only: preferences.controlsOnly }));
    openOther();
    followFigure();
  }

  /** What the policy asks for, if it is there. */
  get kind() {
    const other = this.#other;
    if (other?.status.name && other.link !== "gone") return this.room.status.policy.shown_room ? "run" : "comparison";
    if (this.room.status.policy.shown_entry != null) return "rules";
    return this.feed.experiment ? "figure" : null;
  }

  /** Whether the room's own world is no part of what is shown. */
  get hidesWorld() {
    return this.kind !== null && this.kind !== "comparison";
  }

  /**
   * It also stops the stage from drawing while it is covered.
   * @param {object} [options]
   * @param {boolean} [options.isCovered] whether something else covers the world and this
   * @param {boolean} [options.needsWorld] whether this screen must have the room's own world in view
   * @param {boolean} [options.isProjector]
   */
  view({ isCovered = false, needsWorld = false, isProjector = false } = {}) {
    const { room, feed } = this;
    const kind = needsWorld && this.hidesWorld ? null : this.kind;
    const other = /** @type {Room} */ (this.#other);
    this.stage.isCovered = isCovered || kind !== null;
    if (!kind || isCovered) return null;
    const pictures = () => import("./compare.js");
    const lab = () => Promise.all([import("../lab/result.js"), import("../lab/actions.js")]);
    const views = {
      run: () =>
        loading("run", pictures, (it) =>
          it.oneRun({ room: other, parent: room, metric: feed.experiment?.design.metric, isProjector }),
        ),
      comparison: () => loading("comparison", pictures, (it) => it.comparison({ rooms: [room, other], isProjector })),
      rules: () =>
        loading(
          "rules",
          () => import("../rules/listing.js"),
          (it) => it.shownEntry({ room }),
        ),
      figure: () =>
        loading("figure", lab, ([{ result }, { takeHome }]) =>
          h("div", {}, result(room, feed), !isProjector && feed.experiment && takeHome(room, feed.experiment)),
        ),
    };
    const isVote = kind === "figure" && feed.experiment?.state === "predicting";
    return h("div", { key: `${kind} ${other?.name}`, class: `shown ${isVote ? "vote" : kind}` }, views[kind]());
  }
}
