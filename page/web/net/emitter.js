/**
 * Named signals without a payload: a listener reads what it needs from the sender.
 * @template {string} Signal
 */
export class Emitter {
  /** @type {Map<Signal, Set<() => void>>} */
  #listeners = new Map();

  /**
   * @param {Signal} signal
   * @param {() => void} listener
   * @returns {() => void} stops listening
   */
  on(signal, listener) {
    const listeners = this.#listeners.get(signal) ?? new Set();
    this.#listeners.set(signal, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** @param {Signal} signal */
  emit(signal) {
    for (const listener of this.#listeners.get(signal) ?? []) listener();
  }
}
