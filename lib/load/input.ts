import { digestOf } from "../model/digest.ts";
import { HindcastError, messageOf } from "../model/error.ts";
import { isTooDeep, MAX_NESTING } from "../model/json.ts";
import type { Content } from "./content.ts";
import type { Input, JsonRecord } from "./format.ts";
import { stemOf } from "./identity.ts";
import { Entries, HEAD_VALUES } from "./records.ts";

const OPENING_BYTES = 1024;

/** Parses nothing until it is asked to. */
class ContentInput implements Input {
  #entries?: Entries;
  #head?: unknown[];
  #opening?: string;

  constructor(readonly name: string, private readonly content: Content, readonly parts: Input[]) {}

  get stem(): string {
    return stemOf(this.name);
  }

  get path(): string | undefined {
    return this.content.path;
  }

  get bytes(): Uint8Array {
    return this.content.whole();
  }

  get opening(): string {
    return this.#opening ??= this.content.start.toString("latin1", 0, OPENING_BYTES);
  }

  get head(): unknown[] {
    this.#entries ??= new Entries(this.content);
    return this.#head ??= this.#entries.first().flatMap((entry) => "value" in entry ? [entry.value] : []);
  }

  *records(warn: (message: string) => void): Generator<JsonRecord> {
    this.#entries ??= new Entries(this.content);
    for (const entry of this.#entries.all()) {
      if ("value" in entry) yield entry;
      else warn(`line ${entry.line}: ${entry.problem}; skipped`);
    }
  }
}

export function inputOfContent(name: string, content: Content, parts: Input[] = []): Input {
  return new ContentInput(name, content, parts);
}

/** An input of JSON values that are already parsed, as if each were a line of a file. */
export function inputOfValues(name: string, values: unknown[], stem = stemOf(name)): Input {
  return {
    name,
    stem,
    parts: [],
    bytes: new Uint8Array(),
    opening: "",
    head: values.slice(0, HEAD_VALUES),
    records: () => values.map((value, index) => ({ value, line: index + 1 })),
  };
}

/** A caller's own data. It is named by its content, so that the same data always has the same id. */
export function inputOfData(data: unknown): Input {
  const name = "the data";
  if (isTooDeep(data)) {
    throw new HindcastError(`${name}: circular, or nested deeper than ${MAX_NESTING} levels.`);
  }
  try {
    const text = JSON.stringify(data);
    return inputOfValues(name, [JSON.parse(text)], digestOf(text, 12));
  } catch (error) {
    throw new HindcastError(`${name}: not JSON (${messageOf(error)}).`);
  }
}
