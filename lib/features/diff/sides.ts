// How diffs and baselines take their runs.

import { type Limits, limitsOf } from "../../../motifs/decisions/thresholds.ts";
import { asFirstRelease, formerTaskId } from "../../load/first_release.ts";
import { isPipe } from "../../load/folder.ts";
import { withoutUndefined } from "../../model/json.ts";
import { summarizeRun } from "../../model/summary.ts";
import type { Thresholds } from "../../model/thresholds.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { Detector } from "../../motif/detector.ts";
import { type MotifOptions, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import { configOf } from "../../store/config.ts";
import { findingsOf } from "../common/findings.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { motifs } from "../common/motif_options.ts";
import { optionsFor } from "../common/options.ts";
import { setsOf } from "../common/runs.ts";
import { scanOptions } from "../scan/scan.ts";
import { thresholds } from "../trace/checks.ts";
import { findBaseline, isBaseline } from "./baseline_file.ts";
import { motifDigest } from "./motif_digest.ts";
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

function baselineSide({ motifs: scannedWith, runs: profiles, course, causes, precedent }: Baseline): Side {
  const runs = profiles.map((profile) => ({ profile, examples: [] }));
  return {
    runs,
    scannedWith,
    past: { causes, precedent },
    course,
    warnings: [],
    errors: [],
    skipped: [],
  };
}

function isReadOnce(runs: unknown): boolean {
  if (Array.isArray(runs)) return runs.some(isReadOnce);
  return runs === "-" || runs instanceof Promise || Symbol.asyncIterator in Object(runs) ||
    "next" in Object(runs);
}

/** No judge is asked, so that a gate never spends on it. */
function explainerOf(runs: Runs, options: SummaryOptions): Side["explain"] {
  return async (earlier) => {
    const { explainInSeries } = await import("../explain/explain.ts");
    const motifs = options.judge ? undefined : options.motifs;
    return await explainInSeries(runs, Object.assign(optionsFor(loadOptions, options), { motifs }), earlier);
  };
}

const OLD_BASELINE =
  "The baseline is from release 0.1, which did not read all of these runs' calls, so those were not " +
  "compared. Save it again with: hindcast baseline save";

/** Against a baseline of release 0.1, runs are counted as that release read them, or they would differ from themselves. */
async function scanSide(
  runs: Runs,
  detectors: readonly Detector[],
  options: SummaryOptions,
  isAgainstOld: boolean,
): Promise<Side> {
  const scannedWith = detectors.map((each) => ({
    name: each.info.name,
    severity: each.info.severity,
    digest: motifDigest(each),
  }));
  const side: Side = { runs: [], scannedWith, warnings: [], errors: [], skipped: [] };
  const asCompared = (run: Trajectory) => {
    const compared = isAgainstOld ? asFirstRelease(run) : run;
    if (isAgainstOld && summarizeRun(compared).toolCalls < summarizeRun(run).toolCalls) {
      side.notes = [OLD_BASELINE];
    }
    return compared;
  };
  const tally = tallyJob(detectors, options);
  const job: typeof tally = isAgainstOld
    ? { map: (run, context) => tally.map(asCompared(run), context) }
    : tally;
  let isRereadable = !isReadOnce(runs);
  const plan = job.shared ? { job, whole: "lone" } as const : { whole: "each" } as const;
  for await (const set of setsOf(runs, options, side.skipped, { ...plan, forRates: true })) {
    for (const [member, tally] of await set.map(job)) {
      const { id, key, taskId, outcome, warnings } = member;
      const metadata = member.own("metadata");
      const { hits, errors } = findingsOf(member, tally);
      const isRenamed = isAgainstOld && !member.label?.taskId;
      const pairedBy = isRenamed ? formerTaskId(member.own("format"), taskId) : taskId;
      side.runs.push({
        profile: labelled(tally.profile, { taskId: pairedBy, outcome, metadata }),
        id,
        key,
        taskId,
        task: taskId === undefined ? member.own("task") : undefined,
        variant: metadata?.variant?.toString(),
        reason: outcome?.success ? undefined : outcome?.reason,
        examples: hits,
      });
      side.errors.push(...errors);
      if (warnings) side.warnings.push({ id, warnings });
    }
    isRereadable &&= set.members.every(({ log: { origin }, source }) =>
      origin.files ? !isPipe(origin.files) : origin.isLoaded ?? !source
    );
    if (side.runs.length !== 1) side.course = undefined;
    else for await (const run of set) side.course = courseOf(asCompared(run));
  }
  if (isRereadable) side.explain = explainerOf(runs, options);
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
  const found = [];
  for (const given of sources) {
    found.push(typeof given === "string" && await findBaseline(given, options) || given);
  }
  const isAgainstOld = found.some((source) => isBaseline(source) && source.version === 1);
  for (const source of found) {
    sides.push(
      isBaseline(source)
        ? baselineSide(source)
        : await scanSide(source, opened.detectors, options, isAgainstOld),
    );
  }
  sides.at(-1)?.errors.push(...errors);
  sides.at(-1)?.skipped.push(...skipped);
  return { sides, limits };
}
