// A box for an expression. A refused one stays in it to be fixed, with the part that is at fault marked.

import { asRefusal } from "../net/api.js";
import { codeBox } from "./code-box.js";
import { FaultLine } from "./fault-line.js";
import { component, h } from "./view.js";

/** @import { Life, Props } from "./view.js" */

/**
 * @typedef {object} ExpressionBoxProps
 * @property {string} path where it stands in the scenario
 * @property {string} value
 * @property {(text: string) => Promise<unknown>} write
 * @property {() => string[]} names
 * @property {Props} field
 */

/**
 * The characters of the expression at `path` that a refusal points at.
 * @type {(path: string, text: string, error: unknown) => number[] | null}
 */
export function markOf(path, text, error) {
  // A change can also break another expression, such as one that uses a definition.
  const [first] = asRefusal(error).faults;
  return first?.path === path && first.within ? inCharacters(text, first.within) : null;
}

/**
 * Places in a text that the server has counted in UTF-8 bytes.
 * @type {(text: string, places: number[]) => number[]}
 */
export function inCharacters(text, places) {
  const bytes = new TextEncoder().encode(text);
  return places.map((place) => new TextDecoder().decode(bytes.slice(0, place)).length);
}

export const expressionBox = component((/** @type {Life} */ _, /** @type {ExpressionBoxProps} */ first) => {
  const fault = new FaultLine({ keepsText: true });
  let shown = first.value;
  let text = shown;
  /** The last text that was shown or sent. Enter and then leaving the field are one change. */
  let settled = shown;
  /** @type {number[] | null} */
  let mark = null;
  const restore = () => {
    [text, settled, mark] = [shown, shown, null];
    fault.clear();
  };
  const typed = (/** @type {string} */ now) => {
    [text, mark] = [now, null];
    fault.clear();
  };
  return ({ path, value, write, names, field }) => {
    if (value !== shown) {
      shown = value;
      restore();
    }
    const apply = async () => {
      const sent = text.trim().replaceAll("\n", " ");
      if (sent === settled) return;
      text = settled = sent;
      await write(sent).catch((error) => {
        settled = shown;
        if (text !== sent) return;
        mark = markOf(path, sent, error);
        fault.refused(error, mark !== null);
      });
    };
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key === "Enter") {
        event.preventDefault();
        return apply();
      }
      if (event.key === "Escape" && text !== value) {
        event.stopPropagation();
        restore();
      }
    };
    const props = { ...fault.ofField, ...field, onblur: () => !mark && apply(), onkeydown };
    return h("div", {}, codeBox({ text, typed, names, mark, field: props }), fault.view());
  };
});
