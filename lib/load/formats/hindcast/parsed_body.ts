// Parses a patched request without expanding it. A body is cut into its fields and the elements of its lists,
// and a piece that a patch copies whole keeps its parsed value, so only new text is ever parsed.

import { asObject, isTooDeep, type JsonObject, MAX_NESTING } from "../../../model/json.ts";
import { countBelow } from "../../../stats/bisect.ts";
import type { Patch } from "../../../store/run_file/records.ts";
import { patchedLength, restoreText } from "../../../store/run_file/restore.ts";
import { skipSpace, stringEnd, valueEnd } from "../../../wire/json_text.ts";

/** The brackets that are open, then a comma if the innermost has a child already. */
type Nesting = string;
const [START, END, NOT_JSON] = ["", ",", "?"];
const FIRST_WINDOW = 512;

interface Piece {
  text: string;
  kind: "{" | "[" | "close" | "value";
  key?: string;
  value?: unknown;
  before: Nesting;
  after: Nesting;
}

export interface ParsedBody {
  pieces: Piece[];
  /** Where each piece starts, and then where the last one ends. */
  offsets: number[];
}

/** The index of the last offset that is at or before `position`. */
function indexAt(offsets: number[], position: number): number {
  return countBelow(offsets, position + 1) - 1;
}

/** The piece that `text` starts with, or nothing if more text is needed. Throws if it is not JSON. */
function readPiece(text: string, before: Nesting): Piece | undefined {
  const open = before.replace(",", "");
  let at = skipSpace(text, 0);
  if (at === text.length) return undefined;
  if (open && text[at] === (open.endsWith("{") ? "}" : "]")) {
    return { text: text.slice(0, at + 1), kind: "close", before, after: `${open.slice(0, -1)},` };
  }
  if (before.endsWith(",") && text[at++] !== ",") throw new SyntaxError();
  at = skipSpace(text, at);
  let key: string | undefined;
  if (open.endsWith("{")) {
    const keyEnd = stringEnd(text, at);
    if (keyEnd < 0) return undefined;
    key = JSON.parse(text.slice(at, keyEnd));
    at = skipSpace(text, skipSpace(text, keyEnd) + 1);
  }
  const kind = text[at];
  // Conversations and tool lists lie in the body itself or one object below it.
  if ((kind === "{" && (open === "" || open === "{")) || (kind === "[" && key !== undefined)) {
    return { text: text.slice(0, at + 1), kind, key, before, after: open + kind };
  }
  const end = valueEnd(text, at);
  if (end < 0) return undefined;
  const value = JSON.parse(text.slice(at, end));
  if (end - at > 2 * MAX_NESTING && isTooDeep(value)) throw new SyntaxError();
  return { text: text.slice(0, end), kind: "value", key, value, before, after: `${open},` };
}

class PatchParser {
  readonly parsed: ParsedBody = { pieces: [], offsets: [0] };
  #at = 0;
  #nesting = START;
  #partOffsets = [0];
  #baseText: Patch;
  readonly patch: Patch;
  readonly base: ParsedBody;

  constructor(patch: Patch, base: ParsedBody) {
    this.patch = patch;
    this.base = base;
    this.#baseText = { parts: base.pieces.map(({ text }) => text) };
    for (const part of patch.parts) this.#partOffsets.push(this.#length + patchedLength({ parts: [part] }));
    while (this.#at < this.#length) if (!this.#reusePieces()) this.#add(this.#nextPiece());
  }

  get #length(): number {
    return this.#partOffsets[this.#partOffsets.length - 1];
  }

  #add(piece: Piece): void {
    this.parsed.pieces.push(piece);
    this.parsed.offsets.push(this.#at += piece.text.length);
    this.#nesting = piece.after;
  }

  #reusePieces(): boolean {
    const partIndex = indexAt(this.#partOffsets, this.#at);
    const part = this.patch.parts[partIndex];
    if (typeof part === "string") return false;
    const { pieces, offsets } = this.base;
    const start = part[0] + this.#at - this.#partOffsets[partIndex];
    const first = indexAt(offsets, start);
    if (offsets[first] !== start) return false;
    const end = part[0] + part[1];
    let next = first;
    for (; offsets[next + 1] <= end && pieces[next].before === this.#nesting; next++) {
      // A number at the end of a copy may have more digits after it.
      if (offsets[next + 1] === end && typeof pieces[next].value === "number") break;
      this.#add(pieces[next]);
    }
    return next > first;
  }

  #nextPiece(): Piece {
    const before = this.#nesting;
    const rest = this.#length - this.#at;
    try {
      for (let size = FIRST_WINDOW; before !== END; size *= 4) {
        const piece = readPiece(this.#ahead(size), before);
        if (piece) return piece;
        if (size >= rest) break;
      }
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
    // What is not JSON stays as text, since later patches may copy from it.
    const text = this.#ahead(rest);
    return { text, kind: "close", before: NOT_JSON, after: before === END && !text.trim() ? END : NOT_JSON };
  }

  #ahead(size: number): string {
    return restoreText(this.patch, () => this.#baseText, this.#at, this.#at + size);
  }
}

export function parsePatch(patch: Patch, base: ParsedBody = { pieces: [], offsets: [0] }): ParsedBody {
  return new PatchParser(patch, base).parsed;
}

/** The parsed body, which shares its messages and tools with its base's. It is `{}` if the text is no JSON object. */
export function bodyOf({ pieces }: ParsedBody): JsonObject {
  if (pieces.at(-1)?.after !== END) return {};
  const whole: unknown[] = [];
  const outer: (JsonObject | unknown[])[] = [];
  let inner: JsonObject | unknown[] = whole;
  for (const { kind, key, value } of pieces) {
    if (kind === "close") {
      inner = outer.pop() ?? whole;
      continue;
    }
    const child = kind === "value" ? value : kind === "{" ? {} : [];
    if (Array.isArray(inner)) inner.push(child);
    else if (key !== "__proto__") inner[key as string] = child;
    if (kind === "value") continue;
    outer.push(inner);
    inner = child as JsonObject | unknown[];
  }
  return asObject(whole[0]);
}
