// The strings and templates of a JavaScript, TypeScript or JSON file.

import jsTokens from "js-tokens";
import {
  BACKSLASHED,
  backslashed,
  joinBy,
  type Literal,
  readBackslashed,
  withLineBreaks,
} from "./literal.ts";

const escapes = { pattern: BACKSLASHED, read: readBackslashed };

function quoted(quote: string): Pick<Literal, "style" | "escapes" | "write"> {
  return { style: quote, escapes, write: (text) => backslashed(text, quote).replaceAll("\n", "\\n") };
}

const template: ReturnType<typeof quoted> = {
  style: "`",
  escapes,
  write: (text, lineBreak) => withLineBreaks(backslashed(text, "`").replace(/\$(?=\{|$)/g, "\\$"), lineBreak),
};

const rawTemplate: ReturnType<typeof quoted> = {
  style: "String.raw",
  write: (text, lineBreak) => /`|\$\{|\\$|\r/.test(text) ? undefined : withLineBreaks(text, lineBreak),
};

export function javascriptLiterals(source: string): Literal[] {
  const done: Literal[][] = [];
  /** The file's own literals, then those of each `${}` that is open, which are texts apart. */
  const levels: Literal[][] = [[]];
  let [at, previousEnd] = [0, 0];
  for (const { type, value } of jsTokens(source)) {
    const start = at;
    at += value.length;
    if (type !== "StringLiteral" && !type.includes("Template")) continue;
    const resumes = type === "TemplateMiddle" || type === "TemplateTail";
    const opens = type === "TemplateHead" || type === "TemplateMiddle";
    if (resumes) done.push(levels.pop()!);
    const own = levels.at(-1)!;
    const isRaw = resumes
      ? own.at(-1)?.style === rawTemplate.style
      : source.endsWith(rawTemplate.style, start);
    own.push({
      ...type === "StringLiteral" ? quoted(value[0]) : isRaw ? rawTemplate : template,
      start: start + 1,
      end: at - (opens ? 2 : 1),
      follows: resumes ? "a value" : own.length ? joinBy(source.slice(previousEnd, start)) : undefined,
    });
    if (opens) levels.push([]);
    previousEnd = at;
  }
  return [...levels, ...done].flat();
}
