// A text box for code. It grows with its text, completes names, and marks a mistake where it stands.
//
// The box itself is transparent. Under it lies a copy of its text, which has the mark and holds the list of names.

import { t } from "./text.js";
import { component, h, uniqueId } from "./view.js";

/** @import { Life, Props } from "./view.js" */

/**
 * @typedef {object} CodeBoxProps
 * @property {string} text
 * @property {(text: string) => void} typed
 * @property {(before: string) => string[]} names those that could follow the text before the caret. A function's has
 *   its arguments, as in `limit(v, most)`
 * @property {number[] | null} mark the start and end of the characters at fault
 * @property {Props} field
 */

const MOST_OFFERED = 6;

/**
 * The names that begin with the word before the caret, the shortest first.
 * @param {string} before
 * @param {CodeBoxProps["names"]} names
 */
function completionsOf(before, names) {
  const word = /[\p{L}\p{N}_.]*$/u.exec(before.slice(before.lastIndexOf("\n") + 1))?.[0] ?? "";
  const bare = (/** @type {string} */ name) => name.split("(")[0];
  const fitting = /^[\p{L}_]/u.test(word) ? [...new Set(names(before))].filter((name) => name.startsWith(word)) : [];
  fitting.sort((a, b) => bare(a).length - bare(b).length);
  // A name that is complete is left as it is, unless another is chosen.
  const offered = fitting.filter((name) => name !== word).slice(0, word.endsWith(".") ? undefined : MOST_OFFERED);
  return { start: before.length - word.length, end: before.length, offered, chosen: fitting.includes(word) ? -1 : 0 };
}

export const codeBox = component((/** @type {Life} */ life, /** @type {CodeBoxProps} */ _) => {
  const listId = uniqueId();
  const closed = { start: 0, end: 0, offered: /** @type {string[]} */ ([]), chosen: -1 };
  let list = closed;
  const close = () => {
    list = closed;
  };
  return ({ text, typed, names, mark, field }) => {
    const oninput = (/** @type {{ target: HTMLTextAreaElement }} */ { target }) => {
      const isInWord = /^[\p{L}\p{N}_]/u.test(target.value.slice(target.selectionEnd));
      list = isInWord ? closed : completionsOf(target.value.slice(0, target.selectionEnd), names);
      typed(target.value);
    };
    const accept = (/** @type {string} */ name) => {
      const box = /** @type {HTMLTextAreaElement} */ (life.element.querySelector("textarea"));
      box.setRangeText(name.replace(/\(.+/, name.endsWith("()") ? "()" : "("), list.start, list.end, "end");
      close();
      typed(box.value);
    };
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      const { offered, chosen } = list;
      const step = { ArrowDown: 1, ArrowUp: offered.length - 1 }[event.key];
      const accepts = ["Enter", "Tab"].includes(event.key) && chosen >= 0 && !event.ctrlKey && !event.metaKey;
      if (offered.length === 0 || !(step !== undefined || accepts || event.key === "Escape")) {
        if (event.key.length > 1) close();
        return field.onkeydown?.(event);
      }
      event.preventDefault();
      event.stopPropagation();
      if (step !== undefined) list = { ...list, chosen: (chosen + step) % offered.length };
      else if (accepts) accept(offered[chosen]);
      else close();
    };
    const option = (/** @type {string} */ name, /** @type {number} */ index) =>
      h(
        "div",
        {
          role: "option",
          id: `${listId}-${index}`,
          "aria-selected": index === list.chosen,
          onclick: () => accept(name),
        },
        name,
      );
    const isOpen = list.offered.length > 0;
    // The box keeps the focus when a name is pressed.
    const onmousedown = (/** @type {Event} */ event) => event.preventDefault();
    const [start, end] = isOpen ? [list.end, list.end] : (mark ?? [0, 0]);
    const copy = (/** @type {string} */ part) => h("span", { "aria-hidden": true }, part);
    return h(
      "div",
      { class: "code-box", translate: "no" },
      h(
        "div",
        { class: "copy" },
        copy(text.slice(0, start)),
        isOpen
          ? h("div", { role: "listbox", id: listId, "aria-label": t("Names"), onmousedown }, list.offered.map(option))
          : mark && h("mark", { "aria-hidden": true }, text.slice(start, end)),
        // The space keeps an empty last line.
        copy(`${text.slice(end)} `),
      ),
      h("textarea", {
        spellcheck: "false",
        autocapitalize: "off",
        autocorrect: "off",
        ...field,
        value: text,
        oninput,
        onkeydown,
        onclick: close,
        onblur: (/** @type {Event} */ event) => {
          close();
          return field.onblur?.(event);
        },
        "aria-autocomplete": "list",
        "aria-controls": (isOpen && listId) || null,
        "aria-activedescendant": (list.chosen >= 0 && isOpen && `${listId}-${list.chosen}`) || null,
      }),
    );
  };
});
