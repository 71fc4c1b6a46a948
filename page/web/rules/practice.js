// A player's practice world: their rules alone against the scenario's own boids, in a room that nobody else sees.

import { circle } from "../draw/props.js";
import { Room } from "../net/room.js";
import { roundClock } from "../play/round.js";
import { scoreInWords } from "../play/scores.js";
import { clockControls } from "../room/clock.js";
import { Follower } from "../room/follower.js";
import { pictureOf } from "../room/picture.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h, redraw } from "../ui/view.js";
import { button, iconButton } from "../ui/widgets.js";

/** @import { Stage } from "../draw/stage.js" */
/** @import { PlayerEntry } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */
/** @import { Work } from "./work.js" */

/** The highest speed that the server allows there. */
const FASTEST = 4;
/** A larger family needs no rings to be found. */
const MOST_RINGS = 100;

export class Practice {
  /** Null until the first try, and once that room has closed. @type {Room | null} */
  room = null;
  /** The rules of the latest try, with how they have done so far. @type {PlayerEntry | undefined} */
  tried;
  /** Asks why a boid there steers as it does. @type {Follower | null} */
  follower = null;
  /** The number among the tries of the one that is under way, and its run in the practice room. */
  current = { number: 0, run: 0 };

  /** @param {Work} work */
  constructor(work) {
    this.work = work;
  }

  async start() {
    const { room: home, entry } = this.work;
    const number = this.work.keep();
    const { name, run } = await home.seat.request("POST", "practice", entry);
    [this.current, this.tried] = [{ number, run }, undefined];
    if (name === this.room?.name) return;
    const room = new Room(name, { token: home.seat.secret });
    room.on("link", () => room.link === "gone" && room === this.room && this.close());
    room.on("status", redraw);
    await room.ready;
    this.close();
    if (room.link === "gone") room.close();
    else this.room = room;
  }

  close() {
    // A room that runs on unseen would take the server's time until its round ends.
    if (this.room && !this.room.status.paused) this.room.request("POST", "pause").catch(() => {});
    this.room?.close();
    [this.room, this.follower] = [null, null];
    redraw();
  }
}

/** @type {(stage: Stage, player: number) => number[]} */
const ownBoids = ({ playback }, player) => playback.current?.owned.get(player) ?? [];

/** @type {(stage: Stage, player: number) => void} */
function ringOwnBoids(stage, player) {
  stage.signals.on("painted", () => stage.redrawMarks());
  stage.marks.add(({ pen, camera, colors }) => {
    const [own, { current }] = [ownBoids(stage, player), stage.playback];
    Object.assign(pen, { strokeStyle: colors.ink, lineWidth: 1.25 });
    for (const index of current && own.length <= MOST_RINGS ? own : []) {
      circle(
        pen,
        camera.toScreen(stage.playback.place(/** @type {NonNullable<typeof current>} */ (current), index)),
        Math.max(16 * camera.scale, 8),
      );
      pen.stroke();
    }
  });
}

export const practiceWorld = component(
  (/** @type {Life} */ life, /** @type {{ practice: Practice, room: Room }} */ { practice, room }) => {
    const player = practice.work.room.participant?.id ?? 0;
    /** @type {Stage} */
    const stage = pictureOf(life, room, false, {
      tap: (at, reach) => follower.follow(stage.playback.nearest(at, reach), { centers: false }),
      grab: () => null,
      cursor: () => "help",
    });
    const follower = new Follower(stage);
    practice.follower = follower;
    ringOwnBoids(stage, player);
    life.poll(400, async () => {
      const { current } = practice;
      const isOver = room.status.run === current.run && room.status.round?.over;
      if (isOver && practice.tried && current === scored) return;
      const [entry] = (await room.request("GET", "entries")).entries;
      if (current !== practice.current) return;
      practice.tried = entry;
      if (isOver) practice.work.noteScore(current.number, entry.score);
      scored = isOver ? current : null;
    });
    /** The try whose last score has been noted. @type {Practice["current"] | null} */
    let scored = null;
    const askWhy = async () => {
      const ids = ownBoids(stage, player).map((index) => stage.playback.current?.ids[index] ?? 0);
      follower.follow(ids[(ids.indexOf(follower.id ?? -1) + 1) % ids.length] ?? null, { centers: false });
      if (!room.status.paused) await attempt(room.command({ type: "pause" }));
    };
    return () => {
      const { round, scenario } = room.status;
      const score = practice.tried?.score;
      return h(
        "div",
        { class: "practice", role: "group", "aria-label": t("Your practice world") },
        stage,
        h(
          "div",
          { class: "overlay top" },
          h(
            "div",
            { class: "standing" },
            roundClock({ room }),
            score != null &&
              h(
                "p",
                { class: round?.over ? "pill final" : "pill", role: "status", "aria-busy": !round?.over },
                round?.over && `${t("Try {number}:", { number: practice.current.number })} `,
                scoreInWords(scenario.play, score),
              ),
          ),
        ),
        h(
          "div",
          { class: "dock" },
          !round?.over && clockControls(room, FASTEST),
          h("div", { class: "tools" }, button(t("Ask why"), askWhy, { icon: "why", class: "tool" })),
          h(
            "div",
            {},
            iconButton("close", t("Close the practice world"), () => practice.close()),
          ),
        ),
      );
    };
  },
);
