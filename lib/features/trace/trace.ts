import { allDecisionChecks } from "../../../motifs/decisions/checks.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Thresholds } from "../../model/thresholds.ts";
import { infoOf, scanRun } from "../../motif/scan_run.ts";
import { configOf } from "../../store/config.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, flag, toggle, upperLimit } from "../common/options.ts";
import { streamRuns } from "../common/runs.ts";
import { thresholds } from "./checks.ts";
import { tracedRunOf, type TraceResult } from "./traced_run.ts";

/** Options of {@link trace}. */
export interface TraceOptions extends LoadOptions {
  /** False gives the trees alone, with no checks. */
  analyze?: boolean;
  /** Ends each tree at about this many nodes. The checks still read every step. */
  maxNodes?: number;
  /** Limits for the checks, over those in the config. */
  thresholds?: Thresholds;
}

export const traceOptions = loadOptions.extend({
  analyze: toggle("check for loops, oscillation, and low or falling confidence"),
  maxNodes: flag(
    "--lines <n>",
    "draw at most this many lines of a tree (default: 1000; all with --json)",
    upperLimit,
  ),
  thresholds,
});

/**
 * Gives the tree of spans and decisions of each run, and checks it for loops, oscillation, and low or falling
 * confidence. In a run with no recorded decisions, each choice of a tool or of answering is one.
 *
 * @example
 * ```ts
 * import { openRecorder, trace } from "@hindcast/toolkit";
 *
 * const recorder = openRecorder();
 * recorder.decision({ name: "route", options: ["billing", "support"], chosen: "billing", confidence: 0.3 });
 * await recorder.close();
 * const { healthy, hits } = await trace(recorder.id);
 * console.log(healthy, hits[0].note);
 * ```
 */
export async function trace(runs: Runs, options: TraceOptions = {}): Promise<TraceResult> {
  options = checkOptions(options, traceOptions);
  const { thresholds, disabledMotifs = [] } = await configOf(options);
  const checks = allDecisionChecks({ ...thresholds, ...withoutUndefined(options.thresholds ?? {}) })
    .filter(({ name }) => options.analyze !== false && !disabledMotifs.includes(name));
  const result: TraceResult = {
    kind: "trace",
    healthy: true,
    runs: [],
    checks: checks.map(infoOf),
    hits: [],
    errors: [],
    skipped: [],
  };
  for await (const run of streamRuns(runs, options, result.skipped)) {
    result.runs.push(tracedRunOf(run, options.maxNodes));
    if (checks.length === 0) continue;
    const { hits, errors } = scanRun(run, checks);
    for (const hit of hits) result.hits.push(hit);
    result.errors.push(...errors);
  }
  result.healthy = result.hits.every(({ severity }) => severity !== "error");
  return displayable(result, options, () => import("./view.ts"));
}
