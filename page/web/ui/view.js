// Drawing the page from state.
//
// A view is a function that says what should be on the page now, with `h`. After each event, and whenever `redraw` is
// called, the views are run again and only what differs is changed. So a panel has no code to update itself.
//
// - A child keeps its element, and with it the focus and what was typed, for as long as it keeps its `key`. Without a key
//   its place stands in for one.
// - A `component` has state of its own. Its timers and listeners end when it leaves the page.
// - Text only ever goes in as text nodes, so no name or label can become markup.

import { whileShown } from "../net/pacing.js";
import { press } from "./presses.js";

/** @import { Emitter } from "../net/emitter.js" */

/**
 * @typedef {Record<string, any>} Props One that is a function, such as `onclick`, is a listener. False and null leave
 *   an attribute out. `style` is a table of properties, and `ref` is given the element when it is made.
 * @typedef {(life: Life, props: any) => (props: any) => View} Setup
 * @typedef {{ tag: string | Setup, props: Props, children: Children[] }} Description
 * @typedef {Description | Node | string | null | false | undefined} View
 * @typedef {View | ChildList} Children
 * @typedef {Children[]} ChildList
 *
 * @typedef {object} Mounted What a view has on the page.
 * @property {View} view
 * @property {Node} [node]
 * @property {Map<string, Mounted>} [children]
 * @property {{ life: Life, draw: (props: any) => View, inner?: Mounted }} [component]
 */

const SVG_TAGS = ["svg", "path", "circle", "polyline", "text"];
/** What a person changes in a field. Each is written only when the view's value changes, so typing is not disturbed. */
const LIVE = ["value", "checked"];
const CONTROLS = "button, input, select, textarea, summary";

/** @type {(tag: string, props?: Props, ...children: Children[]) => Description} */
export const h = (tag, props = {}, ...children) => ({ tag, props, children });

/**
 * A view with state. `setup` runs once, and returns the function that draws it.
 * @template {object} P
 * @param {(life: Life, props: P) => (props: P) => View} setup
 * @returns {(props: P & { key?: string | number }) => Description}
 */
export const component = (setup) => (props) => ({ tag: setup, props, children: [] });

/** Each redraws a root. @type {Set<() => void>} */
const roots = new Set();
/** @type {Set<() => void>} */
const due = new Set();
/** @type {(() => void)[]} */
const afterwards = [];
let lastId = 0;

export const uniqueId = () => `id-${++lastId}`;

/** @param {Iterable<() => void>} draws */
function schedule(draws) {
  if (due.size === 0) queueMicrotask(flush);
  for (const draw of draws) due.add(draw);
}

function flush() {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const panel = focused?.closest(".panel");
  const controls = () => /** @type {HTMLElement[]} */ ([...(panel?.querySelectorAll(CONTROLS) ?? [])]);
  const before = controls();
  const draws = [...due];
  due.clear();
  for (const draw of draws) draw();
  // Moving or removing an element takes its focus. A box that was made anew gets it again, and else the button before.
  if (focused && document.activeElement === document.body) {
    const at = before.indexOf(focused);
    const earlier = before.filter((it, nth) => nth < at && it.isConnected && it.matches("button, summary"));
    const heir = focused.matches("input") ? controls()[at] : earlier.pop();
    (focused.isConnected ? focused : heir)?.focus({ preventScroll: true });
  }
  for (const task of afterwards.splice(0)) task();
}

/** Brings the whole page up to date, once the present task is done. */
export const redraw = () => schedule(roots);
press.ended = redraw;

/**
 * Runs `task` once the page is up to date.
 * @param {() => void} task
 */
export function afterDrawing(task) {
  afterwards.push(task);
  schedule([() => {}]);
}

/** The time for which a component is on the page. */
export class Life {
  #ended = new AbortController();
  /** For listeners that should end with it. */
  signal = this.#ended.signal;
  #mounted;

  /** @param {Mounted} mounted */
  constructor(mounted) {
    this.#mounted = mounted;
  }

  get element() {
    return /** @type {HTMLElement} */ (nodeOf(this.#mounted));
  }

  drawNow = () => {
    if (this.signal.aborted) return;
    const old = this.element;
    drawComponent(this.#mounted);
    if (this.element !== old) old.replaceWith(this.element);
  };

  /** Draws this component alone again, which is cheap enough for every frame. */
  redraw = () => schedule([this.drawNow]);

  /**
   * @template {string} Signal
   * @param {Emitter<Signal>} emitter
   * @param {Signal} signal
   * @param {() => void} listener
   */
  on(emitter, signal, listener = this.redraw) {
    this.onEnd(emitter.on(signal, listener));
  }

  /** @type {(milliseconds: number, task?: () => void) => void} */
  every(milliseconds, task = this.redraw) {
    const timer = setInterval(task, milliseconds);
    this.onEnd(() => clearInterval(timer));
  }

  /**
   * Something that is asked for every so often while the component is on show. Its `value` is undefined at first.
   * @template T
   * @param {number} milliseconds
   * @param {() => Promise<T>} ask
   */
  poll(milliseconds, ask) {
    const polled = { value: /** @type {T | undefined} */ (undefined), refresh: () => {} };
    const task = async () => {
      polled.value = await ask();
      redraw();
    };
    afterDrawing(() => {
      if (!this.signal.aborted) polled.refresh = whileShown(this.element, milliseconds, task, this.signal);
    });
    return polled;
  }

  /** @param {() => void} task */
  onEnd(task) {
    this.signal.addEventListener("abort", task);
  }

  end() {
    this.#ended.abort();
  }
}

/** @type {(mounted: Mounted) => Node} */
const nodeOf = ({ node, component }) => node ?? nodeOf(/** @type {Mounted} */ (component?.inner));

/** @type {(view: View) => view is Description} */
const isDescription = (view) => typeof view === "object" && view !== null && "tag" in view;

/** @param {Mounted | undefined} mounted */
function unmount(mounted) {
  mounted?.component?.life.end();
  if (mounted?.component) unmount(mounted.component.inner);
  for (const child of mounted?.children?.values() ?? []) unmount(child);
}

/** @param {Mounted} mounted */
function drawComponent({ component, view }) {
  if (component && isDescription(view)) component.inner = patch(component.inner, component.draw(view.props));
}

/** @type {(old: View, view: View) => boolean} */
function isSameKind(old, view) {
  if (isDescription(old) && isDescription(view)) return old.tag === view.tag && old.props.key === view.props.key;
  return typeof old === "string" && typeof view === "string";
}

/** @type {(old: Mounted | undefined, view: View) => Mounted} */
function patch(old, wanted) {
  const view = wanted || "";
  if (old?.view === view) return old;
  if (!old || !isSameKind(old.view, view)) {
    unmount(old);
    return create(view);
  }
  const before = old.view;
  old.view = view;
  if (old.component) drawComponent(old);
  else if (isDescription(view) && isDescription(before)) patchElement(old, before.props, view);
  else nodeOf(old).nodeValue = String(view);
  return old;
}

/** @param {Description | Node | string} view */
function create(view) {
  /** @type {Mounted} */
  const mounted = { view };
  if (!isDescription(view)) mounted.node = typeof view === "string" ? document.createTextNode(view) : view;
  else if (typeof view.tag === "function") {
    const life = new Life(mounted);
    mounted.component = { life, draw: view.tag(life, view.props) };
    drawComponent(mounted);
  } else {
    const namespace = SVG_TAGS.includes(view.tag) ? "2000/svg" : "1999/xhtml";
    mounted.node = document.createElementNS(`http://www.w3.org/${namespace}`, view.tag);
    patchElement(mounted, {}, view);
    view.props.ref?.(mounted.node);
  }
  return mounted;
}

/** @type {(mounted: Mounted, old: Props, view: Description) => void} */
function patchElement(mounted, old, { props, children }) {
  const element = /** @type {HTMLInputElement} */ (mounted.node);
  for (const name of Object.keys({ ...old, ...props })) {
    const value = props[name];
    if (value === old[name] || name === "key" || name === "ref" || LIVE.includes(name)) continue;
    if (name.startsWith("on")) Object.assign(element, { [name]: value ? listenerOf(mounted, name) : null });
    else if (name === "style") for (const key in value) element.style.setProperty(key, value[key]);
    else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  // A list holds still under a press, or its click could land on another item.
  if (!(press.control && element.matches("ul, ol") && element.contains(press.control)))
    patchChildren(mounted, children);
  // A range that has other ends has moved its value into them.
  const isRescaled = props.min !== old.min || props.max !== old.max || props.step !== old.step;
  writeLive(element, props, (name) => isRescaled || props[name] !== old[name]);
}

/** @type {(element: HTMLElement, props: Props, isDue?: (name: string) => boolean) => void} */
function writeLive(element, props, isDue = () => true) {
  for (const name of LIVE)
    if (props[name] !== undefined && isDue(name)) Object.assign(element, { [name]: props[name] });
}

/**
 * The page is redrawn after a listener, and again when its promise settles. An `onchange` that comes to false has been
 * refused, and its field springs back.
 * @type {(mounted: Mounted, name: string) => (event: Event) => void}
 */
const listenerOf = (mounted, name) => (event) => {
  const propsNow = () => /** @type {Description} */ (mounted.view).props;
  const result = propsNow()[name](event);
  redraw();
  const springBack = () => writeLive(/** @type {HTMLElement} */ (mounted.node), propsNow());
  Promise.resolve(result)
    .then((outcome) => name === "onchange" && outcome === false && afterDrawing(springBack))
    .finally(() => result instanceof Promise && redraw());
};

/** @type {(children: Children[], path?: string) => [string, View][]} */
const keyed = (children, path = "") =>
  children.flatMap((child, index) => {
    if (Array.isArray(child)) return keyed(child, `${path}${index}/`);
    const key = isDescription(child) ? child.props.key : undefined;
    return child ? [[key === undefined ? path + index : `${path}=${key}`, child]] : [];
  });

/** @type {(mounted: Mounted, children: Children[]) => void} */
function patchChildren(mounted, children) {
  const parent = nodeOf(mounted);
  const old = mounted.children ?? new Map();
  const oldNodes = [...old.values()].map(nodeOf);
  mounted.children = new Map();
  for (let [key, view] of keyed(children)) {
    while (mounted.children.has(key)) key += "+";
    mounted.children.set(key, patch(old.get(key), view));
    old.delete(key);
  }
  for (const gone of old.values()) unmount(gone);
  const nodes = new Set([...mounted.children.values()].map(nodeOf));
  for (const node of oldNodes) if (!nodes.has(node) && node.parentNode === parent) parent.removeChild(node);
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Keeps a view at the end of an element.
 * @param {Element} parent
 * @param {() => View} draw
 * @returns {() => void} takes it off the page
 */
export function mount(parent, draw) {
  const mounted = create(component(() => draw)({}));
  const life = /** @type {Life} */ (mounted.component?.life);
  parent.append(nodeOf(mounted));
  roots.add(life.drawNow);
  return () => {
    roots.delete(life.drawNow);
    life.element.remove();
    unmount(mounted);
  };
}
