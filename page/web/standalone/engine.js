// One worker, as the page talks with it. worker/src/lib.rs lists the messages.

import { work } from "./worker.js";

/** @import { Message } from "./worker.js" */

/**
 * @typedef {{ value: any, body?: Uint8Array<ArrayBuffer> }} Reply
 * @typedef {(argument: any, body: Uint8Array<ArrayBuffer>, signal: AbortSignal) => Promise<Reply>} Service
 *
 * @typedef {{ module: WebAssembly.Module, font: Promise<Uint8Array>, loadedFont?: Uint8Array }} Program
 *
 * @typedef {object} Owner
 * @property {Record<string, Service>} [services] what the worker may call
 * @property {(changes: Message[]) => void} [store] takes the `put` and `delete` messages of one turn
 * @property {(hadFont: boolean) => void} [crashed]
 */

const SOURCE = URL.createObjectURL(new Blob([`(${work})()`], { type: "text/javascript" }));
const NOTHING = new Uint8Array();
/** The workers for experiments' runs. One core is left to the room and the page. */
const CORES = Math.min(Math.max((navigator.hardwareConcurrency ?? 2) - 1, 1), 8);

export class Engine {
  /** Whether it has yet to answer a `poke`. */
  isBusy = false;
  #worker = new Worker(SOURCE);
  #isEnded = false;
  #lastId = 0;
  /** @type {Map<number, { resolve: (reply: Required<Reply>) => void, reject: (error: Error) => void }>} */
  #pending = new Map();
  /** @type {Map<number, AbortController>} */
  #calls = new Map();
  #owner;

  /**
   * @param {Program} program
   * @param {Owner} owner
   * @param {Map<string, Uint8Array<ArrayBuffer>>} entries its workspace
   */
  constructor({ module, font, loadedFont }, owner = {}, entries = new Map()) {
    this.#owner = owner;
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onmessageerror = this.#worker.onerror = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.#crash(true);
    };
    const start = { head: { type: "start", cores: CORES }, body: crypto.getRandomValues(new Uint8Array(32)) };
    const stored = [...entries].map(([key, body]) => ({ head: { type: "entry", key }, body }));
    this.#worker.postMessage({ module, fontFile: loadedFont, messages: [start, ...stored] });
    if (!loadedFont) font.then((fontFile) => this.#worker.postMessage({ fontFile }));
  }

  /**
   * It is rejected if the worker ends first.
   * @param {object} head
   * @param {Uint8Array} body
   * @returns {Promise<Required<Reply>>}
   */
  ask(head, body = NOTHING) {
    return new Promise((resolve, reject) => {
      this.#pending.set(++this.#lastId, { resolve, reject });
      if (this.#isEnded) this.end();
      else this.#worker.postMessage({ messages: [{ head: { ...head, id: this.#lastId }, body }] });
    });
  }

  poke() {
    if (!this.isBusy && !this.#isEnded) this.#worker.postMessage({});
    this.isBusy = !this.#isEnded;
  }

  /**
   * While it sleeps it answers, but its clock stands still.
   * @param {boolean} sleeps
   */
  sleep(sleeps) {
    this.#worker.postMessage({ sleeps });
  }

  /** Stops it, whatever it is doing. */
  end() {
    [this.#isEnded, this.isBusy, this.#worker.onmessage] = [true, false, null];
    this.#worker.terminate();
    for (const call of this.#calls.values()) call.abort();
    for (const { reject } of this.#pending.values()) reject(new Error("the worker has ended"));
    this.#pending.clear();
  }

  /** @param {boolean} hadFont */
  #crash(hadFont) {
    this.end();
    this.#owner.crashed?.(hadFont);
  }

  /** @param {Message[]} messages */
  #receive(messages) {
    this.isBusy = false;
    const changes = messages.filter(({ head }) => head.type === "put" || head.type === "delete");
    if (changes.length > 0) this.#owner.store?.(changes);
    for (const { head, body } of messages) {
      if (head.type === "call") this.#serve(head, body);
      if (head.type === "cancel") this.#calls.get(head.call)?.abort();
      if (head.type === "crashed") this.#crash(head.hadFont);
      if (head.type !== "reply") continue;
      this.#pending.get(head.id)?.resolve({ value: head.value, body });
      this.#pending.delete(head.id);
    }
  }

  /** @type {(head: { call: number, name: string, argument: unknown }, body: Uint8Array<ArrayBuffer>) => Promise<void>} */
  async #serve({ call, name, argument }, body) {
    const control = new AbortController();
    this.#calls.set(call, control);
    const failed = (/** @type {unknown} */ error) => /** @type {Reply} */ ({ value: { error: String(error) } });
    const reply = await this.#owner.services?.[name](argument, body, control.signal).catch(failed);
    this.#calls.delete(call);
    const head = { type: "reply", call, value: reply?.value ?? null };
    this.#worker.postMessage({ messages: [{ head, body: reply?.body ?? NOTHING }] });
  }
}

/** Milliseconds for which a worker waits for another run. */
const IDLE_MS = 5000;

/**
 * Does experiments' runs, each on a worker that does nothing else.
 * @param {Program} program
 * @returns {Service}
 */
export function runner(program) {
  /** @type {Set<Engine>} */
  const idle = new Set();
  let timer = 0;
  return async (run, design, signal) => {
    await program.font;
    if (signal.aborted) return { value: null };
    const [engine = new Engine(program)] = idle;
    idle.delete(engine);
    const stop = () => engine.end();
    signal.addEventListener("abort", stop);
    const reply = await engine.ask({ type: "perform", run }, design);
    signal.removeEventListener("abort", stop);
    idle.add(engine);
    clearTimeout(timer);
    timer = setTimeout(() => {
      for (const unused of idle) unused.end();
      idle.clear();
    }, IDLE_MS);
    return reply;
  };
}
