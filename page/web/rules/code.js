// A player's rules as if-and-else code, and back. What a condition or a name means is for the server to say.

import { t } from "../ui/text.js";

/** @import { PlayerRule } from "../net/types.js" */

/**
 * @typedef {object} Parsed
 * @property {PlayerRule[]} rules
 * @property {Map<string, number[]>} spans where each part stands in the text, by its path, such as `rules.0.when`
 * @property {{ words: string, span: number[] }} [mistake] the first line that is no part of a rule
 */

/** The words that can begin a rule. */
export const KEYWORDS = ["if", "else", "always"];
const HEAD = /^(else\s*if|elif|if|else|always)(?![\p{L}\p{N}_-])/iu;
const ASSIGNMENT = /^([\p{L}\p{N}_-]+)\s*=(?!=)\s*/u;

/** @param {PlayerRule[]} rules */
export function toCode(rules) {
  const lines = rules.flatMap(({ when, do: behaviors, set = {} }, index) => {
    const head = when == null ? (index > 0 ? "else" : "always") : `${index > 0 ? "else if" : "if"} ${when}`;
    const body = [behaviors.join(", "), ...Object.entries(set).map(([name, value]) => `${name} = ${value}`)];
    return [`${head}:`, ...body.filter(Boolean).map((line) => `  ${line}`)];
  });
  return lines.map((line) => `${line.replace(/[\r\n]/g, " ")}\n`).join("");
}

/**
 * A part of a text with no space at its ends.
 * @type {(text: string, start: number, end: number) => { text: string, span: number[] }}
 */
function trimmed(text, start, end) {
  const part = text.slice(start, end);
  const first = start + part.length - part.trimStart().length;
  return { text: part.trim(), span: [first, first + part.trim().length] };
}

/** @type {(text: string) => Parsed} */
export function fromCode(text) {
  /** @type {Parsed} */
  const parsed = { rules: [], spans: new Map() };
  const { rules, spans } = parsed;
  /** @type {(words: string, span: number[]) => Parsed} */
  const refused = (words, span) => ({ ...parsed, mistake: { words, span } });
  for (const { 0: whole, index = 0 } of text.matchAll(/[^\n]+/g)) {
    let line = trimmed(text, index, index + whole.replace(/(#|\/\/).*/, "").length);
    const keyword = HEAD.exec(line.text)?.[1];
    if (keyword) {
      const [start, end] = line.span;
      const [afterKeyword, colon] = [start + keyword.length, start + line.text.indexOf(":")];
      if (colon < start) return refused(t("This line needs a colon at its end."), line.span);
      const condition = trimmed(text, afterKeyword, colon);
      const needsCondition = /if$/i.test(keyword);
      if (keyword.toLowerCase() === "if" && rules.length > 0)
        return refused(t("Only the first rule that holds is followed, so write “else if” here."), [
          start,
          afterKeyword,
        ]);
      if (needsCondition && !condition.text) return refused(t("Write a condition before the colon."), line.span);
      if (!needsCondition && condition.text) return refused(t("A condition needs “if” before it."), condition.span);
      spans.set(`rules.${rules.length}`, [start, colon + 1]).set(`rules.${rules.length}.when`, condition.span);
      rules.push({ ...(needsCondition && { when: condition.text }), do: [] });
      line = trimmed(text, colon + 1, end);
    }
    if (!line.text) continue;
    const [rule, path] = [rules[rules.length - 1], `rules.${rules.length - 1}`];
    if (!rule) return refused(t("Begin with a line such as “if speed < 1:” or “always:”."), line.span);
    const [start, end] = line.span;
    const [left, name] = ASSIGNMENT.exec(line.text) ?? [];
    if (left && name) {
      if (Object.keys(rule.set ?? {}).includes(name)) return refused(t("This rule sets that already."), line.span);
      rule.set = { ...rule.set, [name]: line.text.slice(left.length) };
      spans
        .set(`${path}.set.${name}`, [start + left.length, end])
        .set(`${path}.set.${name} name`, [start, start + name.length]);
      continue;
    }
    for (const { 0: behavior, index: at = 0 } of line.text.matchAll(/[^\s,]+/g)) {
      spans.set(`${path}.do.${rule.do.length}`, [start + at, start + at + behavior.length]);
      rule.do.push(behavior);
    }
  }
  return parsed;
}
