// Where the time, tokens and money of some runs went.

import { sharedJob } from "../../catalog/jobs/workers.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import { elapsed, focusedSteps } from "../../model/steps.ts";
import { summarizeRun, totalSpending, totalTokens, type UsageAndCost } from "../../model/summary.ts";
import { estimateTokens } from "../../model/text.ts";
import type { Step, Trajectory, Usage } from "../../model/trajectory.ts";
import { ActionReader, mainProgram } from "../../signals/action.ts";

/** The row of the replies that called no tool. */
const NO_TOOL = "(no tool)";

/** One tool's, program's, thread's or model's share. */
export interface StatsRow extends UsageAndCost {
  /** The tool, program, thread or model. */
  name: string;
  /** A tool's calls, or else model calls. */
  calls: number;
  /** How many steps failed. */
  errors: number;
  /** Milliseconds spent in it; parallel work counts in full. Absent if the log has no times. */
  time?: number;
  /** The share of prompt tokens that were read from a cache. */
  cacheHitRate?: number;
  /** For a tool, the estimated tokens of its results. */
  resultTokens?: number;
}

/** Time, tokens, cache hits and cost, broken down. */
export interface RunStats {
  /** Names the result's view. */
  kind: "stats";
  /** The ids of the runs that are counted. */
  runs: string[];
  /** All model calls. `time` is from each run's first step to its last. */
  total: StatsRow;
  /** The tokens and cost of a reply are shared equally among the tools that it calls. */
  byTool: StatsRow[];
  /** The part of `byTool` that ran in a shell, by the main program of each command. */
  byProgram: StatsRow[];
  /** Threads with the same label are counted together. */
  byThread: StatsRow[];
  /** `time` is the wait for the model. */
  byModel: StatsRow[];
  /** The inputs that did not load. */
  skipped: Skipped[];
}

type Share = Omit<Partial<StatsRow>, "name" | "cacheHitRate">;

function eachCount(usage: Usage, change: (tokens: number) => number): Usage {
  return Object.fromEntries(
    Object.entries(usage).map(([name, tokens]) => [name, change(tokens)]),
  ) as unknown as Usage;
}

function plus(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined ? b : a + (b ?? 0);
}

type RowsByName = Map<string, StatsRow>;

function add(tally: RowsByName, name: string, share: Share): void {
  const row = tally.get(name) ?? { name, calls: 0, errors: 0 };
  tally.set(name, {
    name,
    calls: row.calls + (share.calls ?? 0),
    errors: row.errors + (share.errors ?? 0),
    time: plus(row.time, share.time),
    resultTokens: plus(row.resultTokens, share.resultTokens),
    ...totalSpending([row, share]),
  });
}

/** Tokens are rounded only once all runs have been added up. */
function finished({ usage, ...row }: StatsRow): StatsRow {
  const cacheHitRate = usage?.input && usage.cacheRead !== undefined
    ? usage.cacheRead / usage.input
    : undefined;
  return withoutUndefined({ ...row, usage: usage && eachCount(usage, Math.round), cacheHitRate });
}

function dearestFirst(a: StatsRow, b: StatsRow): number {
  return (b.cost ?? 0) - (a.cost ?? 0) || (totalTokens(b.usage) ?? 0) - (totalTokens(a.usage) ?? 0) ||
    b.calls - a.calls;
}

const TABLES = ["total", "byTool", "byProgram", "byThread", "byModel"] as const;

type Tables<Value> = Record<typeof TABLES[number], Value>;

function eachTable<Value>(make: (table: typeof TABLES[number]) => Value): Tables<Value> {
  return Object.fromEntries(TABLES.map((table) => [table, make(table)])) as Tables<Value>;
}

/** Each call's part of its reply's tokens and cost. */
function shareOfCall({ toolCalls, usage, cost }: Step): Share {
  const parts = toolCalls.length || 1;
  return {
    calls: 1,
    usage: usage && eachCount(usage, (tokens) => tokens / parts),
    cost: cost && cost / parts,
  };
}

function breakDown(run: Trajectory): Tables<StatsRow[]> {
  const tallies = eachTable((): RowsByName => new Map());
  const { total, byTool, byProgram, byThread, byModel } = tallies;
  const { replies, errors, duration, usage, cost } = summarizeRun(run);
  add(total, "total", { calls: replies, errors, time: duration, usage, cost });
  const actions = new ActionReader();
  const called = new Map<string | undefined, { at?: number; program?: string }>();
  for (const step of focusedSteps(run)) {
    const errors = Number(step.error !== undefined);
    const thread = run.threads[step.thread]?.label ?? (step.thread ? `thread ${step.thread}` : "main");
    if (step.role === "tool") {
      const { at, program } = called.get(step.toolCallId) ?? {};
      // Many logs time a result only by when it arrived.
      const time = elapsed(step.start, step.end) ||
        elapsed(at, step.end ?? step.start);
      const share = { errors, time, resultTokens: estimateTokens(step.text) };
      add(byTool, step.name ?? "(unknown)", share);
      if (program) add(byProgram, program, share);
      add(byThread, thread, { errors, time });
    } else if (step.role === "assistant" || step.usage) {
      const time = elapsed(step.start, step.end);
      const share = { calls: 1, errors, time, usage: step.usage, cost: step.cost };
      add(byThread, thread, share);
      add(byModel, step.model ?? (errors ? "(failed calls)" : "(unknown)"), share);
      const each = shareOfCall(step);
      if (step.toolCalls.length === 0) add(byTool, NO_TOOL, each);
      for (const call of step.toolCalls) {
        const program = actions.runsProgram(call) ? mainProgram(actions.actionOf(call)) : undefined;
        add(byTool, call.name, each);
        if (program) add(byProgram, program, each);
        called.set(call.id, { at: step.end ?? step.start, program });
      }
    } else if (errors) add(byThread, thread, { errors });
  }
  return eachTable((table) => [...tallies[table].values()]);
}

export const statsJob = sharedJob(import.meta, () => ({ names: ["stats"], map: breakDown }));

/** Adds up the breakdowns of some runs. */
export function sumOf(breakdowns: Tables<StatsRow[]>[]): Pick<RunStats, typeof TABLES[number]> {
  const { total, ...tables } = eachTable((table) => {
    const tally: RowsByName = new Map();
    for (const breakdown of breakdowns) for (const row of breakdown[table]) add(tally, row.name, row);
    return [...tally.values()].map(finished).sort(dearestFirst);
  });
  return { total: total[0] ?? { name: "total", calls: 0, errors: 0 }, ...tables };
}
