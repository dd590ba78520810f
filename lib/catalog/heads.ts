// What the catalog knows of every run without opening it.

import { Buffer } from "node:buffer";
import { fingerprintOf, openingOf } from "../load/identity.ts";
import { narrow, type Narrowing } from "../load/narrow.ts";
import { digestOf } from "../model/digest.ts";
import { messageOf } from "../model/error.ts";
import { replayKindOf, rowOf, type RunRow, taskInFocus } from "../model/listing.ts";
import type { Trajectory } from "../model/trajectory.ts";
import { type Redactor, redactValue } from "../redact/redact.ts";
import { anchorsOf, replyIdsOf } from "./copies.ts";

/** A run's row as its log has it, and what relates it to other runs. */
export interface Head extends Omit<RunRow, "source"> {
  /** The whole task, where the row has only its start. */
  longTask?: string;
  /** How many steps it has, whatever is in focus. */
  length: number;
  /** The time of its first step that has one, whatever is in focus. */
  began?: number;
  /** Digests of its id and key, in 52 bits, by which many runs are told apart without parsing those. */
  idCode: number;
  keyCode: number;
  anchors?: string[];
  formerSteps?: number[];
  /** A cluster gives them only where they are asked for. */
  replyIds?: string[];
  /** Why narrowing left nothing of it. */
  problem?: string;
}

/** The heads of one file's runs. */
export interface Heads {
  readonly length: number;
  get<Field extends keyof Head>(field: Field, place: number): Head[Field];
}

const FEW_RUNS = 8;
const OPENING_BRACKET = 0x5b;

/** The fields that cost little, and that choosing runs needs. */
const QUICK = {
  id: ({ id }: Trajectory) => id,
  key: ({ key }: Trajectory) => key,
  outcome: ({ outcome }: Trajectory) => outcome,
  taskId: ({ taskId }: Trajectory) => taskId,
  replayed: replayKindOf,
  length: ({ steps }: Trajectory) => steps.length,
  warnings: ({ warnings }: Trajectory) => warnings?.length ? warnings : undefined,
  fingerprint: (run: Trajectory) => openingOf(run.key) && fingerprintOf(run),
  began({ steps }: Trajectory) {
    const timed = steps.find(({ start, end }) => (start ?? end) !== undefined);
    return timed?.start ?? timed?.end;
  },
  idCode: ({ id }: Trajectory) => parseInt(digestOf(id, 13), 16),
  keyCode: ({ key }: Trajectory) => parseInt(digestOf(key, 13), 16),
  anchors: anchorsOf,
  formerSteps: ({ formerSteps }: Trajectory) => formerSteps,
  replyIds: replyIdsOf,
} as const;

/** These tie a run to others and to the store, so they are never redacted. */
const LINKS = [
  "id",
  "key",
  "length",
  "fingerprint",
  "began",
  "idCode",
  "keyCode",
  "anchors",
  "formerSteps",
  "replyIds",
] as const;
const IS_LINK = new Set<string>(LINKS);

export function narrowed(run: Trajectory, narrowing: Narrowing): { run: Trajectory; problem?: string } {
  try {
    return { run: narrow(run, narrowing) };
  } catch (error) {
    return { run, problem: messageOf(error) };
  }
}

export function headOf(
  whole: Trajectory,
  narrowing: Narrowing,
  redact: Redactor,
  linked: readonly (keyof typeof QUICK)[] = LINKS,
): Head {
  const { run, problem } = narrowed(whole, narrowing);
  const { source: _source, id: _id, key: _key, ...row } = rowOf(run);
  const links = Object.fromEntries(linked.map((field) => [field, QUICK[field](run)]));
  const longTask = row.task?.endsWith("…") ? taskInFocus(run) : undefined;
  return redactedHead({ ...row, longTask, problem, ...links } as unknown as Head, redact);
}

export function redactedHead(head: Head, redact: Redactor): Head {
  const fields = Object.entries(head).map((
    [field, value],
  ) => [field, IS_LINK.has(field) ? value : redactValue(value, redact)]);
  return Object.fromEntries(fields);
}

/** The heads of runs that are in memory, each field worked out when it is first asked for. */
export function headsOfRuns(runs: readonly Trajectory[], narrowing: Narrowing, redact: Redactor): Heads {
  let heads: Head[] | undefined;
  return lazyColumns(runs.length, (field) => {
    if (field === "problem") return runs.map((run) => narrowed(run, narrowing).problem);
    if (field in QUICK) return runs.map<unknown>(QUICK[field as keyof typeof QUICK]);
    return (heads ??= runs.map((run) => headOf(run, narrowing, redact, []))).map((head) => head[field]);
  });
}

/** Runs repeat their tasks, models and metadata, so a column is its distinct values and the place of each run's. */
function packColumn(values: unknown[]): string {
  const distinct = new Map<string, number>();
  const places = values.map((value) => distinct.getOrInsert(JSON.stringify(value ?? null), distinct.size));
  return `[[${[...distinct.keys()]}],[${distinct.size < values.length ? places : ""}]]`;
}

function unpackColumn(text: string): unknown[] {
  const [distinct, places]: [unknown[], number[]] = JSON.parse(text);
  return places.length ? places.map((place) => distinct[place]) : distinct;
}

/**
 * Many runs are packed a field at a time, after a line that says where each field ends. A question then decodes and
 * parses only the fields that it needs.
 */
export function packHeads(heads: Head[]): Uint8Array {
  if (heads.length <= FEW_RUNS) return new TextEncoder().encode(JSON.stringify(heads));
  const fields = new Set<keyof Head>();
  for (const head of heads) for (const field in head) fields.add(field as keyof Head);
  const columns = [...fields].map((field) => Buffer.from(packColumn(heads.map((head) => head[field]))));
  let end = 0;
  const spans = Object.fromEntries([...fields].map((field, at) => [field, [end, end += columns[at].length]]));
  return Buffer.concat([Buffer.from(`${JSON.stringify({ runs: heads.length, spans })}\n`), ...columns]);
}

export function unpackHeads({ buffer, byteOffset, length }: Uint8Array): Heads {
  const bytes = Buffer.from(buffer, byteOffset, length);
  if (bytes[0] === OPENING_BRACKET) {
    const heads: Head[] = JSON.parse(bytes.toString());
    return { length: heads.length, get: (field, place) => heads[place][field] };
  }
  const start = bytes.indexOf("\n") + 1;
  const { runs, spans } = JSON.parse(bytes.toString("utf8", 0, start));
  return lazyColumns(
    runs,
    (field) =>
      spans[field]
        ? unpackColumn(bytes.toString("utf8", start + spans[field][0], start + spans[field][1]))
        : [],
  );
}

function lazyColumns(length: number, compute: (field: keyof Head) => unknown[]): Heads {
  const columns: Partial<Record<keyof Head, unknown[]>> = {};
  return {
    length,
    get: (field, place) => ((columns[field] ??= compute(field))[place] ?? undefined) as never,
  };
}
