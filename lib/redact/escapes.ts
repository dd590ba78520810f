// JSON and URLs can spell any character as an escape, at any depth of nesting, and so hide a secret.

import { spelledOut } from "../model/text.ts";
import { countBelow } from "../stats/bisect.ts";

const ANY_DEPTH = /(?<!\\)\\{1,16}(?:u([\dA-Fa-f]{4})|(["/nrt]))|%([2-7][\dA-Fa-f])/g;
/** Reads a JSON string exactly, where `\\n` is a backslash and a letter. */
export const ONE_DEPTH = /\\(?:u([\dA-Fa-f]{4})|(["/nrt\\]))|%([2-7][\dA-Fa-f])/g;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** Searches a text with its escapes undone, and gives the ranges where they lie in the text as it is. */
export function findUnescaped<Range extends { start: number; end: number }>(
  original: string,
  find: (text: string) => Range[],
  escapes = ANY_DEPTH,
): Range[] {
  const positions: number[] = [];
  const shifts = [0];
  const text = original.replace(
    escapes,
    (escape, unicode: string | undefined, letter: string | undefined, percent: string, offset: number) => {
      const shift = shifts[positions.length];
      positions.push(offset - shift);
      shifts.push(shift + escape.length - 1);
      return letter ? CONTROLS[letter] ?? letter : String.fromCharCode(parseInt(unicode ?? percent, 16));
    },
  );
  const restore = (offset: number) => offset + shifts[countBelow(positions, offset)];
  return find(text).map((range) => ({ ...range, start: restore(range.start), end: restore(range.end) }));
}

/** A value as it is, inside a JSON string, and inside JSON that is itself inside a JSON string. */
export function spellings(value: string): string[] {
  const escape = (text: string) => JSON.stringify(text).slice(1, -1);
  const inJson = [escape(value), escape(value).replace(/[^ -~]/g, spelledOut)];
  return [...new Set([value, ...inJson, ...inJson.map(escape), encodeURIComponent(value.toWellFormed())])];
}
