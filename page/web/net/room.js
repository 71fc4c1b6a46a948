// A room as this page knows it: its settings, its world, and the link that keeps both current.

import { FrameError } from "../stream/bits.js";
import { Decoder } from "../stream/decoder.js";
import { asRefusal, Refusal, request, roomPath } from "./api.js";
import { backend, meta } from "./backend.js";
import { Emitter } from "./emitter.js";
import { mergePatch } from "./merge-patch.js";
import { recall, remember } from "./storage.js";
import { PollTransport, SocketTransport } from "./transport.js";

/** @import { Credentials, Listener, Transport } from "./transport.js" */
/** @import { Applied, Command, Participant, RoomEvent, RoomView, RosterEntry, Scenario, View } from "./types.js" */

/** Milliseconds of silence after which the picture is called stale. A heartbeat may take four seconds to come. */
const STALE_MS = { flowing: 1500, quiet: 5500 };
/** Milliseconds of silence after which the link is given up and made again. */
const DEAD_MS = 12_000;
const WATCH_MS = 250;
const LONGEST_RETRY_MS = 4000;
/** While it polls, the page tries for a socket again, after waits that double from the first to the longest. */
const UPGRADE_MS = { first: 5000, longest: 120_000 };
/** The area to ask for until the world's size is known. With none at all, a million boids would come whole. */
const EVERYWHERE = [0, 0, 1e6, 1e6];

/** @extends {Emitter<"status" | "frame" | "link" | "activity" | "roster" | "applied">} */
export class Room extends Emitter {
  /** Empty until `ready`. */
  status = /** @type {RoomView} */ ({});
  world = new Decoder();
  /** @type {"lost" | "live" | "stale" | "gone"} */
  link = "lost";
  /** @type {Participant | null} */
  participant = null;
  /** @type {RoomEvent[]} */
  activity = [];
  /** @type {RosterEntry[]} */
  roster = [];
  /** @type {Transport | null} */
  transport = null;
  /** The connection through which this page plays. @type {Room} */
  seat = this;
  /** Settles once the last edit has been answered. @type {Promise<unknown>} */
  edited = Promise.resolve();

  /** @type {Credentials} */
  #credentials;
  /** @type {View} */
  #view;
  /** Counted in turns of the watchdog, so that time in which the page itself stood still is not blamed on the link. */
  #silence = 0;
  #failures = 0;
  #retry = 0;
  #connecting = false;
  #closed = false;
  #watchdog = setInterval(() => this.#watch(), WATCH_MS);

  /**
   * @param {string} name
   * @param {object} [options]
   * @param {string | null} [options.key] the host's
   * @param {string} [options.token] that of a participant who has a seat already
   * @param {boolean} [options.joins] whether to take a seat as a participant
   * @param {View} [options.view]
   */
  constructor(name, { key = null, token, joins = false, view = {} } = {}) {
    super();
    this.name = name;
    this.path = roomPath(name);
    this.#credentials = key ? { key } : { token };
    this.joins = joins;
    this.#view = { area: EVERYWHERE, ...view, hidden: document.hidden };
    /** Resolves once `status` is filled, or the room turns out not to exist. @type {Promise<void>} */
    this.ready = new Promise((resolve) => {
      this.on("status", resolve);
      this.on("link", () => this.link === "gone" && resolve());
    });
    document.addEventListener("visibilitychange", this.#visibilityChanged);
    addEventListener("online", this.#connect);
    this.#connect();
  }

  /** The host's key, on the host's page. */
  get key() {
    return this.#credentials.key;
  }

  /** The host's key or the participant's token, for requests. */
  get secret() {
    return this.#credentials.key ?? this.#credentials.token;
  }

  get isHost() {
    return this.#credentials.key !== undefined;
  }

  /** The ticks a second at which the world is advancing. */
  get rate() {
    return this.status.paused ? 0 : (this.status.slowed ?? 60 * this.status.speed);
  }

  /**
   * @param {Command} command
   * @param {number} [drag] the same for all the steps of one drag
   */
  async command(command, drag) {
    if (!this.transport) throw this.link === "gone" ? Refusal.gone() : Refusal.offline();
    const reply = await this.transport.command(command, drag);
    this.emit("applied");
    return reply;
  }

  /** @type {(path: string, value: unknown, drag?: number) => Promise<Applied>} */
  set = (path, value, drag) => this.command({ type: "set", path, value }, drag);

  /** @param {Record<string, unknown>} policy a merge patch */
  setPolicy = (policy) => this.command({ type: "set_policy", policy });

  /**
   * Sends a command that is worked out from the scenario, such as a new order of rules. The stream may not show the
   * last edit yet, so this waits for that edit's answer and then asks for the scenario.
   * @param {(scenario: Scenario) => Command | null} commandFor gives null if there is nothing to do
   */
  edit(commandFor) {
    return this.#inTurn(async () => {
      /** @type {Scenario} */
      const scenario = await this.request("GET", "scenario");
      const command = commandFor(scenario);
      return command && this.command(command);
    });
  }

  /**
   * Sets a value that an edit may be worked out from, such as a part of a rule.
   * @type {(path: string, value: unknown) => Promise<Applied>}
   */
  setInTurn = (path, value) => this.#inTurn(() => this.set(path, value));

  /** @type {<Reply>(send: () => Promise<Reply>) => Promise<Reply>} */
  #inTurn(send) {
    const reply = this.edited.then(send);
    this.edited = reply.catch(() => {});
    return reply;
  }

  /**
   * @param {string} method
   * @param {string} route under the room's own path
   * @param {unknown} [body]
   */
  request(method, route, body) {
    if (this.link === "gone") return Promise.reject(Refusal.gone());
    return request(method, `${this.path}/${route}`, { secret: this.secret, body });
  }

  /** Lets the host play too, on a second connection that is a participant's. */
  async takeSeat() {
    if (this.seat !== this) return;
    this.seat = new Room(this.name, { joins: true, view: { controls_only: true } });
    this.seat.on("applied", () => this.emit("applied"));
    await this.seat.ready;
    this.participant = this.seat.participant;
    this.emit("status");
  }

  /** @param {View} changes */
  setView(changes) {
    const view = { ...this.#view, ...changes };
    if (JSON.stringify(view) === JSON.stringify(this.#view)) return;
    this.#view = view;
    this.transport?.view(view);
  }

  close() {
    this.#closed = true;
    clearInterval(this.#watchdog);
    document.removeEventListener("visibilitychange", this.#visibilityChanged);
    removeEventListener("online", this.#connect);
    this.transport?.close();
  }

  #visibilityChanged = () => {
    this.#silence = 0;
    this.setView({ hidden: document.hidden });
    if (!document.hidden) this.#connect();
  };

  #connect = async () => {
    if (this.transport || this.#connecting || this.#closed) return;
    clearTimeout(this.#retry);
    this.#connecting = true;
    try {
      // Plain HTTP goes first. If it works and the socket then fails, sockets are blocked; the server is not away.
      await this.#introduce();
      const socket = await SocketTransport.dial(this.path, this.#view).catch(() => null);
      this.#silence = 0;
      this.transport = socket
        ? new SocketTransport(socket, this.#credentials, this.#view, this.#listener)
        : new PollTransport(this.path, this.#credentials, this.#view, this.#listener);
      if (this.#closed) this.transport.close();
      else if (this.transport instanceof PollTransport && !backend.isLocal)
        this.#upgradeLater(this.transport, UPGRADE_MS.first);
    } catch (error) {
      this.#lose(asRefusal(error).code === "not_found" ? "gone" : "lost");
    } finally {
      this.#connecting = false;
    }
  };

  /**
   * @param {PollTransport} polling
   * @param {number} wait in milliseconds
   */
  #upgradeLater(polling, wait) {
    const upgrade = async () => {
      if (this.transport !== polling) return;
      const socket = await SocketTransport.dial(this.path, this.#view).catch(() => null);
      if (this.transport !== polling) return socket?.close();
      if (!socket) return this.#upgradeLater(polling, Math.min(2 * wait, UPGRADE_MS.longest));
      polling.stop();
      this.transport = new SocketTransport(socket, this.#credentials, this.#view, this.#listener);
    };
    setTimeout(upgrade, wait * (1 + Math.random() / 2));
  }

  async #introduce() {
    const patience = 5000;
    const { key } = this.#credentials;
    // If the server now has another key, starting over makes this page a guest's and says why.
    if (key && !backend.isLocal && (await request("GET", "server", { secret: key, patience })).role !== "host")
      location.reload();
    if (!this.joins) return request("GET", this.path, { patience });
    const seat = `token ${backend.workspace}${this.name}`;
    try {
      const { token, ...participant } = await request("POST", `${this.path}/join`, { secret: recall(seat), patience });
      remember(seat, token);
      this.#credentials = { token };
      this.participant = participant;
    } catch (error) {
      // Someone who gets no seat may still watch.
      if (!["closed", "full"].includes(asRefusal(error).code)) throw error;
      this.#credentials = {};
      this.participant = null;
    }
  }

  /** @type {Listener} */
  #listener = {
    message: (message) => {
      this.#heard();
      this.#receive(message);
    },
    frame: (bytes) => {
      try {
        this.world.read(bytes);
      } catch (error) {
        if (!(error instanceof FrameError)) throw error;
        console.warn(`Reconnecting, because a frame was refused: ${error.message}.`);
        return this.transport?.close();
      }
      this.#failures = 0;
      this.#heard();
      this.emit("frame");
    },
    closed: () => this.#lose("lost"),
  };

  /** @param {any} message */
  #receive(message) {
    switch (message.type) {
      case "hello":
        return backend.isLocal || reloadIfOutdated(message.page);
      case "room":
        return this.#setStatus(message.room);
      case "room_patch":
        return this.#setStatus(mergePatch(this.status, message.patch));
      case "activity":
        this.activity = message.events;
        return this.emit("activity");
      case "roster":
        this.roster = message.participants;
        return this.emit("roster");
    }
  }

  /** @param {RoomView} status */
  #setStatus(status) {
    const hasOpened = this.status.policy?.closed && !status.policy.closed;
    this.status = status;
    this.emit("status");
    // Connecting again asks for the seat that was refused.
    if (hasOpened && this.joins && !this.participant) this.transport?.close();
  }

  #heard() {
    this.#silence = 0;
    this.#setLink("live");
  }

  #watch() {
    if (!this.transport || document.hidden || backend.isLocal) return;
    this.#silence += WATCH_MS;
    const flowing = this.rate >= 10 && !this.#view.controls_only;
    if (this.#silence > DEAD_MS) this.transport.close();
    else if (this.#silence > (flowing ? STALE_MS.flowing : STALE_MS.quiet)) this.#setLink("stale");
  }

  /** @param {"lost" | "gone"} link */
  #lose(link) {
    this.transport = null;
    if (this.#closed) return;
    this.#setLink(link);
    // The random part keeps a whole class from coming back in the same instant.
    const wait = Math.min(250 * 2 ** this.#failures++, LONGEST_RETRY_MS) * (0.5 + Math.random() / 2);
    this.#retry = setTimeout(() => document.hidden || this.#connect(), wait);
  }

  /** @param {Room["link"]} link */
  #setLink(link) {
    if (link === this.link) return;
    this.link = link;
    this.emit("link");
  }
}

/** @param {string} page the version of the page that the server holds */
function reloadIfOutdated(page) {
  if (page === meta("page")) return;
  // A stubborn cache must not cause a loop. The tab's history entry outlives a reload, even with storage blocked.
  if (history.state?.reloadedFor === page) return;
  history.replaceState({ reloadedFor: page }, "");
  location.reload();
}
