import { withoutUndefined } from "../../model/json.ts";
import type { Hit, Motif } from "../../model/motif.ts";
import type { Skipped } from "../../model/result.ts";
import type { Outcome, Trajectory } from "../../model/trajectory.ts";
import { type MotifError, type MotifInfo, scanRun } from "../../motif/scan_run.ts";
import { decisionsOf } from "./decisions.ts";
import { type TraceNode, traceNodes } from "./tree.ts";

/** One run's spans and decisions. */
export interface TracedRun {
  /** The id that findings cite. */
  id: string;
  /** Its key. */
  key: string;
  /** Its file or URL. */
  source?: string;
  /** How it ended, where that is known. */
  outcome?: Outcome;
  /** How many decisions it has. */
  decisions: number;
  /** How many of those have a confidence. */
  withConfidence: number;
  /** The tree, in reading order. */
  nodes: TraceNode[];
  /** The first step that `maxNodes` kept out of the tree. */
  rest?: number;
  /** What was skipped while loading or recording it. */
  warnings: string[];
}

/** The decisions of some runs, and what the checks found in them. */
export interface TraceResult {
  /** Names the result's view. */
  kind: "trace";
  /** False if a check of severity `error` fired. */
  healthy: boolean;
  /** Each run. */
  runs: TracedRun[];
  /** The checks that ran, each with its recommendation. Empty if none was asked for. */
  checks: MotifInfo[];
  /** What they found, by run and step. */
  hits: Hit[];
  /** The checks that threw. */
  errors: MotifError[];
  /** The inputs that did not load. */
  skipped: Skipped[];
}

/** Adds one run to a result. */
export function addTrace(
  result: TraceResult,
  run: Trajectory,
  checks: readonly Motif[],
  maxNodes?: number,
): void {
  const { id, source, outcome, warnings = [] } = run;
  const decisions = decisionsOf(run);
  result.runs.push(withoutUndefined({
    id,
    key: run.key,
    source,
    outcome,
    decisions: decisions.length,
    withConfidence: decisions.filter(({ confidence }) => confidence !== undefined).length,
    ...traceNodes(run, decisions, maxNodes),
    warnings,
  }));
  if (checks.length === 0) return;
  const { hits, errors } = scanRun(run, checks);
  for (const hit of hits) result.hits.push(hit);
  result.errors.push(...errors);
  result.healthy &&= hits.every(({ severity }) => severity !== "error");
}
