import { Buffer } from "node:buffer";
import { HindcastError } from "../../model/error.ts";
import { asNumber, asObject, type JsonObject, withoutUndefined } from "../../model/json.ts";
import type { Outcome } from "../../model/trajectory.ts";
import { hasRecordShape, isHeader } from "./shape.ts";
import {
  type CallEnd,
  type CallStart,
  type DecisionMade,
  MAX_BODY_LENGTH,
  type PackedBody,
  type Patch,
  RUN_FORMAT,
  RUN_VERSION,
  type RunHeader,
  type RunRecord,
  type SpanEnd,
  type SpanStart,
} from "./records.ts";
import { unpackBody } from "./packing.ts";
import { patchedLength } from "./restore.ts";

export type StoredEnd = Omit<CallEnd, "body"> & { body?: PackedBody };

export interface StoredCall extends CallStart {
  kind: "call";
  id: number;
  /** Absent if it builds on a line that is damaged. */
  request?: Patch;
  /** The agent's own request, where a fix changed it. */
  original?: Patch;
  /** Absent while the call is unfinished. */
  close?: StoredEnd;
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
  /** The OTLP requests of a run that came as a trace. */
  telemetry: JsonObject[];
  outcome?: Outcome;
}

export function isRunFile(firstValue: unknown): boolean {
  return asObject(firstValue).format === RUN_FORMAT && "version" in asObject(firstValue);
}

/** A reply as it came. Its body is text, or bytes if it was not UTF-8. */
export function responseOf({ body = "", binary, headers = {}, ...rest }: Partial<StoredEnd>) {
  const text = unpackBody(body);
  return { ...rest, headers, body: binary ? Buffer.from(text, "latin1") : text };
}

/** Whether all that a patch copies lies within its base. */
function fits(patch: Patch, base: Patch = { parts: [] }): boolean {
  const baseLength = patchedLength(base) || -1;
  return patchedLength(patch) <= MAX_BODY_LENGTH &&
    patch.parts.every((part) => typeof part === "string" || part[0] + part[1] <= baseLength);
}

function readHeader(value: unknown): RunHeader {
  const version = asNumber(asObject(value).version) ?? 0;
  if (version > RUN_VERSION) {
    throw new HindcastError(`this run file has version ${version}; upgrade Hindcast to read it.`);
  }
  if (!isHeader(value)) throw new HindcastError("line 1: the run file's header is damaged.");
  return value;
}

class RunFileReader implements RunFile {
  entries: RunFile["entries"] = [];
  telemetry: JsonObject[] = [];
  outcome?: Outcome;
  #opened = new Map<number, StoredCall | StoredSpan>();
  #calls = new Map<number | undefined, StoredCall>();
  readonly header: RunHeader;

  constructor(header: RunHeader) {
    this.header = header;
  }

  /** Gives what is wrong with the record, if anything. */
  add(record: RunRecord): string | undefined {
    if (record.type === "warning") return record.message;
    if (record.type === "open") return this.#open(record);
    if (record.type === "close") {
      const entry = this.#opened.get(record.id);
      if (!entry || entry.close) return "it closes something that is not open.";
      entry.close = record;
    } else if (record.type === "decision") this.entries.push({ ...record, kind: "decision" });
    else if (record.type === "otlp") this.telemetry.push(record);
    else if (record.type === "task") this.header.taskId = record.taskId;
    else {
      const { success, reward, reason, scores } = record;
      this.outcome = withoutUndefined({ success, reward, reason, scores });
    }
  }

  #open(entry: StoredCall | StoredSpan): string | undefined {
    if (this.#opened.has(entry.id)) return "it opens something a second time.";
    this.#opened.set(entry.id, entry);
    this.entries.push(entry);
    if (entry.kind === "span") return;
    if (entry.metadata) this.header.metadata = { ...this.header.metadata, ...entry.metadata };
    for (const side of ["request", "original"] as const) {
      const patch = entry[side];
      if (patch && !fits(patch, this.#calls.get(patch.base)?.[side])) entry[side] = undefined;
    }
    this.#calls.set(entry.id, entry);
    return entry.request ? undefined : "its request builds on a line that is missing or damaged.";
  }
}

/** Reads a run file's JSON values. `warn` is told of damaged records, and of the warnings that the file holds. */
export function readRunFile(
  records: Iterable<{ value: unknown; line: number }>,
  warn: (message: string) => void,
): RunFile {
  let run: RunFileReader | undefined;
  for (const { value, line } of records) {
    if (!run) run = new RunFileReader(readHeader(value));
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
