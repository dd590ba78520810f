import { spelledOut } from "../../../model/text.ts";

/** Stands for a value that the program puts into a text, as `{name}` does in an f-string. */
export const HOLE = "\x01";

/** A string in a source file, or the whole of a text file. */
export interface Literal {
  /** Where its content starts, after any quote. */
  start: number;
  end: number;
  /** Two of the same style can be joined into one. */
  style: string;
  /** Set if it carries on the text of the one before: directly, or after a value that the program puts in. */
  follows?: "directly" | "a value";
  /** The pattern of its escapes, and what each one stands for. */
  escapes?: { pattern: string; read(escape: string): string };
  /** A text as it must be written inside it; nothing if it cannot be. `lineBreak` ends with the indentation. */
  write(text: string, lineBreak: string): string | undefined;
  /** For what `write` cannot do: the whole literal anew, around its source before and after the new text. */
  rewrite?(before: string, text: string, after: string): { start: number; end: number; text: string };
}

const LETTERS: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", v: "\v", 0: "\0" };

/** The escapes that Python, JavaScript, JSON, YAML and TOML share. */
export const BACKSLASHED = String
  .raw`\\(?:u\{[\da-fA-F]{1,6}\}|U[\da-fA-F]{8}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|\r\n|[^])`;

export function readBackslashed(escape: string): string {
  const rest = escape.slice(1);
  const code = /^[uUx]./.test(rest) ? parseInt(rest.replace(/^[uUx]\{?/, ""), 16) : undefined;
  return code === undefined ? LETTERS[rest] ?? rest : String.fromCodePoint(Math.min(code, 0x10ffff));
}

/** A text with its backslashes, its control characters but for line breaks, and one kind of quote escaped. */
export function backslashed(text: string, quote: string): string {
  const escape = (character: string) =>
    ({ "\\": "\\\\", "\t": "\\t", "\n": "\n" })[character] ?? spelledOut(character);
  return text.replace(/[\\\p{Cc}\u2028\u2029]/gu, escape).replaceAll(quote, `\\${quote}`);
}

/** A text with real line breaks, each indented unless its line is empty. */
export function withLineBreaks(text: string, lineBreak: string): string {
  return text.replace(/\n(?=(\n?))/g, (_, isEmpty) => isEmpty ? lineBreak.replace(/[ \t]+$/, "") : lineBreak);
}

/** How the code between two strings joins them: by standing side by side, with `+`, or in a list. */
export function joinBy(between: string): Literal["follows"] {
  const code = between.replace(/(?:#|\/\/).*/g, "").replace(/[\s\\]+/g, "");
  return /^[+,]?$/.test(code) ? "directly" : /^\+[\w.()[\]]+\+$/.test(code) ? "a value" : undefined;
}
