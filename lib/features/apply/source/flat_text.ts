// What a file's strings say, with escapes undone and all white space left out. A prompt is then found whatever
// indentation, line breaks and joining of strings it was written with.

import type { SourceFile } from "./files.ts";
import { HOLE, type Literal } from "./literal.ts";

/** Stands between two strings that are not joined. */
export const GAP = "\0";
/** What a template engine, `format`, `%` or Python's `Template` fills in. */
const PLACEHOLDER =
  // deno-lint-ignore no-control-regex
  /\x01|\{\{[^{}]{1,80}\}\}|\{%[^%]{1,200}%\}|\$?\{[\w.[\]:!]{0,60}\}|\$[A-Za-z_]\w{0,30}|%(?:\(\w+\))?[sd]/g;

/** One character of a flat text, and where in the source it is written. */
interface Origin {
  from: number;
  to: number;
  literal?: Literal;
}

export const squeezed = (text: string): string => text.replace(/\s+/g, "");

export class FlatText {
  readonly text: string;
  readonly origins: Origin[] = [];
  /** For each character of a placeholder, where that starts and ends. */
  readonly holes = new Map<number, [start: number, end: number]>();

  constructor(readonly file: SourceFile) {
    const characters: string[] = [];
    const add = (text: string, origin: Origin) => {
      for (const character of squeezed(text).split("")) this.origins[characters.push(character) - 1] = origin;
    };
    for (const literal of file.literals()) {
      const { start, end, follows, escapes } = literal;
      if (follows === "a value") add(HOLE, { from: start, to: start, literal });
      else if (!follows) add(GAP, { from: start, to: start });
      const pieces = new RegExp(`(${escapes?.pattern ?? "(?!)"})|\\S`, "g");
      for (const { 0: piece, 1: escape, index } of file.text.slice(start, end).matchAll(pieces)) {
        add(escape ? escapes!.read(escape) : piece, {
          from: start + index,
          to: start + index + piece.length,
          literal,
        });
      }
    }
    add(GAP, { from: file.text.length, to: file.text.length });
    this.text = characters.join("");
    for (const { 0: { length }, index } of this.text.matchAll(PLACEHOLDER)) {
      for (let at = index; at < index + length; at++) this.holes.set(at, [index, index + length]);
    }
  }

  *indexesOf(part: string): Generator<number> {
    for (let at = -1; (at = this.text.indexOf(part, at + 1)) >= 0;) yield at;
  }
}
