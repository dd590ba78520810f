// What the catalog knows of every run without opening it.

import { fingerprintOf, openingOf } from "../load/identity.ts";
import { narrow, type Narrowing } from "../load/narrow.ts";
import { messageOf } from "../model/error.ts";
import { rowOf, type RunRow } from "../model/listing.ts";
import type { Trajectory } from "../model/trajectory.ts";
import { type Redactor, redactValue } from "../redact/redact.ts";
import { anchorsOf, replyIdsOf } from "./copies.ts";

/** A run's row as its log has it, and what relates it to other runs. */
export interface Head extends Omit<RunRow, "source"> {
  /** How many steps it has, whatever is in focus. */
  length: number;
  /** The time of its first step that has one, whatever is in focus. */
  began?: number;
  anchors?: string[];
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

/** The fields that cost little, and that choosing runs needs. */
const QUICK = {
  id: ({ id }: Trajectory) => id,
  key: ({ key }: Trajectory) => key,
  outcome: ({ outcome }: Trajectory) => outcome,
  taskId: ({ taskId }: Trajectory) => taskId,
  length: ({ steps }: Trajectory) => steps.length,
  warnings: ({ warnings }: Trajectory) => warnings?.length ? warnings : undefined,
  fingerprint: (run: Trajectory) => openingOf(run.key) && fingerprintOf(run),
  began({ steps }: Trajectory) {
    const timed = steps.find(({ start, end }) => (start ?? end) !== undefined);
    return timed?.start ?? timed?.end;
  },
  anchors: anchorsOf,
  replyIds: replyIdsOf,
} as const;

export function narrowed(run: Trajectory, narrowing: Narrowing): { run: Trajectory; problem?: string } {
  try {
    return { run: narrow(run, narrowing) };
  } catch (error) {
    return { run, problem: messageOf(error) };
  }
}

export function headOf(whole: Trajectory, narrowing: Narrowing, redact: Redactor): Head {
  const { run, problem } = narrowed(whole, narrowing);
  const { source: _source, id, key, ...row } = rowOf(run);
  const { fingerprint, began, anchors, replyIds } = QUICK;
  const links = {
    fingerprint: fingerprint(run),
    began: began(run),
    anchors: anchors(run),
    replyIds: replyIds(run),
  };
  return { id, key, length: run.steps.length, ...redactValue({ ...row, problem }, redact), ...links };
}

/** The heads of runs that are in memory, each field worked out when it is first asked for. */
export function headsOfRuns(runs: readonly Trajectory[], narrowing: Narrowing, redact: Redactor): Heads {
  let heads: Head[] | undefined;
  return lazyColumns(runs.length, (field) => {
    if (field === "problem") return runs.map((run) => narrowed(run, narrowing).problem);
    if (field in QUICK) return runs.map<unknown>(QUICK[field as keyof typeof QUICK]);
    return (heads ??= runs.map((run) => headOf(run, narrowing, redact))).map((head) => head[field]);
  });
}

/** For many runs, one line for each field, so that a question parses only the fields that it needs. */
export function packHeads(heads: Head[]): string {
  if (heads.length <= FEW_RUNS) return JSON.stringify(heads);
  const fields = new Set<string>();
  for (const head of heads) {
    for (const field in head) if (head[field as keyof Head] !== undefined) fields.add(field);
  }
  const lines = [...fields].map((field) =>
    `\n${field}${JSON.stringify(heads.map((head) => head[field as keyof Head]))}`
  );
  return `${heads.length}${lines.join("")}\n`;
}

export function unpackHeads(text: string): Heads {
  if (text.startsWith("[")) {
    const heads: Head[] = JSON.parse(text);
    return { length: heads.length, get: (field, place) => heads[place][field] };
  }
  const lines = text.split("\n");
  return lazyColumns(Number(lines[0]), (field) => {
    const line = lines.find((line) => line[field.length] === "[" && line.startsWith(field));
    return line ? JSON.parse(line.slice(field.length)) : [];
  });
}

function lazyColumns(length: number, compute: (field: keyof Head) => unknown[]): Heads {
  const columns: Partial<Record<keyof Head, unknown[]>> = {};
  return {
    length,
    get: (field, place) => ((columns[field] ??= compute(field))[place] ?? undefined) as never,
  };
}
