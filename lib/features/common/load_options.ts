// What every function that takes runs accepts.

import * as z from "zod";
import type { Progress, ProgressOptions } from "../../model/result.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { ApprovalOptions } from "../../store/approvals.ts";
import {
  callback,
  flag,
  grouped,
  oneOrMany,
  positiveInteger,
  repeated,
  toggle,
  upperLimit,
  wholeNumber,
} from "./options.ts";

/** One object of a log: any parsed JSON, or a message that a provider's client library has typed. */
export type LogRecord = Readonly<Record<string, unknown>> | { role?: string; type?: string };

/**
 * Where runs come from. A string is a path, a glob, a URL, `-`, `last`, an id prefix, a session's name, or
 * a name such as `agents:`, `claude:` or `langsmith:`; `source#id` picks one run of many. Anything else
 * is a log in memory: its bytes, a message list, `{ task, messages }` or the JSON of any known format.
 */
export type Source =
  | string
  | URL
  | Uint8Array
  | LogRecord
  | readonly LogRecord[]
  | { messages: readonly LogRecord[] };

/** Anything in a result that names a run: a row of a list, a hit, a suspect. */
export interface Cited {
  /** The run's key. */
  key: string;
}

/** One run or many, loaded or still to load. */
export type Runs =
  | Trajectory
  | Source
  | Cited
  | { kind: string; runs: readonly Cited[] }
  | { kind: string; matches: readonly Cited[] }
  | Iterable<Runs>
  | AsyncIterable<Trajectory>
  | Promise<Runs>;

/** Options of any function that takes runs. */
export interface LoadOptions extends ApprovalOptions, ProgressOptions {
  /** Keeps to the nth thing that the user asked, counted from 1. Step numbers do not change. */
  turn?: number;
  /** Keeps to the steps from this one on. */
  from?: number;
  /** Keeps to the steps up to this one. */
  to?: number;
  /** The score or feedback key that is the outcome, where a log has several. */
  score?: string;
  /** Only runs that started after a date, or within a time such as `30m`, `12h` or `7d`. */
  since?: string | Date;
  /** At most this many runs. */
  limit?: number;
  /** Only runs that failed. */
  failed?: boolean;
  /** Counts forks and playbacks in rates and baselines, which otherwise leave them out. */
  withReplays?: boolean;
  /** Conditions that must all hold: on a field (`cost>1`), on metadata (`agent=support`) or `motif=NAME`. */
  where?: string | readonly string[];
}

export const projectOptions = z.strictObject({ cwd: z.string().optional() });

/** No MCP tool may take this option, or a model could give the approval. */
export const approvalOptions = projectOptions.extend({
  approveAddress: repeated(
    "<url>",
    "allow this address from the project's .env, as in CI",
    oneOrMany(z.url({ protocol: /^https?$/, error: "an http or https URL" })),
  ),
});

export const onProgress = callback<(progress: Progress) => void>();

/** For an option that names more runs. */
export const someRuns = z.union([z.string(), z.custom<Runs>((value) => typeof value === "object", "runs")]);

const time = z.union([z.string(), z.instanceof(Date, { error: "a Date" })]);

export const loadOptions = approvalOptions.extend(grouped("Choosing runs", {
  since: flag("<time>", "only runs that started after a date, or within 30m, 12h or 7d", time),
  limit: flag("<n>", "at most this many runs", upperLimit),
  failed: toggle("only runs that failed"),
  where: repeated(
    "<condition>",
    "only runs such as 'cost>1', 'agent=support' or 'motif=blind-edit'",
    oneOrMany(z.string()),
  ),
  withReplays: toggle("count forks and playbacks in rates and baselines too"),
  score: flag("<name>", "the score that is the outcome, where a log has several"),
  turn: flag("<n>", "keep to the nth thing that the user asked, counted from 1", positiveInteger),
  from: flag("<step>", "keep to the steps from this one on", wholeNumber),
  to: flag("<step>", "keep to the steps up to this one", upperLimit),
  onProgress,
}));
