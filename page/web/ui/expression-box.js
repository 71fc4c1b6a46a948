// A text box for an expression. A refused one stays in it for mending, with the part that is at fault marked.

import { asRefusal } from "../net/api.js";
import { h, onChange } from "./dom.js";
import { FaultLine } from "./fault-line.js";

/** @import { Attributes } from "./dom.js" */

/**
 * @param {string} text
 * @param {unknown} error
 */
export function markedUp(text, error) {
  const within = asRefusal(error).faults[0]?.within;
  // `within` counts UTF-8 bytes.
  const bytes = new TextEncoder().encode(text);
  const part = (/** @type {number[]} */ ...span) => new TextDecoder().decode(bytes.slice(...span));
  return within && h("code", {}, part(0, within[0]), h("mark", {}, part(...within) || " "), part(within[1]));
}

/**
 * @param {Attributes} attributes
 * @param {() => string} read
 * @param {(text: string) => Promise<unknown>} write
 */
export function expressionBox(attributes, read, write) {
  const element = h("textarea", { class: "expression", spellcheck: "false", autocapitalize: "off", ...attributes });
  const fault = new FaultLine(element);
  /** The last text that was shown or sent. Enter and then leaving the field are one change. */
  let settled = "";
  const show = () => {
    element.value = settled = read();
    fault.clear();
  };
  const apply = async () => {
    const text = element.value.trim().replaceAll("\n", " ");
    if (text === settled) return;
    settled = text;
    try {
      await write(text);
    } catch (error) {
      settled = read();
      fault.refused(error, markedUp(text, error));
    }
  };
  element.addEventListener("change", apply);
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      event.preventDefault();
      apply();
    } else if (event.key === "Escape" && element.value !== read()) {
      event.stopPropagation();
      show();
    }
  });
  return { element, fault, update: onChange(read, show) };
}
