// flockd in this browser: the worker that answers the page's requests, kept running and kept in the database.

import { Refusal } from "../net/api.js";
import { Emitter } from "../net/emitter.js";
import { library, Workspace } from "./database.js";
import { Engine, runner } from "./engine.js";

/** @import { HandoutOptions } from "../net/types.js" */
/** @import { Program } from "./engine.js" */

/**
 * @typedef {{ handout?: string, scenario?: string, resumes: boolean, paused: boolean }} Opening
 * @typedef {{ name: string, options: Required<HandoutOptions>, has_past: boolean, is_slow: boolean }} Opened
 */

const WATCH_MS = 250;
/** A worker that has not answered for this many milliseconds can be stopped. */
const STALLED_MS = 3000;
/** Milliseconds that an unseen world runs on, in which its last changes are saved. */
const UNSEEN_MS = 1500;

/** @extends {Emitter<"change">} */
export class LocalServer extends Emitter {
  /** Whether the worker has ended by itself. */
  hasCrashed = false;
  /** Why the workspace is no longer kept. @type {"refused" | "taken" | null} */
  unsaved = null;
  /** Counted in turns of the watchdog, so that time in which the page itself stood still is not blamed on the worker. */
  #silence = 0;
  #isSeen = true;
  #sleeping = 0;
  /** @type {Engine | undefined} */
  #engine;
  /** Requests wait for this. @type {Promise<unknown>} */
  #ready = Promise.resolve();
  /** @type {{ resolve: (opened: Opened) => void, reject: (refusal: Refusal) => void } | undefined} */
  #opened;
  #program;
  #services;
  #opening;

  /**
   * @param {Program} program
   * @param {IDBDatabase | null} database
   * @param {string} workspace its name
   * @param {Opening} opening
   */
  constructor(program, database, workspace, opening) {
    super();
    this.#program = program;
    this.#opening = opening;
    this.#services = { ...library(database), perform: runner(program) };
    this.unsaved = database ? null : "refused";
    this.workspace = new Workspace(database, workspace, (why) => {
      this.unsaved = why;
      this.emit("change");
    });
    setInterval(() => this.#watch(), WATCH_MS);
  }

  get isStalled() {
    return this.#silence >= STALLED_MS;
  }

  /** @returns {Promise<Opened>} */
  async open() {
    await this.workspace.open();
    return new Promise((resolve, reject) => {
      this.#opened = { resolve, reject };
      this.#start(this.#opening);
    });
  }

  /** Ends the worker, and opens every room again as it was last stored, paused. */
  restart() {
    this.#engine?.end();
    this.#start({ ...this.#opening, paused: true });
  }

  /** @param {Opening} opening */
  #start(opening) {
    [this.hasCrashed, this.#silence] = [false, 0];
    const { font } = this.#program;
    const crashed = (/** @type {boolean} */ hadFont) => {
      // A world with lettering needs the font at once.
      if (!hadFont) return font.then(() => this.#start({ ...opening, resumes: this.#opening.resumes }));
      this.hasCrashed = true;
      this.emit("change");
    };
    const owner = { services: this.#services, store: this.workspace.store.bind(this.workspace), crashed };
    this.#engine = new Engine(this.#program, owner, this.workspace.entries);
    const opened = (/** @type {{ value: any }} */ { value }) => {
      if (value.problem) {
        this.#opened?.reject(new Refusal(value.problem));
        return;
      }
      this.#opening = { ...opening, resumes: true };
      this.#opened?.resolve(value);
      this.setSeen(this.#isSeen);
    };
    this.#ready = this.#engine.ask({ type: "open", opening }).then(opened, () => {});
    this.emit("change");
  }

  /**
   * A world that nobody sees stands still, and spares the battery. Experiments go on.
   * @param {boolean} isSeen
   */
  setSeen(isSeen) {
    this.#isSeen = isSeen;
    clearTimeout(this.#sleeping);
    if (isSeen) this.#engine?.sleep(false);
    else this.#sleeping = setTimeout(() => this.#engine?.sleep(true), UNSEEN_MS);
  }

  #watch() {
    const wasStalled = this.isStalled;
    this.#silence = this.#engine?.isBusy ? this.#silence + WATCH_MS : 0;
    if (this.#isSeen) this.#engine?.poke();
    if (wasStalled !== this.isStalled) this.emit("change");
  }

  /**
   * Answers as a server would. A change is answered once it is stored.
   * @type {(path: string, options?: RequestInit) => Promise<Response>}
   */
  async fetch(path, { method = "GET", headers, body } = {}) {
    // It gives a form its boundary. A change may need the font.
    const sent = new Response(body);
    const [bytes] = await Promise.all([sent.arrayBuffer(), this.#ready, method === "GET" || this.#program.font]);
    const head = {
      type: "request",
      method,
      path: new URL(path, "http://localhost/").href.slice("http://localhost".length),
      secret: new Headers(headers).get("Authorization")?.slice("Bearer ".length),
      media_type: sent.headers.get("Content-Type") ?? "",
    };
    const reply = await /** @type {Engine} */ (this.#engine).ask(head, new Uint8Array(bytes));
    if (method !== "GET") await this.workspace.saved;
    return new Response(reply.body, reply.value);
  }
}
