// What this browser keeps: workspaces, and the library. docs/sharing.md has the layout.

import { SCOPE } from "../net/storage.js";

/** @import { Service } from "./engine.js" */
/** @import { Message } from "./worker.js" */

/** Safari may never answer a request to open a database. */
const OPENING_MS = 10_000;

/** @type {<Result>(request: IDBRequest<Result>) => Promise<Result>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {(transaction: IDBTransaction) => Promise<unknown>} */
const endOf = (transaction) =>
  new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });

/** @returns {Promise<IDBDatabase | null>} null if the browser keeps nothing for this page */
export async function openDatabase() {
  try {
    const request = indexedDB.open(SCOPE, 1);
    request.onupgradeneeded = ({ target }) => {
      const database = /** @type {IDBOpenDBRequest} */ (target).result;
      database.createObjectStore("entries");
      database.createObjectStore("owners");
      database.createObjectStore("worlds", { keyPath: "number", autoIncrement: true }).createIndex("key", "key");
    };
    const late = new Promise((resolve) => setTimeout(resolve, OPENING_MS, null));
    const database = await Promise.race([resultOf(request), late]);
    // A later release that needs another layout must not wait for this tab.
    database?.addEventListener("versionchange", () => database.close());
    return database;
  } catch {
    return null;
  }
}

/** One tab's rooms and experiments. The tab that has opened it last is the only one that writes. */
export class Workspace {
  /** All that the worker has stored, whether or not the browser has kept it. @type {Map<string, Uint8Array<ArrayBuffer>>} */
  entries = new Map();
  /** Settles once all changes so far are kept, or known not to be. @type {Promise<unknown>} */
  saved = Promise.resolve();
  #owner = crypto.getRandomValues(new Uint32Array(2)).join();
  #database;

  /**
   * @param {IDBDatabase | null} database
   * @param {string} name
   * @param {(why: "refused" | "taken") => void} stopped told once nothing more is kept
   */
  constructor(database, name, stopped) {
    this.#database = database;
    this.name = name;
    this.stopped = stopped;
  }

  get #range() {
    return IDBKeyRange.bound([this.name], [this.name, []]);
  }

  async open() {
    await this.#transact(async (entries, owners) => {
      owners.put(this.#owner, this.name);
      const asked = [entries.getAllKeys(this.#range), entries.getAll(this.#range)];
      const [keys, values] = await Promise.all(asked.map(resultOf));
      this.entries = new Map(keys.map(([, key], at) => [key, values[at]]));
    });
  }

  async clear() {
    this.entries.clear();
    await this.#transact(async (entries) => entries.delete(this.#range));
  }

  /**
   * Keeps all of them or none. After a failure it keeps no more, since a log with a gap could not be opened.
   * @param {Message[]} changes
   */
  store(changes) {
    for (const { head, body } of changes) {
      if (head.type === "put") this.entries.set(head.key, body);
      else this.entries.delete(head.key);
    }
    const write = () =>
      this.#transact(async (entries, owners) => {
        if ((await resultOf(owners.get(this.name))) !== this.#owner) return this.#stop("taken");
        for (const { head, body } of changes) {
          if (head.type === "put") entries.put(body, [this.name, head.key]);
          else entries.delete([this.name, head.key]);
        }
      });
    this.saved = this.saved.then(write);
  }

  /** @param {(entries: IDBObjectStore, owners: IDBObjectStore) => Promise<unknown>} act */
  async #transact(act) {
    if (!this.#database) return;
    try {
      const transaction = this.#database.transaction(["entries", "owners"], "readwrite");
      const acted = act(transaction.objectStore("entries"), transaction.objectStore("owners"));
      await Promise.all([acted.catch(() => transaction.abort()), endOf(transaction)]);
    } catch {
      this.#stop("refused");
    }
  }

  /** @param {"refused" | "taken"} why */
  #stop(why) {
    this.#database = null;
    this.stopped(why);
  }
}

/**
 * The library's records, which all tabs share. With no database the worker's own memory is all there is.
 * @param {IDBDatabase | null} database
 * @returns {Record<string, Service>}
 */
export function library(database) {
  let hasAskedToKeep = false;
  return {
    async worldsSince(after) {
      const worlds = database?.transaction("worlds").objectStore("worlds");
      const found = worlds ? await resultOf(worlds.getAll(IDBKeyRange.lowerBound(after, true))) : [];
      const bodies = await new Response(new Blob(found.map(({ body }) => body))).arrayBuffer();
      return { value: found.map(({ number, key, body }) => [number, key, body.length]), body: new Uint8Array(bodies) };
    },
    async putWorld(key, body) {
      if (!database) return { value: null };
      // Otherwise a browser that is short of space may remove it unasked.
      if (!hasAskedToKeep) navigator.storage?.persist?.().catch(() => {});
      hasAskedToKeep = true;
      const transaction = database.transaction("worlds", "readwrite");
      const worlds = transaction.objectStore("worlds");
      const old = await resultOf(worlds.index("key").getKey(key));
      worlds.add({ key, body });
      if (old !== undefined) worlds.delete(old);
      await endOf(transaction);
      return { value: null };
    },
  };
}
