import { withoutUndefined } from "../../model/json.ts";
import type { Hit } from "../../model/motif.ts";
import type { Skipped } from "../../model/result.ts";
import type { Outcome, Trajectory } from "../../model/trajectory.ts";
import type { MotifError, MotifInfo } from "../../motif/scan_run.ts";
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

export function tracedRunOf(run: Trajectory, maxNodes?: number): TracedRun {
  const { id, key, source, outcome, warnings = [] } = run;
  const decisions = decisionsOf(run);
  const withConfidence = decisions.filter(({ confidence }) => confidence !== undefined).length;
  const counts = { decisions: decisions.length, withConfidence };
  const tree = traceNodes(run, decisions, maxNodes);
  return withoutUndefined({ id, key, source, outcome, ...counts, ...tree, warnings });
}
