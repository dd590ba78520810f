import { HindcastError, messageOf } from "../model/error.ts";
import type { Content } from "./content.ts";
import type { JsonRecord } from "./format.ts";
import { parseJson, splitValues } from "./json_text.ts";
import { MAX_VALUE_BYTES, tooLarge } from "./limits.ts";
import { linesOf } from "./lines.ts";

/** A record, or what is wrong at a line. */
type Entry = JsonRecord | { problem: string; line: number };

export const HEAD_VALUES = 8;

/** How many lines are tried before a file is taken not to be JSONL. */
const LINES_TRIED = 40;

/** The index just after what V8 refused. It gives either a position, or the character with the text around it. */
function faultPosition(text: string, message: string): number {
  const [, token, cut, around] =
    message.match(/^Unexpected token '(.)', (\.\.\.)?"(.*)"(?:\.\.\.)? is not/s) ?? [];
  if (around) return text.indexOf(around) + around.indexOf(token, cut ? 10 : 0) + 1;
  return Number(message.match(/ at position (\d+)/)?.[1] ?? text.length) + 1;
}

function parseEntry(text: string, line: number): Entry {
  try {
    return { value: parseJson(text), line };
  } catch (error) {
    if (error instanceof HindcastError) return { problem: error.message, line };
    const before = text.slice(0, faultPosition(text, messageOf(error))).trimEnd();
    return { problem: "not valid JSON", line: line + before.split("\n").length - 1 };
  }
}

/** Spares reading the whole of a video or a long text log that lies among the runs. */
function mayHoldJson({ start }: Content): boolean {
  const opening = start.toString("latin1", 0, 4096);
  return !opening.slice(0, 64).includes("\0") && (/[[{]/.test(opening) || opening.trim() === "");
}

function documentEntries(content: Content): Entry[] {
  if (content.whole().length > MAX_VALUE_BYTES) throw tooLarge("the JSON document", MAX_VALUE_BYTES);
  const text = new TextDecoder().decode(content.whole());
  const whole = parseEntry(text, 1);
  if ("value" in whole) return [whole];
  const entries: Entry[] = [];
  let line = 1;
  let newline = text.indexOf("\n");
  const lineAt = (index: number) => {
    for (; newline >= 0 && newline < index; newline = text.indexOf("\n", newline + 1)) line++;
    return line;
  };
  for (const piece of splitValues(text)) {
    entries.push(parseEntry(piece.text, lineAt(piece.start)));
    if (piece.cut) {
      entries.push({ problem: "the JSON breaks off", line: lineAt(piece.start + piece.text.length) });
    }
  }
  return entries;
}

function firstOf(entries: Iterable<Entry>): Entry[] {
  const first: Entry[] = [];
  let values = 0;
  for (const entry of entries) {
    if (first.push(entry) === LINES_TRIED || ("value" in entry && ++values === HEAD_VALUES)) break;
  }
  return first;
}

/** The JSON values of some content, whether that is JSONL or one document or several. They can be read again. */
export class Entries {
  /** Absent for JSONL, which is parsed as it is read. */
  readonly #document?: Entry[];
  #first?: Entry[];

  constructor(private readonly content: Content) {
    if (!mayHoldJson(content)) this.#document = [];
    else if (!this.#isJsonLines()) this.#document = documentEntries(content);
    // The test for JSONL may have parsed a document's first lines.
    if (this.#document) this.#first = undefined;
  }

  /** Up to `HEAD_VALUES` values, with the problems among them. */
  first(): Entry[] {
    return this.#first ??= firstOf(this.all());
  }

  *all(): Generator<Entry> {
    if (this.#document) return yield* this.#document;
    let place = 0;
    for (const { text, number } of linesOf(this.content.blocks())) {
      yield this.#first?.[place++] ?? parseEntry(text, number);
    }
  }

  #isJsonLines(): boolean {
    const [first, second] = linesOf(this.content.blocks());
    if (!first) return true;
    // A lone line is a document, which may be cut off.
    if (!second) return false;
    if (first.text.startsWith("{") && first.text.trimEnd().endsWith("}") && second.text.startsWith("{")) {
      return true;
    }
    // The lines of a document need commas between them, so few of them parse alone. A failed parse is slow.
    const lines = linesOf(this.content.blocks()).take(LINES_TRIED);
    if (!lines.some(({ text }) => /^\s*[[{]/.test(text) && /[\]}]/.test(text.trimEnd().slice(-1)))) {
      return false;
    }
    const whole = this.first().filter((entry) => "value" in entry && typeof entry.value === "object");
    return whole.length >= this.first().length / 2;
  }
}
