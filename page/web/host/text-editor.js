// The whole scenario as TOML, to be edited beside the running world.

import { asRefusal, exchange } from "../net/api.js";
import { namesIn } from "../room/scenario.js";
import { vocabulary } from "../room/vocabulary.js";
import { codeBox } from "../ui/code-box.js";
import { FaultLine } from "../ui/fault-line.js";
import { inShort, isMistake } from "../ui/refusals.js";
import { t } from "../ui/text.js";
import { attempt, withNotes } from "../ui/toast.js";
import { afterDrawing, component, h } from "../ui/view.js";
import { button, note, row } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { Life } from "../ui/view.js" */

/** @param {Room} room */
async function textOf({ path, secret }) {
  const { bytes } = await exchange("GET", `${path}/scenario?format=toml&defaults=false`, { secret });
  return new TextDecoder().decode(bytes);
}

/**
 * The characters of the word at a line and a column, each from 1, or else the one character there.
 * @type {(text: string, line: number, column?: number) => number[]}
 */
function wordAt(text, line, column = 1) {
  const lines = text.split("\n");
  const start = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")].join(
    "\n",
  ).length;
  return [start, start + (/^(?:[\p{L}\p{N}_.]+|.?)/u.exec(text.slice(start))?.[0].length ?? 0)];
}

/**
 * Whether the caret is between quotes that may hold an expression.
 * @param {string} before the text up to it
 */
function isInExpression(before) {
  const line = before.slice(before.lastIndexOf("\n") + 1);
  return line.split('"').length % 2 === 0 && !/\b(title|description|label|name|text)\s*=\s*"[^"]*$/.test(line);
}

export const textEditor = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  const fault = new FaultLine({ keepsText: true });
  let text = "";
  /** What the box held when it last said the same as the world, and how the server then wrote that. */
  let agreed = { text: "", served: "" };
  /** @type {number[] | null} */
  let mark = null;
  const show = (/** @type {string} */ served) => {
    [text, agreed, mark] = [served, { text: served, served }, null];
    fault.clear();
  };
  // Her own text, with its comments, stays for as long as the world is what it says.
  life.poll(1000, async () => {
    const before = agreed;
    const served = await textOf(room);
    if (agreed === before && text === agreed.text && served !== agreed.served && !isTyping()) show(served);
  });
  const isTyping = () => text !== "" && life.element.querySelector("textarea") === document.activeElement;

  /** @param {unknown} error */
  const refuse = (error) => {
    const [first] = isMistake(error) ? asRefusal(error).faults : [];
    if (!first?.line) return fault.refused(error);
    mark = wordAt(text, first.line, first.column ?? 1);
    afterDrawing(() => life.element.querySelector("mark")?.scrollIntoView({ block: "center" }));
    return fault.show(t("Line {line}: {mistake}", { line: String(first.line), mistake: inShort(error) }));
  };
  const apply = async () => {
    const sent = text;
    fault.clear();
    try {
      withNotes(await room.request("PUT", "scenario?replace=true", new Blob([sent])));
      agreed = { text: sent, served: await textOf(room) };
      return true;
    } catch (error) {
      return text === sent && refuse(error);
    }
  };
  const restart = async () => (await apply()) && attempt(room.command({ type: "reset", restore: false }));
  const revert = () => attempt(textOf(room).then(show));
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    return apply();
  };

  return () => {
    const isChanged = text !== agreed.text;
    const box = codeBox({
      ...{ text, mark },
      typed: (now) => {
        [text, mark] = [now, null];
      },
      names: (before) => (isInExpression(before) ? namesIn(room.status.scenario) : []),
      field: { "aria-label": t("This world as text"), onkeydown, ...fault.ofField },
    });
    return h(
      "div",
      { class: "group text-editor" },
      agreed.served && box,
      note(t("Only what differs from the usual is listed. Comments are not saved.")),
      vocabulary(),
      h(
        "div",
        { class: "actions" },
        fault.view(),
        row(
          button(t("Apply"), apply, { icon: "yes", class: isChanged ? "button main" : "button", title: "Ctrl+Enter" }),
          button(t("Apply and restart"), restart),
          isChanged && button(t("Discard my changes"), revert),
        ),
      ),
    );
  };
});
