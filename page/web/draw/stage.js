// <flock-stage>: a room's world on screen. From the back: the ground, the grass, the boids, and a sheet of marks over them.

import { Emitter } from "../net/emitter.js";
import { preferences } from "../ui/preferences.js";
import { AreaPredictor } from "./area-predictor.js";
import { Camera, clamp } from "./camera.js";
import { FlatPainter, penOf } from "./flat-painter.js";
import { GlPainter } from "./gl-painter.js";
import { GrassLayer } from "./grass.js";
import { hasLife, LifeMarks } from "./life-marks.js";
import { looksOf, stylesIn } from "./looks.js";
import { LEAST_LENGTH, THEMES } from "./palette.js";
import { Playback } from "./playback.js";
import { FEW_FOODS, Props } from "./props.js";

/** @import { Room } from "../net/room.js" */
/** @import { Look } from "./looks.js" */
/** @import { Snapshot } from "./snapshot.js" */
/** @import { Mark } from "./types.js" */

/** Milliseconds between pictures for a viewer who asks for stills. */
const STILL_MS = 1000;

export class Stage extends HTMLElement {
  playback = new Playback();
  /** @type {Emitter<"looks" | "advanced" | "painted">} */
  signals = new Emitter();
  /** @type {Look[]} */
  looks = [];
  /** @type {Set<Mark>} */
  marks = new Set();
  /** A projector enlarges labels, and the smallest boids. */
  textScale = 1;
  leastLength = LEAST_LENGTH.flock;
  ratio = 1;
  /** While something else takes its place on the page, it draws nothing. */
  isCovered = false;
  /** @type {GlPainter | FlatPainter} */
  painter;
  lifeMarks = new LifeMarks();

  #grass = new GrassLayer();
  #ground = Object.assign(document.createElement("div"), { className: "ground" });
  #sheet = document.createElement("canvas");
  #font = getComputedStyle(document.body).fontFamily;
  /** What the looks, the boids' picture and the layout were last made from. @type {unknown[]} */
  #looksFrom = [];
  #painted = { serial: 0, shown: -1, camera: -1, at: 0 };
  #predictor;
  #marksAreOld = true;
  #lastPicture = 0;
  #request = 0;
  /** @type {(() => void)[]} */
  #subscriptions = [];

  /**
   * @param {Room} room one that is ready
   * @param {{ framing?: "whole" | "roomy", flat?: boolean }} [options]
   */
  constructor(room, { framing = "whole", flat = false } = {}) {
    super();
    this.room = room;
    this.camera = new Camera(framing);
    this.camera.landmarks = () => (room.world.food.size <= FEW_FOODS ? [...room.world.food.values()] : []);
    this.#predictor = new AreaPredictor(this.camera);
    this.props = new Props(room);
    this.marks.add((sheet) => this.lifeMarks.draw(sheet));
    this.marks.add((sheet) => this.props.draw(sheet));
    this.painter = (flat ? null : GlPainter.create()) ?? new FlatPainter();
    this.painter.canvas.addEventListener("webglcontextlost", () => this.#fallBack());
    this.append(this.#ground, this.painter.canvas, this.#sheet);
    new ResizeObserver(() => this.#resize()).observe(this);
  }

  get theme() {
    return preferences.theme;
  }

  connectedCallback() {
    const restyle = () => (this.#updateLooks() ? this.#takeFrame() : this.redrawMarks());
    this.#subscriptions = [
      this.room.on("frame", () => this.#takeFrame()),
      this.room.on("status", restyle),
      preferences.on("change", restyle),
    ];
    this.#takeFrame();
    this.#request = requestAnimationFrame(this.#picture);
  }

  disconnectedCallback() {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    cancelAnimationFrame(this.#request);
  }

  redrawMarks() {
    this.#marksAreOld = true;
  }

  #fallBack() {
    const lost = this.painter.canvas;
    this.painter = new FlatPainter();
    lost.replaceWith(this.painter.canvas);
    this.#resize();
  }

  #resize() {
    const { width, height } = this.getBoundingClientRect();
    this.ratio = devicePixelRatio;
    this.camera.resize({ width, height });
    for (const canvas of [this.painter.canvas, this.#sheet]) {
      canvas.width = Math.round(width * this.ratio);
      canvas.height = Math.round(height * this.ratio);
    }
    // Sizing a canvas wipes it, and waiting for the next picture would flicker.
    this.#draw(performance.now());
  }

  /** @returns {boolean} whether they changed */
  #updateLooks() {
    const { legend } = this.room.world;
    const { scenario } = this.room.status;
    const { theme, colorByRule, calm } = preferences;
    const from = [legend, stylesIn(scenario), theme, colorByRule, calm];
    if (!legend || from.every((part, index) => part === this.#looksFrom[index])) return false;
    this.#looksFrom = from;
    this.looks = looksOf(legend, scenario, { theme, colorByRule, trails: !calm });
    this.camera.setWorld(legend);
    this.redrawMarks();
    this.signals.emit("looks");
    return true;
  }

  #takeFrame() {
    const { world } = this.room;
    this.#updateLooks();
    this.playback.take(world, this.looks, performance.now());
    this.#grass.take(world, this.room.status.scenario.grass?.regrow ?? 1, this.theme);
    if (!world.grass) this.#grass.canvas.remove();
    else if (!this.#grass.canvas.parentNode) this.#ground.after(this.#grass.canvas);
    if (world.propsChanged) this.redrawMarks();
  }

  /** @param {number} now */
  #picture = (now) => {
    this.#request = requestAnimationFrame(this.#picture);
    if (this.isCovered) return;
    // Moving to another screen changes the ratio and no size.
    if (this.ratio !== devicePixelRatio) this.#resize();
    const holdsStill = preferences.stills && this.room.rate > 0 && now - this.#painted.at < STILL_MS;
    if (holdsStill && this.camera.version === this.#painted.camera) return this.#drawMarks(now);
    this.playback.advance(now, this.room.rate);
    this.signals.emit("advanced");
    if (this.playback.newest) this.room.setView({ area: this.#predictor.area(now) });
    this.#draw(now);
  };

  /** @param {number} now */
  #draw(now) {
    const { camera, playback, ratio } = this;
    const { current, shown } = playback;
    if (!current) return;
    const last = this.#painted;
    if (camera.version !== last.camera) this.#layGround();
    if (camera.version !== last.camera || shown !== last.shown || current.serial !== last.serial) {
      this.#painted = { serial: current.serial, shown, camera: camera.version, at: now };
      const trail = Math.max(0, ...this.looks.map((look) => look.trail));
      const inTrail = (/** @type {Snapshot} */ { tick }) => tick <= current.tick && tick > shown - trail;
      const trails = trail > 0 ? playback.snapshots.filter(inTrail) : [];
      const wrap = this.room.world.legend?.wrap ?? false;
      const { rimShade } = THEMES[this.theme];
      this.painter.paint({
        camera,
        playback,
        current,
        trails,
        ratio,
        wrap,
        rimShade,
        leastLength: this.#leastLengthIn(current),
      });
      this.#grass.draw(camera, shown, ratio);
      if (!preferences.calm && hasLife(this.room.status.scenario) && this.lifeMarks.follow(playback))
        this.redrawMarks();
      this.signals.emit("painted");
    }
    this.#drawMarks(now);
  }

  /**
   * Small boids are enlarged to stay visible, but not until they cover each other. A sample is drawn as fine as the
   * crowd that it stands for.
   * @param {Snapshot} snapshot
   */
  #leastLengthIn({ population }) {
    const { world, scale, screen } = this.camera;
    const pixels = Math.min(world.width * scale, screen.width) * Math.min(world.height * scale, screen.height);
    return clamp(0.4 * Math.sqrt(pixels / Math.max(population, 1)), LEAST_LENGTH.crowd, this.leastLength);
  }

  #layGround() {
    const [left, top, right, bottom] = this.camera.area;
    const { x, y } = this.camera.toScreen({ x: left, y: top });
    const { scale } = this.camera;
    const width = (right - left) * scale;
    const height = (bottom - top) * scale;
    // A grid of dots shows that the view is moving. Its spacing doubles as the view widens.
    const spacing = 50 * scale * 2 ** Math.ceil(Math.log2(40 / (50 * scale)));
    Object.assign(this.#ground.style, {
      inset: `${y}px auto auto ${x}px`,
      width: `${width}px`,
      height: `${height}px`,
      backgroundSize: `${spacing}px ${spacing}px`,
      backgroundPosition: `${-left * scale}px ${-top * scale}px`,
    });
    this.redrawMarks();
  }

  /** @param {number} now */
  #drawMarks(now) {
    const elapsed = now - this.#lastPicture;
    this.#lastPicture = now;
    if (!this.#marksAreOld) return;
    this.#marksAreOld = false;
    const { camera, theme, textScale, ratio } = this;
    const pen = penOf(this.#sheet);
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, camera.screen.width + 1, camera.screen.height + 1);
    pen.lineCap = "round";
    const sheet = {
      pen,
      camera,
      theme,
      textScale,
      elapsed,
      colors: THEMES[theme],
      font: this.#font,
      calm: preferences.calm,
    };
    for (const mark of this.marks) if (mark(sheet)) this.redrawMarks();
  }
}

customElements.define("flock-stage", Stage);
