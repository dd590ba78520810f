import type { RunHead } from "../../catalog/jobs/job.ts";
import { mapRuns } from "../../catalog/map_runs.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import { type MotifOptions, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import type { RunScan, ScanResult } from "../../motif/summary.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { motifOptions } from "../common/motif_options.ts";
import { checkOptions } from "../common/options.ts";
import { motifJob } from "./motif_job.ts";
import { scanTask } from "./scan_task.ts";

/** Options of {@link scanMotif}. */
export interface ScanOptions extends LoadOptions, MotifOptions {}

export const scanOptions = loadOptions.extend(motifOptions.shape);

/** Cached scans predate labels, and the id that the run has in this set, so both are applied here. */
function withHead({ run, hits, errors }: RunScan, { id, outcome }: RunHead): RunScan {
  for (const found of [...hits, ...errors]) if (found.trajectory === run.id) found.trajectory = id;
  return { run: withoutUndefined({ ...run, id, success: outcome?.success }), hits, errors };
}

/**
 * Finds the steps where motifs fire, and ranks the motifs by the share of runs that they hit. A motif that
 * throws becomes a row in `errors`, and the scan goes on.
 *
 * @param runs One run, many, a source to load, or an async iterable.
 * @param motifs One or many. Defaults to those of {@link projectMotifs}.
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
  options = checkOptions(options, scanOptions);
  await using opened = await openMotifs(motifs, options);
  const job = motifJob(scanTask, opened.detectors, options);
  const skipped: Skipped[] = [];
  const scans: RunScan[] = [];
  for await (
    const { head, value } of mapRuns(runs, job, { onProgress: notebookProgress(), ...options }, skipped)
  ) {
    scans.push(withHead(value, head));
  }
  return displayable(opened.summarize(scans, skipped), options, () => import("./view.ts"));
}

/** What a scan left out, and its motifs that failed, which would otherwise seem to have found nothing. */
export function skippedBy({ skipped, errors }: Pick<ScanResult, "skipped" | "errors">): Skipped[] {
  const firstErrors = Map.groupBy(errors, ({ motif }) => motif).values().map(([first]) => first);
  return [
    ...skipped,
    ...firstErrors.map(({ motif, message }) => ({ source: `motif ${motif}`, reason: message })),
  ];
}
