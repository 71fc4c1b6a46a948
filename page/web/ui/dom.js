// Building elements. Text only ever goes in as text nodes, so no name or label can become markup.

import { afterPress, press } from "./presses.js";

/**
 * @typedef {Node | string | null | false | undefined} Child
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes
 */

/**
 * An element. An attribute that is a function, such as `onclick`, is a listener; false and null leave one out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Node[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {(Child | Child[])[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));

/** Fillings that wait for a press to end. @type {Map<Element, (Child | Child[])[]>} */
const postponed = new Map();

/**
 * Replaces an element's children. Focus and open folds carry over to the new elements with the same `data-key`.
 * It waits while one of the old ones is pressed, since replacing that would swallow the click.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  if (parent.contains(press.control)) {
    postponed.set(parent, children);
    return afterPress(() => {
      const latest = postponed.get(parent);
      if (latest) fill(parent, ...latest);
    });
  }
  postponed.delete(parent);
  const keyed = () => [.../** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll("[data-key]"))];
  const before = new Map(keyed().map((element) => [element.dataset.key, element]));
  const focused = document.activeElement;
  parent.replaceChildren(...present(children));
  for (const element of keyed()) {
    const old = before.get(element.dataset.key);
    if (old instanceof HTMLDetailsElement) element.toggleAttribute("open", old.open);
    if (old === focused) element.focus({ preventScroll: true });
  }
}

/**
 * Sets text only if it differs, since a live region speaks at every write.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Gives a function that calls `render` when what `source` gives has changed since the last time.
 * @template T
 * @param {() => T} source
 * @param {(value: T) => void} render
 */
export function onChange(source, render) {
  /** @type {string | undefined | null} */
  let last = null;
  return () => {
    const value = source();
    const text = JSON.stringify(value);
    if (text === last) return;
    last = text;
    render(value);
  };
}

let lastId = 0;
export const uniqueId = () => `id-${++lastId}`;
