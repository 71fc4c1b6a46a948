// Writing rules as if-and-else code, with the whole language.

import { namesIn } from "../room/scenario.js";
import { vocabulary } from "../room/vocabulary.js";
import { codeBox } from "../ui/code-box.js";
import { inCharacters } from "../ui/expression-box.js";
import { faultInShort } from "../ui/refusals.js";
import { t } from "../ui/text.js";
import { h } from "../ui/view.js";
import { group, note } from "../ui/widgets.js";
import { listed } from "../ui/words.js";
import { fromCode, KEYWORDS } from "./code.js";
import { sentences } from "./listing.js";

/** @import { Fault, PlayerEntry } from "../net/types.js" */
/** @import { Parsed } from "./code.js" */
/** @import { Work } from "./work.js" */

/**
 * The characters of the code that a fault is about.
 * @type {(text: string, parsed: Parsed, fault: Fault) => number[] | null}
 */
function spanOf(text, { spans }, { path, within }) {
  const part = (within ? undefined : spans.get(`${path} name`)) ?? spans.get(path);
  if (!part) return spans.get(path.split(".").slice(0, 2).join(".")) ?? null;
  return within ? inCharacters(text.slice(part[0], part[1]), within).map((place) => part[0] + place) : part;
}

/**
 * @param {Work} work
 * @param {PlayerEntry | undefined} tried the rules whose tallies are shown
 */
export function codeEditor(work, tried) {
  const [text, { scenario }] = [work.draft.text ?? "", work.room.status];
  const parsed = fromCode(text);
  const behaviors = Object.keys(scenario.species[work.species].behaviors);
  /** @type {(faults: Fault[], kind: string) => { words: string, span: number[] | null, kind: string }[]} */
  const placed = (faults, kind) =>
    faults.map((it) => ({ words: faultInShort(it), span: spanOf(text, parsed, it), kind }));
  const remarks = parsed.mistake
    ? [{ ...parsed.mistake, kind: "fault" }]
    : [...placed(work.review.errors, "fault"), ...placed(work.review.warnings, "doubt")];
  const remark = (/** @type {(typeof remarks)[number]} */ { words, span, kind }) =>
    h(
      "p",
      { class: kind },
      span ? t("Line {line}: {words}", { line: text.slice(0, span[0]).split("\n").length, words }) : words,
    );
  return [
    codeBox({
      text,
      typed: (typed) => work.setText(typed),
      names: () => [...KEYWORDS, ...behaviors, ...namesIn(scenario)],
      mark: remarks[0]?.span ?? null,
      field: {
        "aria-label": t("Your rules as code"),
        "aria-describedby": "code-remarks",
        "aria-invalid": remarks[0]?.kind === "fault",
      },
    }),
    h("div", { id: "code-remarks", role: "status" }, remarks.map(remark)),
    note(t("Under each condition, list what to do: {behaviors}.", { behaviors: listed(behaviors, "disjunction") })),
    vocabulary(),
    tried?.rules && group(t("In the last try"), sentences(scenario, tried.species, tried.rules, tried.tallies)),
  ];
}
