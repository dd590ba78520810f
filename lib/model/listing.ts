import { withoutUndefined } from "./json.ts";
import type { Interval, Skipped } from "./result.ts";
import { focusedSteps } from "./steps.ts";
import { isUnpriced, type RunSummary, summarizeRun, totalSpending, type UsageAndCost } from "./summary.ts";
import { excerpt } from "./text.ts";
import type { Metadata, Outcome, Trajectory } from "./trajectory.ts";

const TASK_LIMIT = 200;

/** One run in a list. */
export interface RunRow extends RunSummary {
  /** The run's id. */
  id: string;
  /** The run's key. */
  key: string;
  /** What its recorder called it. */
  name?: string;
  /** Its format. */
  format: string;
  /** Its file or URL; `source#id` opens it. */
  source?: string;
  /** The start of what the agent was asked. */
  task?: string;
  /** Joins the runs of one task across sets. */
  taskId?: string;
  /** Whether the task was done, where that is known. */
  outcome?: Outcome;
  /** Facts to filter and group by. */
  metadata?: Metadata;
  /** Set if some or all of its replies were played back from another run. Rates leave such runs out. */
  replayed?: "fork" | "playback";
  /** Tells it from another run that takes its place. A run with a globally unique id needs none. */
  fingerprint?: string;
  /** What was skipped while loading it. */
  warnings?: string[];
}

/** The sums over a list of runs. `cost` is that of the runs whose cost is known. */
export interface ListTotals extends UsageAndCost {
  /** How many runs there are. */
  runs: number;
  /** Their steps. */
  steps: number;
  /** Their failed steps. */
  errors: number;
  /** How many are known to have succeeded. */
  passed: number;
  /** How many are known to have failed. */
  failed: number;
  /** How many are not in `cost`, as their model's price or their tokens are unknown. */
  unpriced: number;
}

/** The runs that share a value of some field. */
export interface RunGroup extends ListTotals {
  /** The value; null for the runs that have none. */
  value: string | null;
  /** The share that passed, of those with an outcome, with its Wilson interval. */
  passRate?: Interval;
  /** The share of `cost` that went on runs which failed. */
  failedCostShare?: number;
}

/** A list of runs with their totals. */
export interface RunList {
  /** Names the result's view. */
  kind: "runs";
  /** One row for each run. */
  runs: RunRow[];
  /** The sums over the rows. */
  totals: ListTotals;
  /** The field that it is grouped by. */
  by?: string;
  /** One for each value of that field, the largest first. */
  groups?: RunGroup[];
  /** The inputs that did not load. */
  skipped: Skipped[];
}

/** The task, or in a narrowed run what was asked in that part. */
export function taskInFocus(run: Trajectory): string | undefined {
  const asked = run.focus &&
    focusedSteps(run).find(({ role, thread, injected }) => role === "user" && !thread && !injected);
  return asked?.text ?? run.task;
}

export function replayKindOf({ forkedFrom, format, steps }: Trajectory): RunRow["replayed"] {
  if (forkedFrom) return "fork";
  return format === "hindcast" && steps.some(({ call }) => call?.played) ? "playback" : undefined;
}

export function rowOf(run: Trajectory): RunRow {
  const { id, key, name, format, source, taskId, outcome, metadata, warnings } = run;
  const task = taskInFocus(run);
  return withoutUndefined({
    id,
    key,
    name,
    format,
    source,
    task: task && excerpt(task, TASK_LIMIT),
    taskId,
    outcome,
    metadata,
    replayed: replayKindOf(run),
    ...summarizeRun(run),
    warnings: warnings?.length ? warnings : undefined,
  });
}

export function listOfRows(runs: RunRow[], skipped: Skipped[]): RunList {
  const sum = (of: (row: RunRow) => number | boolean) =>
    runs.reduce((total, row) => total + Number(of(row)), 0);
  const hasCost = runs.some((row) => row.cost !== undefined);
  const totals = withoutUndefined({
    runs: runs.length,
    steps: sum((row) => row.steps),
    errors: sum((row) => row.errors),
    passed: sum((row) => row.outcome?.success === true),
    failed: sum((row) => row.outcome?.success === false),
    usage: totalSpending(runs).usage,
    cost: hasCost ? sum((row) => row.cost ?? 0) : undefined,
    unpriced: sum((row) => isUnpriced(row) || (hasCost && row.cost === undefined && row.replies > 0)),
  });
  return { kind: "runs", runs, totals, skipped };
}

/** The list of runs that are already loaded. */
export function listingOf(runs: readonly Trajectory[], skipped: Skipped[] = []): RunList {
  return listOfRows(runs.map(rowOf), skipped);
}

/** The labels that were saved. */
export interface LabelResult {
  /** Names the result's view. */
  kind: "labels";
  /** Each run, with what was set on it. One with neither outcome nor task id had its label removed. */
  labels: { id: string; key?: string; source?: string; outcome?: Outcome; taskId?: string }[];
  /** The inputs that did not load. */
  skipped: Skipped[];
}
