import { Buffer } from "node:buffer";
import { HindcastError } from "../../model/error.ts";
import { asNumber, asObject } from "../../model/json.ts";
import type { Outcome } from "../../model/trajectory.ts";
import { hasRecordShape, isHeader } from "./shape.ts";
import {
  type CallEnd,
  type CallStart,
  type DecisionMade,
  MAX_BODY_LENGTH,
  type Patch,
  RUN_FORMAT,
  RUN_VERSION,
  type RunHeader,
  type RunRecord,
  type SpanEnd,
  type SpanStart,
} from "./records.ts";
import { unpackBody } from "./packing.ts";
import { patchedLength, restoreText } from "./restore.ts";

export interface StoredCall extends CallStart {
  kind: "call";
  id: number;
  /** Absent if it builds on a line that is damaged. */
  request?: Patch;
  /** The agent's own request, where a fix changed it. */
  original?: Patch;
  /** Absent while the call is unfinished. */
  close?: CallEnd;
}

export interface StoredSpan extends SpanStart {
  kind: "span";
  id: number;
  /** Absent while the span is unfinished. */
  close?: SpanEnd;
}

export interface StoredDecision extends DecisionMade {
  kind: "decision";
}

export interface RunFile {
  header: RunHeader;
  /** In the order that they opened. */
  entries: (StoredCall | StoredSpan | StoredDecision)[];
  outcome?: Outcome;
  /** The text of a call's request, or a range of it. The cost follows the result and the chain of bases. */
  restore(id: number, start?: number, end?: number): string;
  /** The text of the request as the agent sent it, before any fix. */
  restoreOriginal(id: number): string;
}

export function isRunFile(firstValue: unknown): boolean {
  return asObject(firstValue).format === RUN_FORMAT && "version" in asObject(firstValue);
}

/** A reply as it came: text, or bytes if it was not UTF-8. */
export function replyBody({ body = "", binary }: CallEnd): string | Uint8Array {
  return binary ? Buffer.from(body, "latin1") : body;
}

function readHeader(value: unknown): RunHeader {
  const version = asNumber(asObject(value).version) ?? 0;
  if (version > RUN_VERSION) {
    throw new HindcastError(`this run file has version ${version}; upgrade Hindcast to read it.`);
  }
  if (!isHeader(value)) throw new HindcastError("line 1: the run file's header is damaged.");
  return value;
}

/** Texts that are stored as patches against each other, by the id of their call. */
class PatchedTexts extends Map<number, { patch: Patch; length: number }> {
  /** Whether it could be added, which takes its base. */
  add(id: number, patch: Patch): boolean {
    const baseLength = this.get(patch.base ?? -1)?.length ?? -1;
    const length = patchedLength(patch);
    const fits = patch.parts.every((part) => typeof part === "string" || part[0] + part[1] <= baseLength);
    if (fits && length <= MAX_BODY_LENGTH) this.set(id, { patch, length });
    return this.has(id);
  }

  restore(id: number, start?: number, end?: number): string | undefined {
    const patch = this.get(id)?.patch;
    return patch && restoreText(patch, (base) => this.get(base)!.patch, start, end);
  }
}

class RunReader implements RunFile {
  entries: RunFile["entries"] = [];
  outcome?: Outcome;
  #opened = new Map<number, StoredCall | StoredSpan>();
  #requests = new PatchedTexts();
  #originals = new PatchedTexts();

  constructor(readonly header: RunHeader) {}

  restore = (id: number, start?: number, end?: number): string => {
    const text = this.#requests.restore(id, start, end);
    if (text !== undefined) return text;
    throw new HindcastError(`Run ${this.header.id}: this request is lost with a damaged line.`);
  };

  restoreOriginal = (id: number): string => this.#originals.restore(id) ?? this.restore(id);

  /** Gives what is wrong with the record, if anything. */
  add(record: RunRecord): string | undefined {
    if (record.type === "warning") return record.message;
    if (record.type === "open") return this.#open(record);
    if (record.type === "close") {
      const entry = this.#opened.get(record.id);
      if (!entry || entry.close) return "it closes something that is not open.";
      entry.close = { ...record, body: record.body && unpackBody(record.body) };
    } else if (record.type === "decision") this.entries.push({ ...record, kind: "decision" });
    else if (record.type === "task") this.header.taskId = record.taskId;
    else {
      const { success, reward } = record;
      this.outcome = reward === undefined ? { success } : { success, reward };
    }
  }

  #open(entry: StoredCall | StoredSpan): string | undefined {
    if (this.#opened.has(entry.id)) return "it opens something a second time.";
    this.#opened.set(entry.id, entry);
    this.entries.push(entry);
    if (entry.kind === "span" || !entry.request) return;
    if (entry.metadata) this.header.metadata = { ...this.header.metadata, ...entry.metadata };
    if (entry.original) this.#originals.add(entry.id, entry.original);
    if (this.#requests.add(entry.id, entry.request)) return;
    entry.request = undefined;
    return "its request builds on a line that is missing or damaged.";
  }
}

/** Reads a run file's JSON values. `warn` hears of damaged records, and of the warnings that the file holds. */
export function readRunFile(
  records: Iterable<{ value: unknown; line: number }>,
  warn: (message: string) => void,
): RunFile {
  let run: RunReader | undefined;
  for (const { value, line } of records) {
    if (!run) run = new RunReader(readHeader(value));
    else if (isRunFile(value)) {
      throw new HindcastError(`line ${line}: a second run starts here; keep each run in a file of its own.`);
    } else {
      const problem = hasRecordShape(value) ? run.add(value) : "not a record of a run file.";
      if (problem) warn(`line ${line}: ${problem}`);
    }
  }
  if (!run) throw new HindcastError("the run file is empty.");
  return run;
}
