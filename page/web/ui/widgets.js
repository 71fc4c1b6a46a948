// The small controls that every view is made of.

import { asRefusal } from "../net/api.js";
import { FaultLine } from "./fault-line.js";
import { icon } from "./icons.js";
import { t } from "./text.js";
import { component, h, redraw, uniqueId } from "./view.js";
import { clock, sentence } from "./words.js";

/** @import { RoomEvent } from "../net/types.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Children, Description, Life, Props, View } from "./view.js" */

/** @typedef {{ target: HTMLInputElement }} FieldEvent */

/** @type {(label: string, onclick: () => unknown, options?: { icon?: IconName } & Props) => Description} */
export const button = (label, onclick, { icon: name, ...props } = {}) =>
  h("button", { type: "button", class: "button", onclick, ...props }, name && icon(name), h("span", {}, label));

/** @type {(name: IconName, label: string, onclick: () => unknown, props?: Props) => Description} */
export const iconButton = (name, label, onclick, props = {}) =>
  h(
    "button",
    { type: "button", class: "icon-button", "aria-label": label, title: label, onclick, ...props },
    icon(name),
  );

/** @type {(name: IconName, label: string, href: string | URL, props?: Props) => Description} */
export const linkButton = (name, label, href, props = {}) =>
  h("a", { class: "button", href: String(href), ...props }, icon(name), h("span", {}, label));

/** @type {(name: IconName, label: string, props?: Props) => Description} */
export const submitButton = (name, label, props) => button(label, () => {}, { icon: name, type: "submit", ...props });

/**
 * A button that asks for files.
 * @type {(label: string, chosen: (files: File[]) => unknown, props?: Props) => View[]}
 */
export function fileButton(label, chosen, props = {}) {
  const onchange = (/** @type {FieldEvent} */ { target }) => {
    const files = [...(target.files ?? [])];
    // Choosing the same file again, once it is corrected, must count as a change.
    target.value = "";
    return files.length > 0 && chosen(files);
  };
  const onclick = (/** @type {{ currentTarget: { nextSibling: HTMLElement } }} */ event) =>
    event.currentTarget.nextSibling.click();
  return [
    button(label, () => {}, { icon: "upload", onclick }),
    h("input", { type: "file", hidden: true, onchange, ...props }),
  ];
}

/** @type {(...children: Children[]) => Description} */
export const section = (...children) => h("div", { class: "section" }, children);

/** @type {(title: string, ...children: Children[]) => Description} */
export const group = (title, ...children) => h("div", { class: "group" }, h("h2", {}, title), children);

/** @type {(...children: Children[]) => Description} */
export const row = (...children) => h("div", { class: "row" }, children);

/** @type {(...children: Children[]) => Description} */
export const note = (...children) => h("p", { class: "note" }, children);

/** @type {(text: string, kind?: string) => Description} */
export const pill = (text, kind = "") => h("p", { class: `pill ${kind}`, key: text }, text);

/** @param {string} color */
export const dot = (color) => h("span", { class: "dot", style: { background: color } });

/** @param {RoomEvent & { where?: string }} event */
export const eventItem = (event) =>
  h("li", {}, h("time", {}, clock(event.tick)), sentence(event) + (event.where ? ` (${event.where})` : ""));

/** @param {Description[]} items */
export const eventList = (items) => (items.length > 0 ? h("ol", { class: "events" }, items) : note(t("Nothing yet.")));

const foldBox = component((_, /** @type {{ title: string, draw: () => Children }} */ __) => {
  let isOpen = false;
  const ontoggle = (/** @type {{ target: HTMLDetailsElement }} */ { target }) => {
    isOpen = target.open;
  };
  return ({ title, draw }) => h("details", { class: "fold", ontoggle }, h("summary", {}, title), isOpen && draw());
});

/**
 * What is rare or advanced. It is drawn only while it is open.
 * @type {(title: string, draw: () => Children) => Description}
 */
export const fold = (title, draw) => foldBox({ key: title, title, draw });

const labeledBox = component((_, /** @type {{ label: string, draw: (id: string) => View }} */ __) => {
  const id = uniqueId();
  return ({ label, draw }) => h("div", { class: "labeled" }, h("label", { for: id }, label), draw(id));
});

/** @type {(label: string, control: Description | ((id: string) => View)) => Description} */
export const labeled = (label, control) =>
  labeledBox({
    label,
    draw: typeof control === "function" ? control : (id) => ({ ...control, props: { ...control.props, id } }),
  });

/** @param {[value: string, label: string][]} choices */
export const options = (choices) => choices.map(([value, label]) => h("option", { key: value, value }, label));

/**
 * Here and below, `changed` comes to false if the change is refused.
 * @type {(choices: [value: string, label: string][], value: string, changed: (value: string) => unknown, props?: Props) => Description}
 */
export const select = (choices, value, changed, props = {}) =>
  h(
    "select",
    { value, onchange: (/** @type {FieldEvent} */ { target }) => changed(target.value), ...props },
    options(choices),
  );

/** @type {(value: string, changed: (value: string) => unknown, props?: Props) => Description} */
export const textBox = (value, changed, props = {}) =>
  h("input", {
    type: "text",
    value,
    onchange: (/** @type {FieldEvent} */ { target }) => changed(target.value.trim()),
    ...props,
  });

/** @type {(color: string, label: string, changed: (color: string) => unknown) => Description} */
export const colorBox = (color, label, changed) => textBox(color, changed, { type: "color", "aria-label": label });

/** @type {(value: number, changed: (value: number) => unknown, props?: Props) => Description} */
export const numberBox = (value, changed, props = {}) =>
  textBox(String(value), (text) => text !== "" && changed(Number(text)), { type: "number", step: "any", ...props });

/**
 * A field of a form that keeps its text in `state`.
 * @template {string} Key
 * @param {Record<Key, string>} state
 * @param {Key} key
 * @param {Props} props
 */
export const bound = (state, key, props = {}) =>
  h("input", {
    type: "text",
    value: state[key],
    oninput: (/** @type {FieldEvent} */ { target }) => {
      state[key] = target.value;
    },
    ...props,
  });

/** @type {(checked: boolean, changed: (on: boolean) => unknown, props?: Props) => Description} */
const checkbox = (checked, changed, props) =>
  h("input", {
    type: "checkbox",
    checked,
    onchange: (/** @type {FieldEvent} */ { target }) => changed(target.checked),
    ...props,
  });

/**
 * An on/off switch.
 * @type {(label: string, on: boolean, changed: (on: boolean) => unknown, help?: string) => Description}
 */
export const toggle = (label, on, changed, help) =>
  h(
    "div",
    { class: "toggle" },
    h("label", {}, h("span", {}, label), checkbox(on, changed, { role: "switch", "aria-description": help })),
    help && note(help),
  );

/**
 * A checkbox with its label, as one of several in a row.
 * @type {(label: string, on: boolean, changed: (on: boolean) => unknown) => Description}
 */
export const chip = (label, on, changed) =>
  h("label", { class: "chip", key: label }, checkbox(on, changed), h("span", {}, label));

/** @type {(legend: string, ...children: Children[]) => Description} */
export const chips = (legend, ...children) => h("fieldset", { class: "chips" }, h("legend", {}, legend), children);

const formBox = component((_, /** @type {{ submitted: () => unknown, children: Children[] }} */ __) => {
  let isPending = false;
  return ({ submitted, children }) => {
    const onsubmit = async (/** @type {Event} */ event) => {
      event.preventDefault();
      if (isPending) return;
      isPending = true;
      try {
        await submitted();
      } finally {
        isPending = false;
      }
    };
    return h("form", { class: "row", onsubmit }, children);
  };
});

/**
 * A row of fields. It is not submitted again while the promise that `submitted` gave is pending.
 * @type {(submitted: () => unknown, ...children: Children[]) => Description}
 */
export const form = (submitted, ...children) => formBox({ submitted, children });

/**
 * @typedef {object} NameFormProps
 * @property {string} label
 * @property {string} action
 * @property {IconName} [icon]
 * @property {string} [example]
 * @property {string[]} [taken] the names in use, if this is one in a scenario. Its spaces then become `_`
 * @property {(name: string) => Promise<unknown>} add
 */

/** A box for the name of something new. It is emptied once `add` has succeeded. */
export const nameForm = component((_, /** @type {NameFormProps} */ __) => {
  const state = { name: "" };
  const fault = new FaultLine({ keepsText: true });
  return ({ label, action, icon = "plus", example, taken, add }) => {
    const submit = async () => {
      const name = taken ? state.name.trim().replace(/\s+/g, "_") : state.name.trim();
      if (taken?.includes(name)) fault.show(t("There is already one called {name}.", { name: state.name.trim() }));
      else if (await fault.attempt(add(name))) state.name = "";
    };
    const box = bound(state, "name", { required: true, autocapitalize: "off", placeholder: example, ...fault.ofField });
    return h("div", { class: "spaced" }, form(submit, labeled(label, box), submitButton(icon, action)), fault.view());
  };
});

const faultBox = component((_, /** @type {{ draw: (fault: FaultLine) => Children }} */ __) => {
  const fault = new FaultLine();
  return ({ draw }) => h("div", {}, draw(fault), fault.view());
});

/**
 * Controls with a line under them for a refusal.
 * @type {(draw: (fault: FaultLine) => Children, key?: string) => Description}
 */
export const withFaultLine = (draw, key) => faultBox({ key, draw });

const loader = component(
  (/** @type {Life} */ _, /** @type {{ load: () => Promise<any>, draw: (loaded: any) => View }} */ { load }) => {
    /** @type {{ loaded: unknown } | "failed" | null} */
    let state = null;
    load()
      .then(
        (loaded) => {
          state = { loaded };
        },
        (error) => {
          state = "failed";
          // A module that was lost on the way is no refusal, and no bug either.
          if (!(error instanceof TypeError)) asRefusal(error);
        },
      )
      .finally(redraw);
    // A browser remembers that a module failed to load until the page is loaded again.
    const failure = () =>
      section(
        note(t("This could not be loaded.")),
        button(t("Reload the page"), () => location.reload()),
      );
    return ({ draw }) => (state === "failed" ? failure() : state && draw(state.loaded));
  },
);

/**
 * A view that waits for something, such as its module. That is loaded once for each `key`.
 * @type {<T>(key: string, load: () => Promise<T>, draw: (loaded: T) => View) => Description}
 */
export const loading = (key, load, draw) => loader({ key, load, draw });
