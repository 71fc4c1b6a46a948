// The small controls that every view is made of.

import { h, uniqueId } from "./dom.js";
import { icon } from "./icons.js";
import { clock, sentence } from "./words.js";

/** @import { RoomEvent } from "../net/types.js" */
/** @import { Attributes, Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */

/** @type {(label: string, onclick: () => unknown, options?: { icon?: IconName } & Attributes) => HTMLButtonElement} */
export const button = (label, onclick, { icon: name, ...attributes } = {}) =>
  h("button", { type: "button", class: "button", onclick, ...attributes }, name && icon(name), h("span", {}, label));

/** @type {(name: IconName, label: string, onclick: () => unknown, attributes?: Attributes) => HTMLButtonElement} */
export const iconButton = (name, label, onclick, attributes = {}) =>
  h(
    "button",
    { type: "button", class: "icon-button", "aria-label": label, title: label, onclick, ...attributes },
    icon(name),
  );

/** @type {(name: IconName, label: string, href: string | URL, attributes?: Attributes) => HTMLAnchorElement} */
export const linkButton = (name, label, href, attributes = {}) =>
  h("a", { class: "button", href: String(href), ...attributes }, icon(name), h("span", {}, label));

/** @type {(title: string, ...children: (Child | Child[])[]) => HTMLElement} */
export const group = (title, ...children) => h("div", { class: "group" }, h("h2", {}, title), ...children);

/** @type {(...children: (Child | Child[])[]) => HTMLElement} */
export const row = (...children) => h("div", { class: "row" }, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const note = (...children) => h("p", { class: "note" }, ...children);

/** @type {(title: string, key: string, ...children: (Child | Child[])[]) => HTMLDetailsElement} */
export const fold = (title, key, ...children) =>
  h("details", { class: "fold", "data-key": key }, h("summary", { "data-key": `${key} summary` }, title), ...children);

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export function labeled(label, control) {
  control.id ||= uniqueId();
  return h("div", { class: "labeled" }, h("label", { for: control.id }, label), control);
}

/**
 * @param {HTMLSelectElement} select
 * @param {(string | [value: string, label: string])[]} choices
 */
export function setChoices(select, choices) {
  const chosen = select.value;
  const pairs = choices.map((choice) => (typeof choice === "string" ? [choice, choice] : choice));
  select.replaceChildren(...pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
  return select;
}

/**
 * An on/off switch.
 * @param {string} label
 * @param {(on: boolean) => unknown} changed
 * @param {string} [help]
 */
export function toggle(label, changed, help) {
  const helpId = help && uniqueId();
  const input = h("input", { type: "checkbox", role: "switch", "aria-describedby": helpId });
  input.addEventListener("change", () => changed(input.checked));
  const element = h(
    "div",
    { class: "toggle" },
    h("label", {}, h("span", {}, label), input),
    help && h("p", { class: "note", id: helpId }, help),
  );
  return { element, input };
}

/**
 * A row of fields. It is not submitted again while the promise that `submitted` gave is pending.
 * @type {(submitted: () => unknown, ...children: (Child | Child[])[]) => HTMLFormElement}
 */
export function form(submitted, ...children) {
  const element = h("form", { class: "row" }, ...children);
  let isPending = false;
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isPending) return;
    isPending = true;
    try {
      await submitted();
    } finally {
      isPending = false;
    }
  });
  return element;
}

/**
 * A checkbox with its label, as one of several in a row.
 * @type {(box: HTMLInputElement, label: string) => HTMLElement}
 */
export const chip = (box, label) => h("label", { class: "chip" }, box, h("span", {}, label));

/** @type {(name: IconName, label: string) => HTMLButtonElement} */
export const submitButton = (name, label) => button(label, () => {}, { icon: name, type: "submit" });

/** @param {RoomEvent & { where?: string }} event */
export const eventItem = (event) =>
  h("li", {}, h("time", {}, clock(event.tick)), sentence(event) + (event.where ? `, in ${event.where}` : ""));

/** @param {string} color */
export function dot(color) {
  const element = h("span", { class: "dot" });
  element.style.background = color;
  return element;
}
