// Writes a hunk's new text at its place, in the escapes and the indentation of the string that is there.

import type { Hunk } from "./hunks.ts";
import type { Place } from "./places.ts";
import type { Literal } from "./source/literal.ts";

export interface SourceEdit {
  start: number;
  end: number;
  text: string;
}

const indentOf = (line: string) => /^[ \t]*/.exec(line)![0];
const lastLineOf = (text: string) => text.slice(text.lastIndexOf("\n") + 1);

/** The file's line break, with the indentation that the source has and the request had not, as after a `dedent`. */
function lineBreakAt(source: string, at: number, literal: Literal, sent: string): string {
  const before = source.slice(literal.start, at);
  const indent = before.includes("\n") ? indentOf(lastLineOf(before)) : "";
  return (source.includes("\r\n") ? "\r\n" : "\n") + indent.slice(indentOf(lastLineOf(sent)).length);
}

/** What a template's engine takes for its own syntax, by how one of its placeholders starts. */
const SYNTAX: [opening: RegExp, syntax: RegExp][] = [
  [/^\{[{%]/, /\{[{%#]/],
  [/^%/, /%/],
  [/^\$\w/, /\$/],
  [/^\$?\{/, /[{}]/],
];

/** LangChain formats every message of a template, even one with no placeholder. */
const FORMATS_ALL = /PromptTemplate\b/;

/** Whether a template engine reads this string, and would take a part of the new text for its own syntax. */
function clashesWithTemplate({ flat }: Place, literal: Literal, text: string): boolean {
  const openings = [...flat.holes].filter(([at, [start]]) =>
    at === start && flat.origins[at].literal === literal
  )
    .map(([at]) => flat.text.slice(at, at + 2));
  if (FORMATS_ALL.test(flat.file.text)) openings.push("{");
  return openings.some((opening) => SYNTAX.find(([starts]) => starts.test(opening))?.[1].test(text));
}

/** The edit, or why it cannot be made. */
export function sourceEditOf({ leading, old, fresh }: Hunk, place: Place): SourceEdit | string {
  const { origins, file: { text: source } } = place.flat;
  const [previous, first, last] = [place.start - 1, place.start, place.end - 1].map((at) => origins[at]);
  const space = /^\s*/.exec(old)![0];
  // The white space before the old text goes with it if it changes, unless another string holds it.
  const keepsSpace = old !== "" &&
    (!leading || (fresh.startsWith(space) && /\S/.test(fresh[space.length] ?? "")) ||
      previous.literal !== first.literal);
  const literal = (keepsSpace ? first : previous).literal!;
  const [start, end] = [keepsSpace ? first.from : previous.to, old ? last.to : previous.to];
  const text = !keepsSpace ? fresh : fresh.startsWith(space) ? fresh.slice(space.length) : fresh.trimStart();
  if (old && last.literal!.style !== literal.style) {
    return "its old text runs over strings of different kinds";
  }
  if (clashesWithTemplate(place, literal, text)) {
    return "it is a template, whose syntax the new text would clash with";
  }
  const written = literal.write(
    text,
    lineBreakAt(source, start, literal, keepsSpace ? leading + space : leading),
  );
  if (written !== undefined) return { start, end, text: written };
  return literal.rewrite?.(source.slice(literal.start, start), text, source.slice(end, literal.end)) ??
    "it is a raw string, which cannot hold the new text";
}

/** The source with its edits made; nothing if two of them overlap. */
export function withEdits(source: string, edits: SourceEdit[]): string | undefined {
  const distinct = new Map(edits.map((edit) => [JSON.stringify(edit), edit]));
  let [result, done] = ["", 0];
  for (const { start, end, text } of [...distinct.values()].sort((a, b) => a.start - b.start)) {
    if (start < done) return undefined;
    [result, done] = [result + source.slice(done, start) + text, end];
  }
  return result + source.slice(done);
}
