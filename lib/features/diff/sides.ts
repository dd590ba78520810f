// How diffs and baselines take their runs.

import { type Limits, limitsOf } from "../../../motifs/decisions/thresholds.ts";
import type { Job } from "../../catalog/jobs/job.ts";
import { mapRuns } from "../../catalog/map_runs.ts";
import { statOf } from "../../load/folder.ts";
import { located } from "../../load/sources/paths.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import type { Thresholds } from "../../model/thresholds.ts";
import { detectAll } from "../../motif/detector.ts";
import { type MotifOptions, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import { readConfig } from "../../store/config.ts";
import { storeFolder } from "../../store/project.ts";
import { notebookProgress } from "../common/display.ts";
import type { LoadOptions, Runs } from "../common/load_options.ts";
import { motifs } from "../common/motif_options.ts";
import { streamRuns } from "../common/runs.ts";
import { motifJob } from "../scan/motif_job.ts";
import { scanOptions } from "../scan/scan.ts";
import { thresholds } from "../trace/checks.ts";
import { findBaseline, isBaseline } from "./baseline_file.ts";
import { type Baseline, Side } from "./side.ts";
import { type AnchoredTally, tallyTask } from "./tally_task.ts";

/** What a diff or a baseline counts in each run. */
export interface SummaryOptions extends LoadOptions, MotifOptions {
  /** The motifs whose hits are compared. Defaults to those of {@link projectMotifs}. */
  motifs?: MotifSource | readonly MotifSource[];
  /** Limits for the checks on decisions, and for a shift of confidence. */
  thresholds?: Thresholds;
}

export const summaryOptions = scanOptions.extend({ motifs, thresholds });

/** Fills a side from a folder, on every core and from the index. False if its runs must be read whole instead. */
async function addFolder(
  side: Side,
  source: Runs,
  job: Job<AnchoredTally>,
  options: LoadOptions,
): Promise<boolean> {
  if (typeof source !== "string" || !statOf(located(source, { cwd: options.cwd }))?.isDirectory) return false;
  const skipped: Skipped[] = [];
  const runs = await Array.fromAsync(mapRuns(source, job, options, skipped));
  const anchors = runs.flatMap(({ value }) => [...new Set(value.anchors)]);
  // A lone run is compared step by step, and a reply that two logs share is counted once.
  if (runs.length === 1 || new Set(anchors).size < anchors.length) return false;
  for (const { head, value } of runs) side.addTally(head, value);
  for (const row of skipped) side.skipped.push(row);
  return true;
}

/** Scans and summarises each source, one run at a time. A source that names a baseline is read as one. */
export async function readSides(
  sources: (Runs | Baseline)[],
  options: SummaryOptions,
): Promise<{ sides: Side[]; limits: Limits }> {
  const { thresholds } = await readConfig(storeFolder(options));
  const limits = limitsOf({ ...thresholds, ...withoutUndefined(options.thresholds ?? {}) });
  await using opened = await openMotifs(options.motifs, options, limits);
  const { detectors } = opened;
  const { errors, skipped } = opened.summarize([], []);
  const onProgress = options.onProgress ?? notebookProgress();
  const job = motifJob(tallyTask, detectors, options);
  const sides = [];
  for (const given of sources) {
    const source = typeof given === "string" && await findBaseline(given, options) || given;
    const side = isBaseline(source) ? Side.of(source) : new Side(detectors.map(({ info }) => info));
    sides.push(side);
    if (isBaseline(source)) continue;
    if (job.pure && await addFolder(side, source, job, { ...options, onProgress })) continue;
    for await (const run of streamRuns(source, { ...options, onProgress }, side.skipped)) {
      side.add(run, await detectAll(run, detectors));
    }
  }
  sides.at(-1)?.errors.push(...errors);
  sides.at(-1)?.skipped.push(...skipped);
  return { sides, limits };
}
