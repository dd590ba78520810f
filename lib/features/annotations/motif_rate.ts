import { join, resolve } from "node:path";
import pMap from "p-map";
import * as z from "zod";
import type { Member } from "../../catalog/member.ts";
import type { RunSet } from "../../catalog/run_set.ts";
import { digestOf } from "../../model/digest.ts";
import { HindcastError } from "../../model/error.ts";
import { citationOf } from "../../model/run_name.ts";
import type { Detector } from "../../motif/detector.ts";
import { type MotifOptions, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import { predictionPoweredRate } from "../../stats/ppi.ts";
import { wilson } from "../../stats/wilson.ts";
import { ensureFolder, storeFolder } from "../../store/project.ts";
import { isName } from "../../store/user_files.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { motifOptions } from "../common/motif_options.ts";
import { checkOptions, flag, localPath, positiveInteger } from "../common/options.ts";
import { openRuns } from "../common/runs.ts";
import { inRandomOrder, loadInOrder } from "../common/sample.ts";
import type { MotifRate } from "./rate_result.ts";
import { SampleSheet } from "./sample_sheet.ts";

const SAMPLES = "samples";
const USUAL_SAMPLE = 50;
/** With fewer labels, the interval says next to nothing. */
const LEAST_LABELS = 10;
const RUNS_AT_ONCE = 50;

/** Options of {@link motifRate}. */
export interface MotifRateOptions extends LoadOptions, MotifOptions {
  /** How many runs to draw for labelling. Defaults to 50. */
  sample?: number;
  /** The CSV file that lists them and holds their labels. Defaults to one in `.hindcast/samples/`. */
  sheet?: string;
  /** Whether each drawn run has the mistake, by its key. With this, no sheet is read or written. */
  labels?: Record<string, boolean>;
}

export const motifRateOptions = loadOptions.extend({
  ...motifOptions.shape,
  sample: flag("<n>", `how many runs to draw for labelling (default: ${USUAL_SAMPLE})`, positiveInteger),
  sheet: flag("<file>", "the CSV to label them in (default: one in .hindcast/samples/)", localPath),
  labels: z.record(z.string(), z.boolean()).optional(),
});

/** Whether the motif fires in each run, up to the first run that its judge was not asked about. */
async function predictionsFor(set: RunSet, drawn: Member[], detector: Detector, concurrency = 4) {
  const fired: boolean[] = [];
  const errors: MotifError[] = [];
  let isCut = false;
  for (let start = 0; start < drawn.length; start += RUNS_AT_ONCE) {
    const members = drawn.slice(start, start + RUNS_AT_ONCE);
    const runs = await loadInOrder(set, members);
    const scans = await pMap(runs, (run) => detector.scan(run), { concurrency });
    const byKey = new Map(runs.map(({ key }, at) => [key, scans[at]]));
    for (const { key } of members) {
      const { hits = [], errors: own = [] } = byKey.get(key) ?? {};
      const unasked = own.find((error) => error.unasked);
      if (!isCut) errors.push(...unasked ? [unasked] : own);
      isCut ||= unasked !== undefined;
      if (!isCut) fired.push(hits.length > 0);
    }
  }
  return { fired, errors };
}

function sheetPath(motif: string, options: MotifRateOptions): string {
  if (options.sheet) return resolve(options.cwd ?? ".", options.sheet);
  return join(storeFolder(options), SAMPLES, `${isName(motif) ? motif : digestOf(motif, 12)}.csv`);
}

/**
 * Gives the share of runs that have a mistake, when the motif that finds it may be wrong, as a judge often is. It draws
 * a random sample of the runs for you to label, and corrects the motif's rate with your labels.
 *
 * Labels count in the order of the draw up to the first gap, and ten are needed. The sheet does not show the
 * motif's verdict, which would sway you. When the set grows, some of the new runs are added to the sample. If
 * the cap stops a judge, the runs that it has read are a random sample too, so the rate stands with a wider
 * interval.
 *
 * @example
 * ```ts
 * import { motifRate } from "@hindcast/toolkit";
 *
 * const runs = ["Sorry!", "Done."].map((content) => ({ messages: [{ role: "assistant", content }] }));
 * const motif = { name: "apology", description: "Apologises", match: { text: "Sorry" } };
 * const { toLabel } = await motifRate(runs, motif, { labels: {} });
 * const labels = Object.fromEntries(toLabel.map(({ key }) => [key, true]));
 * console.log((await motifRate(runs, motif, { labels })).corrected);
 * ```
 */
export async function motifRate(
  runs: Runs,
  motif: MotifSource,
  options: MotifRateOptions = {},
): Promise<MotifRate> {
  options = checkOptions(options, motifRateOptions);
  await using opened = await openMotifs(motif, options);
  const [detector] = opened.detectors;
  const { name, description } = detector.info;
  using set = await openRuns(runs, options, { whole: "each", forRates: true });
  if (!set.members.length) throw new HindcastError("There are no runs to draw a sample from.");
  const drawn = inRandomOrder(set.members, name);
  const sample = drawn.slice(0, options.sample ?? USUAL_SAMPLE);
  const sheet = options.labels ? undefined : new SampleSheet(sheetPath(name, options));
  if (sheet && !options.dryRun) {
    if (!options.sheet) ensureFolder(storeFolder(options), SAMPLES);
    sheet.list(sample);
  }
  const given = sheet?.labels ?? new Map(Object.entries(options.labels ?? {}));
  // Labels after a gap are no random sample, since the runs that a person skips are the hard ones.
  const gap = drawn.findIndex(({ key }) => given.get(key) === undefined);
  const labels = (gap < 0 ? drawn : drawn.slice(0, gap)).map(({ key }) => given.get(key)!);

  const { fired, errors } = await predictionsFor(set, drawn, detector, options.concurrency);
  const { judge } = opened.summarize([], []);
  if (judge?.dryRun) fired.length = 0;
  const pairs = labels.slice(0, fired.length).map((label, at) => ({ label, predicted: fired[at] }));
  const share = (values: boolean[]) => wilson(values.filter(Boolean).length, values.length);
  const labelsAlone = labels.length >= Math.min(LEAST_LABELS, sample.length) ? share(labels) : null;
  const rest = fired.slice(labels.length);
  const rate: MotifRate = {
    kind: "motif-rate",
    motif: name,
    description,
    runs: drawn.length,
    scanned: fired.length,
    raw: fired.length ? share(fired) : null,
    corrected: labelsAlone && (rest.length ? predictionPoweredRate(pairs, rest) : labelsAlone),
    labelsAlone,
    labelled: labels.length,
    disagreements: pairs.flatMap(({ label, predicted }, at) =>
      label === predicted ? [] : { ...citationOf(drawn[at]), fired: predicted }
    ),
    toLabel: sample.filter(({ key }) => given.get(key) === undefined).map(citationOf),
    ...sheet && !options.dryRun && { sheet: sheet.path },
    ...judge && { judge },
    errors,
    skipped: set.skipped,
  };
  return displayable(rate, options, () => import("./view.ts"));
}
