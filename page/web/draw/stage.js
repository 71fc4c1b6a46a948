// <flock-stage>: a room's world on screen. From the back: the ground, the grass, the fields, the boids, and a sheet of marks over them.

import { Emitter } from "../net/emitter.js";
import { preferences } from "../ui/preferences.js";
import { AreaPredictor } from "./area-predictor.js";
import { Camera, clamp } from "./camera.js";
import { CellLayer } from "./cell-layer.js";
import { fieldPatches, loadPicture } from "./fields.js";
import { FlatPainter, penOf } from "./flat-painter.js";
import { GlPainter } from "./gl-painter.js";
import { grassPatch } from "./grass.js";
import { hasLife, LifeMarks } from "./life-marks.js";
import { looksOf, stylesIn } from "./looks.js";
import { LEAST_LENGTH, THEMES } from "./palette.js";
import { Playback } from "./playback.js";
import { FEW_FOODS, Props } from "./props.js";

/** @import { Room } from "../net/room.js" */
/** @import { Scenario } from "../net/types.js" */
/** @import { Look, Picture } from "./looks.js" */
/** @import { Rgb } from "./palette.js" */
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

  #grass = new CellLayer(false);
  #fields = new CellLayer(true);
  /** Those that color a species, by their `png`. @type {Map<string, Picture>} */
  #pictures = new Map();
  /** @type {string[]} */
  #wantedPictures = [];
  /** @type {Rgb[]} */
  #palette;
  /** @type {string[]} */
  #hidden;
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
   * @param {{ framing?: "whole" | "roomy", flat?: boolean, palette?: Rgb[], hide?: string[] }} [options]
   * `palette` and `hide` are as in `flockd render`
   */
  constructor(room, { framing = "whole", flat = false, palette = [], hide = [] } = {}) {
    super();
    this.room = room;
    this.camera = new Camera(framing);
    this.camera.landmarks = () => {
      const { fields, world } = room.status.scenario;
      // A word, or the one patch of shade, may be anywhere in a field.
      if (fields) return [0, 1].map((share) => ({ x: share * world.width, y: share * world.height }));
      return room.world.food.size <= FEW_FOODS ? [...room.world.food.values()] : [];
    };
    this.#predictor = new AreaPredictor(this.camera);
    [this.#palette, this.#hidden] = [palette, hide];
    this.props = new Props(room, hide);
    if (!hide.includes("births")) this.marks.add((sheet) => this.lifeMarks.draw(sheet));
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
    this.#loadPictures(scenario);
    const from = [legend, stylesIn(scenario), theme, colorByRule, calm, this.#pictures];
    if (!legend || from.every((part, index) => part === this.#looksFrom[index])) return false;
    this.#looksFrom = from;
    this.looks = looksOf(
      legend,
      scenario,
      { theme, colorByRule, trails: !calm, palette: this.#palette },
      this.#pictures,
    );
    this.camera.setWorld(legend);
    this.redrawMarks();
    this.signals.emit("looks");
    return true;
  }

  /** @param {Scenario} scenario */
  async #loadPictures({ species, fields = {} }) {
    const wanted = Object.values(species).flatMap(({ color }) => fields[color ?? ""]?.pixels?.png ?? []);
    if (wanted.length === this.#wantedPictures.length && wanted.every((png, nth) => png === this.#wantedPictures[nth]))
      return;
    this.#wantedPictures = wanted;
    const loaded = await Promise.all(wanted.map(loadPicture));
    if (wanted !== this.#wantedPictures) return;
    this.#pictures = new Map(wanted.map((png, nth) => [png, loaded[nth]]));
    this.#takeFrame();
  }

  #takeFrame() {
    const { world } = this.room;
    this.#updateLooks();
    this.playback.take(world, this.looks, performance.now());
    const { scenario } = this.room.status;
    const grass = this.#hidden.includes("grass") ? null : world.grass;
    this.#grass.take(world.tick, grass ? [grassPatch(grass, scenario.grass?.regrow ?? 1, this.theme)] : []);
    this.#fields.take(
      world.tick,
      this.#hidden.includes("fields") ? [] : fieldPatches(world.fields, scenario, this.theme, this.#palette),
    );
    let under = /** @type {HTMLElement} */ (this.#ground);
    for (const { canvas, isEmpty } of [this.#grass, this.#fields]) {
      if (isEmpty) canvas.remove();
      else if (!canvas.parentNode) under.after(canvas);
      if (!isEmpty) under = canvas;
    }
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
    if (this.playback.newest) {
      const area = this.#predictor.area(now);
      // Steps of a fifth keep a zoom from sending a new view in every picture.
      const pixels = Math.ceil(1.2 ** Math.ceil(Math.log(1 + (area[2] - area[0]) * this.camera.scale) / Math.log(1.2)));
      this.room.setView({ area, pixels });
    }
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
      // A field is smooth, and gains nothing from a sharper canvas.
      this.#fields.draw(camera, shown, 1);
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
