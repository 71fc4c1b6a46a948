// What a worker runs: the WebAssembly module, whose side of this is worker/src/abi.rs.

/**
 * @typedef {{ head: any, body: Uint8Array<ArrayBuffer> }} Message
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} reserve
 * @property {(bodyLength: number) => void} deliver
 * @property {() => number} turn
 */

/**
 * The worker is made from this function's text, so it may use nothing from outside itself.
 *
 * After each turn it posts the list of that turn's messages. A turn that the page has caused is always answered.
 * An error ends it, and its last message is `crashed`.
 */
export function work() {
  /** @type {Exports} */
  let engine;
  /** @type {Message[]} */
  let outbox = [];
  /** It comes a moment after the code. @type {Uint8Array} */
  let font;
  let timer = 0;
  let isAsleep = false;
  /** The engine's clock leaves out the time between turns while it is asleep. */
  let slept = 0;
  let turnEndedAt = 0;
  /** A timer would wait four milliseconds. */
  const atOnce = new MessageChannel();
  let isTurnQueued = false;

  /** Addresses above 2 GiB arrive as negative numbers. @type {(at: number, length: number) => Uint8Array} */
  const memoryAt = (at, length) => new Uint8Array(engine.memory.buffer, at >>> 0, length >>> 0);
  const page = {
    elapsed: () => performance.now() - slept,
    date: () => Date.now(),
    font_length: () => font.length,
    copy_font: (/** @type {number} */ to) => memoryAt(to, font.length).set(font),
    /** @type {(headAt: number, headLength: number, bodyAt: number, bodyLength: number) => void} */
    post(headAt, headLength, bodyAt, bodyLength) {
      const head = JSON.parse(new TextDecoder().decode(memoryAt(headAt, headLength)));
      outbox.push({ head, body: memoryAt(bodyAt, bodyLength).slice() });
    },
  };

  /** @param {boolean} isAnswered */
  const turn = (isAnswered) => {
    clearTimeout(timer);
    const wait = engine.turn();
    const transfer = outbox.map(({ body }) => body.buffer);
    if (isAnswered || outbox.length > 0) postMessage(outbox, { transfer });
    outbox = [];
    turnEndedAt = performance.now();
    if (isAsleep || isTurnQueued) return;
    isTurnQueued = wait === 0;
    if (isTurnQueued) atOnce.port2.postMessage(null);
    else timer = setTimeout(turn, Math.min(Math.ceil(wait), 60_000), false);
  };
  atOnce.port1.onmessage = () => {
    isTurnQueued = false;
    turn(false);
  };

  /** @param {MessageEvent<{ module?: WebAssembly.Module, messages?: Message[], sleeps?: boolean, fontFile?: Uint8Array }>} event */
  self.onmessage = ({ data: { module, messages = [], sleeps, fontFile } }) => {
    if (module) engine = /** @type {Exports} */ (new WebAssembly.Instance(module, { page }).exports);
    if (isAsleep) slept += performance.now() - turnEndedAt;
    isAsleep = sleeps ?? isAsleep;
    font = fontFile ?? font;
    for (const { head, body } of messages) {
      const text = new TextEncoder().encode(JSON.stringify(head));
      const place = memoryAt(engine.reserve(body.length + text.length), body.length + text.length);
      place.set(body);
      place.set(text, body.length);
      engine.deliver(body.length);
    }
    turn(true);
  };

  self.addEventListener("error", (event) => {
    event.preventDefault();
    postMessage([{ head: { type: "crashed", hadFont: Boolean(font) }, body: new Uint8Array() }]);
    self.close();
  });
}
