// Flying: the finger, the pointer or the arrow keys give the boid its goal, and the camera follows it.

import { clamp } from "../draw/camera.js";
import { offset } from "../draw/props.js";
import { whenChanged } from "../net/emitter.js";
import { ARROWS } from "../room/keyboard.js";
import { t } from "../ui/text.js";
import { toast } from "../ui/toast.js";
import { Steering } from "./steering.js";

/** @import { Point } from "../draw/camera.js" */
/** @import { Tools } from "../room/tools.js" */
/** @import { Tool } from "../room/types.js" */
/** @import { Player } from "./player.js" */

/** At take-off the view closes in until its shorter side is this many units, or this many times a boid's sight. */
const VIEW = { units: 480, sights: 3 };
/** Milliseconds over which the camera catches up with the boid. */
const CAMERA_MS = 160;
/** Pixels beyond the world's edge that the view shows, so that a finger can lead the boid across it. */
const OVERSHOOT = 130;
/** Pixels ahead of the boid at which an arrow key puts the goal. */
const KEY_REACH = 130;
/** In a world that wraps, a boid takes the shortest way. A goal within this share of a side is reached the plain way. */
const LONGEST_WAY = 0.45;
/** These have their own use for the arrow keys. */
const TAKES_ARROWS = "input:not([name=tool]), select, textarea, [role=tab], [role=tabpanel], dialog *";

export class Pilot {
  /** Where they want to go, in the world. It is drawn before the server has heard of it. @type {Point | null} */
  aim = null;
  /** Where a finger is down or the mouse is, on screen. @type {Point | null} */
  #pointer = null;
  /** @type {Set<number>} */
  #fingers = new Set();
  /** @type {Set<string>} */
  #arrows = new Set();
  #followedAt = 0;
  #hasZoomed = false;

  /**
   * @param {Player} player
   * @param {Tools} tools
   */
  constructor(player, tools) {
    const { stage, room } = player;
    this.player = player;
    this.tools = tools;
    this.stage = stage;
    this.steering = new Steering(room);
    tools.offerFirst = () => (player.flies ? [this.#tool] : []);
    player.on("change", () => {
      this.#hasZoomed &&= player.isIn;
    });
    // The camera has one boid to follow: their own with Fly, and any other with Ask why.
    tools.on("chosen", () => tools.current.steers && this.#closeIn());
    tools.follower.on("chosen", () => tools.current.steers && tools.choose("why"));
    player.on("took off", () => this.#takeOff());
    const forget = whenChanged(
      () => [room.link, room.status.run, room.status.round, player.barred],
      () => this.steering.forget(),
    );
    room.on("status", forget);
    room.on("link", forget);
    stage.signals.on("advanced", () => this.#follow());
    // The picture may stand still, or be slow to draw, while the finger moves on.
    setInterval(() => this.#steer(), 20);
    this.#listenToPointers();
    this.#listenToKeys();
  }

  /** Whether the tool is in hand, with a boid to fly. */
  get isFlying() {
    return this.player.lead !== null && this.player.flies && this.tools.current.id === "fly";
  }

  /** @returns {Tool} */
  get #tool() {
    const { player } = this;
    const way = matchMedia("(pointer: coarse)").matches
      ? t("Hold a finger where your boid should fly.")
      : t("Point where your boid should fly, or use the arrow keys.");
    return {
      id: "fly",
      label: t("Fly"),
      icon: "fly",
      hint: player.isIn ? way : "",
      steers: player.isIn,
      tap: () => player.isIn || toast(player.barred ?? t("Press Play to get a boid of your own.")),
    };
  }

  #takeOff() {
    const { stage, player, tools } = this;
    if (!player.flies) return stage.camera.centerOn(this.#place ?? stage.camera);
    this.aim = null;
    if (this.#hasZoomed) return;
    this.#hasZoomed = true;
    tools.choose("fly");
  }

  #closeIn() {
    const { stage, player, tools } = this;
    const { camera } = stage;
    tools.follower.follow(null);
    const { species } = player.room.status.scenario;
    const sight = Math.max(0, ...(player.table?.species ?? []).map((name) => species[name]?.sight ?? 0));
    const { width, height } = camera.screen;
    const scale = Math.min(width, height) / Math.max(VIEW.units, VIEW.sights * sight);
    const filling = Math.max(width / camera.world.width, height / camera.world.height);
    camera.zoom(Math.max(scale, filling) / camera.scale);
  }

  /** Where the lead boid is drawn. */
  get #place() {
    return this.player.lead === null ? null : this.stage.playback.locate(this.player.lead);
  }

  #follow() {
    const now = performance.now();
    const share = 1 - Math.exp((this.#followedAt - now) / CAMERA_MS);
    this.#followedAt = now;
    const place = this.isFlying && this.#place;
    const { camera } = this.stage;
    camera.overshoot = this.player.flies && this.player.isIn ? OVERSHOOT : 0;
    if (!place) return;
    const { x, y } = camera.nearestMiddle(place);
    const dx = x - camera.x;
    const dy = y - camera.y;
    if (Math.hypot(dx, dy) * camera.scale > 0.5) camera.centerOn(offset(camera, dx * share, dy * share));
    this.#steer();
  }

  #steer() {
    const place = this.isFlying && !this.player.barred && !document.hidden && this.#place;
    if (!place) return;
    const { camera } = this.stage;
    const aim = this.#aimOfKeys(place) ?? (this.#pointer ? camera.toWorld(this.#pointer) : this.#lastAim(place));
    if (!aim) return;
    if (aim.x !== this.aim?.x || aim.y !== this.aim?.y) this.stage.redrawMarks();
    this.aim = aim;
    this.steering.offer(this.player.boids, this.#goalFor(aim, place));
  }

  /**
   * Where they last aimed. If that was over an edge that the boid has now crossed, it is the same point on this side.
   * @param {Point} place
   */
  #lastAim(place) {
    const { width, height } = this.stage.camera.world;
    /** @type {(aim: number, at: number, side: number) => number} */
    const near = (aim, at, side) => (aim >= 0 && aim < side ? aim : aim - side * Math.round((aim - at) / side));
    if (!this.aim || !this.player.room.world.legend?.wrap) return this.aim;
    return { x: near(this.aim.x, place.x, width), y: near(this.aim.y, place.y, height) };
  }

  /** @param {Point} place */
  #aimOfKeys(place) {
    const [x, y] = [0, 1].map((axis) => [...this.#arrows].reduce((sum, key) => sum + ARROWS[key][axis], 0));
    if (x === 0 && y === 0) return null;
    const reach = KEY_REACH / this.stage.camera.scale / Math.hypot(x, y);
    return offset(place, x * reach, y * reach);
  }

  /**
   * The whole-numbered point in the world that leads from `place` toward `aim`.
   * @type {(aim: Point, place: Point) => Point}
   */
  #goalFor(aim, place) {
    const { width, height } = this.stage.camera.world;
    const wraps = this.player.room.world.legend?.wrap;
    const [dx, dy] = [aim.x - place.x, aim.y - place.y];
    const isInside = aim.x >= 0 && aim.x < width && aim.y >= 0 && aim.y < height;
    // An aim over an edge asks for the way across it.
    const share =
      wraps && isInside ? Math.min(1, LONGEST_WAY / Math.max(Math.abs(dx) / width, Math.abs(dy) / height)) : 1;
    const { x, y } = share < 1 ? offset(place, dx * share, dy * share) : aim;
    /** @type {(value: number, side: number) => number} */
    const fit = (value, side) =>
      clamp(Math.round(wraps ? value - side * Math.floor(value / side) : value), 0, Math.ceil(side) - 1);
    return { x: fit(x, width), y: fit(y, height) };
  }

  #listenToPointers() {
    const { stage } = this;
    /** @param {PointerEvent} event */
    const point = (event) => {
      const { left, top } = stage.getBoundingClientRect();
      const isPointing =
        event.pointerType === "mouse" || (this.#fingers.size === 1 && this.#fingers.has(event.pointerId));
      this.#pointer = isPointing ? { x: event.clientX - left, y: event.clientY - top } : null;
      this.#steer();
    };
    stage.addEventListener("pointerdown", (event) => {
      this.#fingers.add(event.pointerId);
      point(event);
    });
    stage.addEventListener("pointermove", point);
    for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
      stage.addEventListener(type, ({ pointerId, pointerType }) => {
        // The last finger of a pinch does not steer.
        this.#fingers.clear();
        if (pointerType !== "mouse" || !stage.hasPointerCapture(pointerId)) this.#pointer = null;
      });
    }
  }

  #listenToKeys() {
    /** @param {KeyboardEvent} event */
    const pressed = (event) => {
      const isTaken = event.ctrlKey || event.metaKey || event.altKey || document.activeElement?.matches(TAKES_ARROWS);
      if (!(event.key in ARROWS) || isTaken || !this.tools.current.steers) return;
      event.preventDefault();
      event.stopPropagation();
      this.#arrows.add(event.key);
      this.#pointer = null;
      this.#steer();
    };
    addEventListener("keydown", pressed, { capture: true });
    addEventListener("keyup", ({ key }) => this.#arrows.delete(key));
    addEventListener("blur", () => this.#arrows.clear());
  }
}
