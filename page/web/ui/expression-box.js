// A text box for an expression. A refused one stays in it to be fixed, with the part that is at fault marked.

import { asRefusal } from "../net/api.js";
import { FaultLine } from "./fault-line.js";
import { component, h } from "./view.js";

/** @import { Life, Props } from "./view.js" */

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

export const expressionBox = component(
  (
    /** @type {Life} */ _,
    /** @type {{ value: string, write: (text: string) => Promise<unknown>, field: Props }} */ first,
  ) => {
    const fault = new FaultLine({ keepsText: true });
    let shown = first.value;
    /** The last text that was shown or sent. Enter and then leaving the field are one change. */
    let settled = shown;
    return ({ value, write, field }) => {
      if (value !== shown) {
        shown = settled = value;
        fault.clear();
      }
      const apply = async (/** @type {{ target: HTMLTextAreaElement }} */ { target }) => {
        const text = target.value.trim().replaceAll("\n", " ");
        if (text === settled) return;
        settled = text;
        await write(text).catch((error) => {
          settled = shown;
          fault.refused(error, markedUp(text, error));
        });
      };
      const onkeydown = (/** @type {KeyboardEvent & { target: HTMLTextAreaElement }} */ event) => {
        if (event.key === "Enter") {
          event.preventDefault();
          apply(event);
        } else if (event.key === "Escape" && event.target.value !== value) {
          event.stopPropagation();
          event.target.value = settled = value;
          fault.clear();
        }
      };
      const props = { class: "expression", rows: 1, spellcheck: "false", autocapitalize: "off", ...fault.ofField };
      return h("div", {}, h("textarea", { ...props, ...field, value, onchange: apply, onkeydown }), fault.view());
    };
  },
);
