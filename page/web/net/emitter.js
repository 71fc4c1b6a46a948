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

/**
 * Gives a function that calls `listener` whenever one of the values is another than at the call before.
 * @param {() => unknown[]} values
 * @param {() => void} listener
 */
export function whenChanged(values, listener) {
  let last = values();
  return () => {
    const [before, now] = [last, values()];
    last = now;
    if (now.some((value, index) => value !== before[index])) listener();
  };
}
