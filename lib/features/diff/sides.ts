// How diffs and baselines take their runs.

import { type Limits, limitsOf } from "../../../motifs/decisions/thresholds.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Thresholds } from "../../model/thresholds.ts";
import { type MotifOptions, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import { configOf } from "../../store/config.ts";
import { findingsOf } from "../common/findings.ts";
import type { LoadOptions, Runs } from "../common/load_options.ts";
import { motifs } from "../common/motif_options.ts";
import { setsOf } from "../common/runs.ts";
import { scanOptions } from "../scan/scan.ts";
import { thresholds } from "../trace/checks.ts";
import { findBaseline, isBaseline } from "./baseline_file.ts";
import { type Baseline, Side } from "./side.ts";
import { tallyJob } from "./tally_job.ts";

/** What a diff or a baseline counts in each run. */
export interface SummaryOptions extends LoadOptions, MotifOptions {
  /** The motifs whose hits are compared. Defaults to those of {@link projectMotifs}. */
  motifs?: MotifSource | readonly MotifSource[];
  /** Limits for the checks on decisions, and for a shift of confidence. */
  thresholds?: Thresholds;
}

export const summaryOptions = scanOptions.extend({ motifs, thresholds });

/** Scans and summarises each source. A source that names a baseline is read as one. */
export async function readSides(
  sources: (Runs | Baseline)[],
  options: SummaryOptions,
): Promise<{ sides: Side[]; limits: Limits }> {
  const { thresholds } = await configOf(options);
  const limits = limitsOf({ ...thresholds, ...withoutUndefined(options.thresholds ?? {}) });
  await using opened = await openMotifs(options.motifs, options, limits);
  const { detectors } = opened;
  const { errors, skipped } = opened.summarize([], []);
  const job = tallyJob(detectors, options);
  const sides = [];
  for (const given of sources) {
    const source = typeof given === "string" && await findBaseline(given, options) || given;
    const side = isBaseline(source) ? Side.of(source) : new Side(detectors.map(({ info }) => info));
    sides.push(side);
    if (isBaseline(source)) continue;
    for await (
      const set of setsOf(
        source,
        options,
        side.skipped,
        job.shared ? { job, whole: "lone" } : { whole: "each" },
      )
    ) {
      for (const [run, tally] of await set.map(job)) side.add(run, tally.profile, findingsOf(run, tally));
      if (side.runs.length === 1) { for await (const run of set) side.setLoneRun(run); }
    }
  }
  sides.at(-1)?.errors.push(...errors);
  sides.at(-1)?.skipped.push(...skipped);
  return { sides, limits };
}
