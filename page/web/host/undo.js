// Undo and redo, which the server keeps, and the offer to go back for boids that a change has cost.

import { whenChanged } from "../net/emitter.js";
import { t } from "../ui/text.js";
import { attempt, toast } from "../ui/toast.js";
import { h, redraw } from "../ui/view.js";
import { button, iconButton } from "../ui/widgets.js";
import { deed } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { Destination, Undone } from "../net/types.js" */

export class Undo {
  /** The moment before the change that was last undone, if that harmed the boids. @type {Destination | null} */
  #offer = null;

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
    const withdraw = () => {
      this.#offer = null;
    };
    room.on(
      "status",
      whenChanged(() => [room.status.run], withdraw),
    );
    // Any new change leaves nothing to redo.
    room.on(
      "status",
      whenChanged(
        () => [!room.status.redo],
        () => room.status.redo || withdraw(),
      ),
    );
    addEventListener("keydown", (event) => {
      const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
      // In a text field it undoes the typing.
      if (
        (key !== "z" && key !== "y") ||
        document.activeElement?.matches("textarea, [type=text], [type=number], [type=search]")
      )
        return;
      event.preventDefault();
      this.#send(key === "y" || event.shiftKey ? "redo" : "undo");
    });
  }

  /** @param {"undo" | "redo"} way */
  async #send(way) {
    await this.room.edited;
    /** @type {Undone | false} */
    const reply = await attempt(this.room.request("POST", way));
    if (!reply) return;
    const action = deed(reply.action) ?? "";
    this.#offer = reply.rewind ?? null;
    if (!reply.notes?.length)
      toast(way === "undo" ? t("Taken back: {action}.", { action }) : t("Put back: {action}.", { action }));
    redraw();
  }

  buttons() {
    const labels = { undo: t("Undo"), redo: t("Redo") };
    return /** @type {const} */ (["undo", "redo"]).map((way) => {
      const action = deed(this.room.status[way]);
      const props = {
        icon: way,
        class: "tool",
        title: action && `${labels[way]}: ${action}`,
        "aria-disabled": !this.room.status[way],
      };
      return button(labels[way], () => this.#send(way), props);
    });
  }

  offer() {
    const destination = this.#offer;
    const dismiss = () => {
      this.#offer = null;
    };
    const rewind = async () => (await attempt(this.room.request("POST", "rewind", destination))) && dismiss();
    const parts = destination && [
      h("p", {}, t("That change also cost or altered some boids.")),
      button(t("Bring them back"), rewind, { icon: "history", class: "button main" }),
      iconButton("close", t("Leave them as they are"), dismiss),
    ];
    return h("div", { class: destination ? "offer floating" : "offer", role: "status" }, parts);
  }
}
