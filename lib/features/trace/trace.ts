import { decisionChecks } from "../../../motifs/decisions/checks.ts";
import { addTrace, type TraceResult } from "./traced_run.ts";
import { withoutUndefined } from "../../model/json.ts";
import { aBoolean, anObject, aNumber, checkedOptions } from "../../model/option_check.ts";
import type { Thresholds } from "../../model/thresholds.ts";
import { infoOf } from "../../motif/scan_run.ts";
import { readConfig } from "../../store/config.ts";
import { storeFolder } from "../../store/project.ts";
import { displayable } from "../common/display.ts";
import type { LoadOptions, Runs } from "../load/load.ts";
import { LOAD } from "../common/option_types.ts";
import { streamRuns } from "../common/runs.ts";

/** Options of {@link trace}. */
export interface TraceOptions extends LoadOptions {
  /** False gives the trees alone, with no checks. */
  analyze?: boolean;
  /** Ends each tree at about this many nodes. The checks still read every step. */
  maxNodes?: number;
  /** Limits for the checks, over those in the config. */
  thresholds?: Thresholds;
}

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
  options = checkedOptions(options, { ...LOAD, analyze: aBoolean, maxNodes: aNumber, thresholds: anObject });
  const { thresholds, disabledMotifs = [] } = await readConfig(storeFolder(options));
  const checks = decisionChecks({ ...thresholds, ...withoutUndefined(options.thresholds ?? {}) })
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
    addTrace(result, run, checks, options.maxNodes);
  }
  return displayable(result, options);
}
