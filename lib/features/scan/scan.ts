import type { Member } from "../../catalog/member.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import { type MotifOptions, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import type { RunScan, ScannedRun, ScanResult } from "../../motif/summary.ts";
import { type ClusterOptions, spark } from "../common/cluster_options.ts";
import { displayable } from "../common/display.ts";
import { findingsOf, scanJob } from "../common/findings.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { motifOptions } from "../common/motif_options.ts";
import { checkOptions } from "../common/options.ts";
import { mapRuns } from "../common/runs.ts";

/** Options of any function that scans. */
export interface ScanOptions extends LoadOptions, MotifOptions {}

export const scanOptions = loadOptions.extend(motifOptions.shape);

export const scanMotifOptions = scanOptions.extend({ spark });

function scannedRun(member: Member): ScannedRun {
  const { id, key, source, outcome, warnings } = member;
  const steps = member.own("length");
  return withoutUndefined({
    id,
    key,
    source,
    steps,
    success: outcome?.success,
    cost: member.own("cost"),
    warnings,
  });
}

/**
 * Finds the steps where motifs fire, and ranks the motifs: first what goes with failure or costs most. A motif that
 * throws becomes a row in `errors`, and the scan goes on.
 *
 * Motifs are listed in this order:
 *
 * 1. Those that hit more failed runs than successful ones, by Fisher's exact test at a false discovery rate
 *    of 5%. Their `goesWithFailure` is true. That shows no cause, since a longer run has both more hits and
 *    more failures.
 * 2. By what is at stake: the share of all spending that their hits wasted, or for an error the share of runs
 *    hit.
 * 3. The rest, by severity and then by runs hit.
 *
 * `goesWithFailure` is false for a motif that hits two or more successful runs, at 80% or more of its rate in
 * failed ones. Only its cost can then put it ahead of another.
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
  options: ScanOptions & ClusterOptions = {},
): Promise<ScanResult> {
  options = checkOptions(options, scanMotifOptions);
  await using opened = await openMotifs(motifs, options);
  const skipped: Skipped[] = [];
  const scans: RunScan[] = [];
  const job = scanJob(opened.detectors, options);
  for await (const pairs of mapRuns(runs, job, options, skipped, { forRates: true })) {
    for (const [member, found] of pairs) {
      scans.push({ run: scannedRun(member), ...findingsOf(member, found) });
    }
  }
  return displayable(opened.summarize(scans, skipped), options, () => import("./view.ts"));
}
