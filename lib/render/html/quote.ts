// A run's text at length. It is always in a `samp`, so that it can be taken out of a notebook's saved outputs.

import { parseIfJson } from "../../model/json.ts";
import { count, escapePattern, groupDigits } from "../../model/text.ts";
import type { EditBlock, QuoteBlock } from "../blocks.ts";
import { cleanText } from "../clean.ts";
import { diffLines, editLines } from "./diff.ts";
import { markdown } from "./markdown.ts";
import { type Content, h } from "./markup.ts";
import { LONGEST_SECRET, type Sheet, TAG_SIZE } from "./sheet.ts";

/** The share of a cut text that comes from its end, where an output has its verdict. */
const END_SHARE = 0.3;
const JSON_PART = /"[^"\\]*(?:\\.[^"\\]*)*"|\[\s*\]|\{\s*\}|[[\]{},:]|\s+/g;
const [SHORT_JSON, LONGEST_JSON] = [100, 2_000_000];

/** One line of JSON laid out for reading. Only spaces change, where parsing would round numbers and move keys. */
function indented(text: string): string {
  if (text.length < SHORT_JSON || text.length > LONGEST_JSON || text.trim().includes("\n")) return text;
  if (parseIfJson(text) === text) return text;
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, 20))}`;
  return text.replace(JSON_PART, (part) => {
    if (part === "{" || part === "[") return depth++, part + newLine();
    if (part === "}" || part === "]") return depth--, newLine() + part;
    return part === "," ? part + newLine() : part === ":" ? ": " : part.trim();
  });
}

/** A clean text whole, or its two ends and how much lies between them. */
function endsOf(text: string, sheet: Sheet): { start: string; cut: number; end: string } {
  const { characters } = sheet;
  const isLong = text.length > characters + 2 * LONGEST_SECRET;
  const head = cleanText(isLong ? text.slice(0, characters + LONGEST_SECRET) : text, sheet);
  sheet.room -= Math.min(head.length, characters) + TAG_SIZE;
  if (!isLong && head.length <= characters) return { start: head, cut: 0, end: "" };
  const tail = isLong ? cleanText(text.slice(-characters - LONGEST_SECRET), sheet) : head;
  const fromEnd = Math.ceil(characters * END_SHARE);
  return {
    start: head.slice(0, characters - fromEnd).toWellFormed(),
    cut: (isLong ? text : head).length - characters,
    end: tail.slice(-fromEnd).toWellFormed(),
  };
}

function cutNote(cut: number, { step, href }: Sheet): Content {
  if (cut <= 0) return false;
  // An anchor leads only to this same cut.
  const page = step && href?.(step).startsWith("/") ? href(step) : undefined;
  const rest = step &&
    ["; ", page ? h("a", { href: page }, "read it all") : `inspect step ${step.step} to read it all`];
  return h("small.hc-cut-note", `\n… ${count(cut, "character")} left out`, rest, "\n");
}

export function code(text: string, sheet: Sheet): Content {
  const { start, cut, end } = endsOf(text, sheet);
  return h("pre", start, cutNote(cut, sheet), end);
}

/** One stretch of a long text, between links to the others. It is cleaned whole, so that no secret is split. */
function stretchOf(
  whole: string,
  { length, offset, phrase, href }: NonNullable<Sheet["stretch"]>,
  sheet: Sheet,
): Content {
  const text = cleanText(whole, sheet);
  const found = phrase
    ? text.search(new RegExp(phrase.split(/\s+/).map(escapePattern).join("\\s+"), "i"))
    : 0;
  const from = Math.max(0, Math.min(offset ?? found - length / 10, text.length - length));
  const to = Math.min(text.length, from + length);
  const links = Object.entries({ start: 0, earlier: Math.max(0, from - length), later: to, end: text.length })
    .filter(([, at]) => at < from || (at >= to && to < text.length))
    .map(([name, at]) => [" · ", h("a", { href: href(Math.round(at)) }, name)]);
  const place = `Characters ${groupDigits(from + 1)} to ${groupDigits(to)} of ${groupDigits(text.length)}`;
  return [
    h("p.hc-stretch", h("small", place, links)),
    h("pre", h("samp", text.slice(from, to).toWellFormed())),
  ];
}

export function quote({ text, syntax, diff, whole }: QuoteBlock, sheet: Sheet): Content {
  if (sheet.text === false) return false;
  if (whole && sheet.stretch && text.length > sheet.stretch.length) {
    return stretchOf(text, sheet.stretch, sheet);
  }
  const { start, cut, end } = endsOf(syntax === "json" ? indented(text) : text, sheet);
  const prose = syntax === "markdown" && sheet.room >= 0 && markdown(start, sheet);
  if (prose) return h("samp.hc-markdown", prose, cutNote(cut, sheet), end && h("p.hc-verbatim", end));
  const draw = (part: string) => sheet.room >= 0 && (diff ? diffLines(part) : sheet.highlight(part, syntax));
  return h("pre", h("samp", draw(start), cutNote(cut, sheet), end && draw(end)));
}

export function edit(block: EditBlock, sheet: Sheet): Content {
  if (sheet.text === false) return false;
  const [before, after] = [endsOf(block.before, sheet), endsOf(block.after, sheet)];
  if (sheet.room < 0) return false;
  const lines = before.cut || after.cut
    // Ends that were cut at different places would seem to differ, so they are not compared.
    ? [before, after].map(({ start, cut, end }, side) => {
      const signed = (text: string) => text && (side ? editLines("", text) : editLines(text, ""));
      return [signed(start), cutNote(cut, sheet), signed(end)];
    })
    : editLines(before.start, after.start);
  return h("pre.hc-edit", h("samp", lines));
}
