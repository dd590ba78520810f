import { escapePattern, spelledOut } from "../model/text.ts";
import type { Block } from "./blocks.ts";
import { type Span, spansOf, type Text } from "./spans.ts";

/** What every renderer needs to make a run's text safe to show. */
export interface Privacy {
  redact(text: string): string;
  /** False leaves out all prompts and outputs. */
  text?: boolean;
  /** Names that people are known to have written, which need no alias. */
  ownNames?: ReadonlySet<string>;
  /** Marks the names in a span that have an alias. */
  markNames?(span: Span): Span[];
}

/** Adds the names that some blocks declare to be a run's words. */
export function withAliases<Options extends Privacy>(blocks: Block[], options: Options): Options {
  const declared = (block: Block): [string, string][] =>
    block.type === "aliases" ? block.aliases : block.type === "fold" ? block.blocks.flatMap(declared) : [];
  const aliases = new Map(blocks.flatMap(declared));
  aliases.delete("");
  if (aliases.size === 0) return options;
  const names = [...aliases.keys()].sort((a, b) => b.length - a.length).map(escapePattern);
  const pattern = new RegExp(`(?<![\\w-])(${names.join("|")})(?![\\w-])`);
  const markNames = (span: Span): Span[] =>
    span.quoted || span.name || span.meter !== undefined ? [span] : span.text.split(pattern)
      .map((text, at) =>
        at % 2 ? { ...span, text, quoted: true, alias: aliases.get(text) } : { ...span, text }
      )
      .filter(({ text }) => text);
  return { ...options, markNames };
}

// deno-lint-ignore no-control-regex
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** Spells out terminal escapes and direction overrides, so that they are seen and not obeyed. */
export function neutralise(text: string): string {
  return text.toWellFormed().replace(/\r\n?/g, "\n").replace(CONTROLS, spelledOut);
}

export function cleanText(text: string, { redact }: Privacy): string {
  return neutralise(redact(text));
}

export function cleanLine(text: string, privacy: Privacy): string {
  return cleanText(text, privacy).replace(/[\n\t]+/g, " ");
}

/** For text that is clean already: cutting any other could leave part of a secret. */
export function withoutMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  // Paths differ at their end.
  const head = /^[.]{0,2}\//.test(text) ? 0 : Math.floor(length * 0.4);
  return `${text.slice(0, head)}…${text.slice(text.length - length + head + 1)}`.toWellFormed();
}

/** The spans that may be shown: without text, a quoted one goes, or gives way to its alias. */
export function allowedSpans(text: Text, privacy: Privacy): Span[] {
  const spans = privacy.markNames ? spansOf(text).flatMap(privacy.markNames) : spansOf(text);
  if (privacy.text !== false) return spans;
  return spans.flatMap(({ quoted, alias, ...span }) => {
    if (!quoted) return span;
    if (alias === undefined) return [];
    return privacy.ownNames?.has(span.text) ? span : { ...span, text: alias };
  });
}

export function cleanSpans(text: Text, privacy: Privacy): Span[] {
  return allowedSpans(text, privacy).map((span) => ({ ...span, text: cleanLine(span.text, privacy) }));
}

/** Indented JSON with no secret in a key or a value, and no character that a terminal would obey. */
export function cleanJson(value: unknown, { redact }: Privacy): string {
  const json = JSON.stringify(value, (_key, field: unknown) => {
    if (typeof field === "string") return redact(field);
    if (typeof field !== "object" || field === null || Array.isArray(field)) return field;
    // Field names repeat by the million, and no secret is this short.
    if (Object.keys(field).every((key) => key.length < 12)) return field;
    return Object.fromEntries(Object.entries(field).map(([key, inner]) => [redact(key), inner]));
  }, 2);
  return json.replace(CONTROLS, spelledOut);
}
