// How diffs and baselines take their runs.

import { type Limits, limitsOf } from "../../../motifs/decisions/thresholds.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Thresholds } from "../../model/thresholds.ts";
import type { Detector } from "../../motif/detector.ts";
import { type MotifOptions, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import { configOf } from "../../store/config.ts";
import { findingsOf } from "../common/findings.ts";
import type { LoadOptions, Runs } from "../common/load_options.ts";
import { motifs } from "../common/motif_options.ts";
import { setsOf } from "../common/runs.ts";
import { scanOptions } from "../scan/scan.ts";
import { thresholds } from "../trace/checks.ts";
import { findBaseline, isBaseline } from "./baseline_file.ts";
import { labelled } from "./profile.ts";
import { courseOf } from "./runs/course.ts";
import type { Baseline, Side } from "./side.ts";
import { tallyJob } from "./tally_job.ts";

/** What a diff or a baseline counts in each run. */
export interface SummaryOptions extends LoadOptions, MotifOptions {
  /** The motifs whose hits are compared. Defaults to those of {@link projectMotifs}. */
  motifs?: MotifSource | readonly MotifSource[];
  /** Limits for the checks on decisions, and for a shift of confidence. */
  thresholds?: Thresholds;
}

export const summaryOptions = scanOptions.extend({ motifs, thresholds });

function baselineSide({ motifs: scannedWith, runs: profiles, course }: Baseline): Side {
  const runs = profiles.map((profile) => ({ profile, examples: [] }));
  return { runs, scannedWith, course: course && (() => course), warnings: [], errors: [], skipped: [] };
}

async function scanSide(runs: Runs, detectors: readonly Detector[], options: SummaryOptions): Promise<Side> {
  const scannedWith = detectors.map(({ info: { name, severity } }) => ({ name, severity }));
  const side: Side = { runs: [], scannedWith, warnings: [], errors: [], skipped: [] };
  const job = tallyJob(detectors, options);
  const plan = job.shared ? { job, whole: "lone" } as const : { whole: "each" } as const;
  for await (const set of setsOf(runs, options, side.skipped, plan)) {
    for (const [member, tally] of await set.map(job)) {
      const { id, taskId, warnings } = member;
      const { hits, errors } = findingsOf(member, tally);
      side.runs.push({ profile: labelled(tally.profile, member), id, taskId, examples: hits });
      side.errors.push(...errors);
      if (warnings) side.warnings.push({ id, warnings });
    }
    if (side.runs.length !== 1) side.course = undefined;
    else for await (const run of set) side.course = () => courseOf(run);
  }
  return side;
}

/** Scans and summarises each source. A source that names a baseline is read as one. */
export async function readSides(
  sources: (Runs | Baseline)[],
  options: SummaryOptions,
): Promise<{ sides: Side[]; limits: Limits }> {
  const { thresholds } = await configOf(options);
  const limits = limitsOf({ ...thresholds, ...withoutUndefined(options.thresholds ?? {}) });
  await using opened = await openMotifs(options.motifs, options, limits);
  const { errors, skipped } = opened.summarize([], []);
  const sides = [];
  for (const given of sources) {
    const source = typeof given === "string" && await findBaseline(given, options) || given;
    sides.push(isBaseline(source) ? baselineSide(source) : await scanSide(source, opened.detectors, options));
  }
  sides.at(-1)?.errors.push(...errors);
  sides.at(-1)?.skipped.push(...skipped);
  return { sides, limits };
}
