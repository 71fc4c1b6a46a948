// The two ways to carry a room's stream: a WebSocket, or long polls where a network blocks that or a worker answers.

import { apiUrl, exchange, parseJson, Refusal, request } from "./api.js";
import { backend } from "./backend.js";

/** @import { Applied, Command, View } from "./types.js" */

/**
 * @typedef {object} Listener
 * @property {(message: any) => void} message
 * @property {(bytes: Uint8Array) => void} frame
 * @property {() => void} closed called once, also after `close`
 *
 * @typedef {{ key?: string, token?: string }} Credentials
 * @typedef {SocketTransport | PollTransport} Transport
 */

/** A proxy may swallow the upgrade without an answer. */
const HANDSHAKE_MS = 3000;
/** The server keeps 8 frames in flight, so this leaves room for 300 ms of delay. */
const FRAMES_PER_ACK = 2;
/** Frames this far apart leave more room, and come from a busy server, which is spared half the acks. */
const SPARSE_MS = 150;

export class SocketTransport {
  kind = "socket";
  #frames = 0;
  #acked = 0;
  #framedAt = 0;
  #lastId = 0;
  /** @type {Map<number, { resolve: (applied: Applied) => void, reject: (refusal: Refusal) => void }>} */
  #pending = new Map();
  #socket;
  #listener;

  /**
   * Returns null if no socket can be had.
   * @param {string} path the room's
   * @param {View} view for the first frame, which is on its way before any message could arrive
   * @returns {Promise<WebSocket | null>}
   */
  static dial(path, view) {
    if (backend.isLocal) return Promise.resolve(null);
    const url = apiUrl(`${path}/stream?${new URLSearchParams({ v: "1", view: JSON.stringify(view) })}`);
    return new Promise((resolve) => {
      const socket = new WebSocket(url.href.replace(/^http/, "ws"));
      const timer = setTimeout(() => socket.close(), HANDSHAKE_MS);
      socket.onclose = () => resolve(null);
      socket.onopen = () => {
        clearTimeout(timer);
        resolve(socket);
      };
    });
  }

  /**
   * @param {WebSocket} socket
   * @param {Credentials} credentials
   * @param {View} view
   * @param {Listener} listener
   */
  constructor(socket, credentials, view, listener) {
    this.#socket = socket;
    this.#listener = listener;
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => (typeof data === "string" ? this.#text(data) : this.#binary(data));
    socket.onclose = () => this.close();
    if (credentials.key || credentials.token) this.#send({ type: "auth", ...credentials });
    this.view(view);
  }

  /** @param {View} view */
  view(view) {
    this.#send({ type: "view", ...view });
  }

  /**
   * @param {Command} command
   * @param {number} [drag]
   * @returns {Promise<Applied>}
   */
  command(command, drag) {
    const id = ++this.#lastId;
    this.#send({ type: "command", id, command, drag });
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  close() {
    // On a dead link the closing handshake takes a minute, so nothing waits for it.
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    for (const { reject } of this.#pending.values()) reject(Refusal.offline());
    this.#listener.closed();
  }

  /** @param {object} message */
  #send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** @param {string} text */
  #text(text) {
    const message = JSON.parse(text);
    const pending = message.type === "result" && this.#pending.get(message.id);
    if (pending) {
      this.#pending.delete(message.id);
      if (message.error) pending.reject(new Refusal(message.error));
      else pending.resolve(message);
    }
    this.#listener.message(message);
  }

  /** @param {ArrayBuffer} buffer */
  #binary(buffer) {
    const now = performance.now();
    const due = now - this.#framedAt > SPARSE_MS ? 2 * FRAMES_PER_ACK : FRAMES_PER_ACK;
    this.#framedAt = now;
    if (++this.#frames - this.#acked >= due) {
      this.#acked = this.#frames;
      this.#send({ type: "ack", frames: this.#frames });
    }
    this.#listener.frame(new Uint8Array(buffer));
  }
}

export class PollTransport {
  kind = "poll";
  #open = true;
  #wake = () => {};
  #path;
  #secret;
  #view;
  #listener;

  /**
   * @param {string} path the room's
   * @param {Credentials} credentials
   * @param {View} view
   * @param {Listener} listener
   */
  constructor(path, credentials, view, listener) {
    this.#path = path;
    this.#secret = credentials.key ?? credentials.token;
    this.#view = view;
    this.#listener = listener;
    this.#poll().catch((error) => {
      this.close();
      if (!(error instanceof Refusal)) throw error;
    });
  }

  /**
   * It goes with the next poll: breaking off the present one could lose a link of the frame chain.
   * @param {View} view
   */
  view(view) {
    this.#view = view;
    this.#wake();
  }

  /**
   * @param {Command} command
   * @param {number} [drag]
   * @returns {Promise<Applied>}
   */
  command(command, drag) {
    const { type, ...fields } = command;
    const [route, body] = type === "step" ? ["step", fields] : ["commands", { commands: [command], drag }];
    return request("POST", `${this.#path}/${route}`, { secret: this.#secret, body });
  }

  close() {
    if (!this.#open) return;
    this.stop();
    this.#listener.closed();
  }

  /** Ends it without telling the listener, which has another transport. */
  stop() {
    this.#open = false;
    this.#wake();
  }

  async #poll() {
    const query = new URLSearchParams();
    while (this.#open) {
      if (this.#view.hidden) {
        await new Promise((resolve) => {
          this.#wake = () => resolve(null);
        });
        continue;
      }
      query.set("view", JSON.stringify(this.#view));
      const { headers, bytes } = await exchange("GET", `${this.#path}/poll?${query}`, { secret: this.#secret });
      query.set("session", headers.get("Flockd-Session") ?? "");
      this.#deliver(bytes);
    }
  }

  /** @param {ArrayBuffer} body a row of messages, each after its kind and length */
  #deliver(body) {
    const data = new DataView(body);
    for (let at = 0; this.#open && at < body.byteLength; ) {
      const bytes = new Uint8Array(body, at + 5, data.getUint32(at + 1, true));
      if (data.getUint8(at) === 0) this.#listener.message(parseJson(bytes));
      else this.#listener.frame(bytes);
      at += 5 + bytes.length;
    }
  }
}
