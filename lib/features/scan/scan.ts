import type { RunHead } from "../../catalog/jobs/job.ts";
import { mapRuns } from "../../catalog/map_runs.ts";
import { withoutUndefined } from "../../model/json.ts";
import { checkedOptions } from "../../model/option_check.ts";
import type { Skipped } from "../../model/result.ts";
import type { RunScan, ScanResult } from "../../motif/summary.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import type { LoadOptions, Runs } from "../load/load.ts";
import { defaultMotifs, type MotifOptions, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import { SCAN } from "../common/option_types.ts";
import { motifJob } from "./motif_job.ts";
import { scanTask } from "./scan_task.ts";

/** Options of {@link scanMotif}. */
export interface ScanOptions extends LoadOptions, MotifOptions {}

/** A scan from a worker or the index knows its run as its file has it, without its label or its id in this set. */
function withHead({ run, hits, errors }: RunScan, { id, outcome }: RunHead): RunScan {
  for (const found of [...hits, ...errors]) if (found.trajectory === run.id) found.trajectory = id;
  return { run: withoutUndefined({ ...run, id, success: outcome?.success }), hits, errors };
}

/**
 * Finds the steps where motifs fire, and ranks the motifs by the share of runs that they hit. A motif that
 * throws becomes a row in `errors`, and the scan goes on.
 *
 * @param runs One run, many, a source to load, or an async iterable.
 * @param motifs One or many. Defaults to `builtinMotifs`, less those that the config switches off.
 *
 * @example
 * ```ts
 * import { scanMotif } from "@hindcast/toolkit";
 *
 * const { hits } = await scanMotif([{ role: "assistant", content: "Sorry!" }], {
 *   name: "apology",
 *   description: "Apologises",
 *   detect: (step) => step.text.includes("Sorry"),
 * });
 * console.log(hits[0].step);
 * ```
 */
export async function scanMotif(
  runs: Runs,
  motifs?: MotifSource | readonly MotifSource[],
  options: ScanOptions = {},
): Promise<ScanResult> {
  options = checkedOptions(options, SCAN);
  await using opened = await openMotifs(motifs ?? await defaultMotifs(options), options);
  const job = motifJob(scanTask, opened.detectors, options);
  const skipped: Skipped[] = [];
  const scans: RunScan[] = [];
  for await (
    const { head, value } of mapRuns(runs, job, { onProgress: notebookProgress(), ...options }, skipped)
  ) {
    scans.push(withHead(value, head));
  }
  return displayable(opened.summarize(scans, skipped), options);
}
