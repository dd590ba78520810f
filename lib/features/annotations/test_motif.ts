import { annotatedRuns } from "../../catalog/annotations.ts";
import { statOf } from "../../load/folder.ts";
import { StoredRefs } from "../../load/sources/given.ts";
import { HindcastError } from "../../model/error.ts";
import type { Hit } from "../../model/motif.ts";
import type { Skipped } from "../../model/result.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { type MotifSource, openMotif } from "../../motif/open_motifs.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import { readAnnotations } from "../../store/annotations.ts";
import { storeFolder } from "../../store/project.ts";
import { isRemote } from "../../store/run_refs.ts";
import { displayable } from "../common/display.ts";
import { type Runs, someRuns } from "../common/load_options.ts";
import { checkOptions, flag, optionsFor, wholeNumber } from "../common/options.ts";
import { setsOf } from "../common/runs.ts";
import { experiment, type ExperimentOptions, experimentOptions } from "../replay/experiment.ts";
import { agreementOf, type JudgedStep, judgeSteps, type MotifTest } from "./agreement.ts";
import { annotatedName } from "./annotations.ts";

const GONE = "its run is gone, or the run or the step has changed";

/** Options of {@link testMotif}. */
export interface TestMotifOptions extends Omit<ExperimentOptions, "fixes" | "samples"> {
  /** Defaults to the files that the annotations were made on. */
  runs?: Runs;
  /** Also replays each of the motif's steps this often, which is paid, for how often the mistake comes back. */
  samples?: number;
}

export const testMotifOptions = experimentOptions.omit({ fixes: true }).extend({
  runs: someRuns.optional(),
  samples: flag(
    "-n, --samples <n>",
    "also replay each of its steps this often, for the baseline rate; paid",
    wholeNumber,
  ),
});

/**
 * Measures a motif's precision and recall against its annotations, and lists where they disagree.
 *
 * @example
 * ```ts
 * import { annotate, testMotif } from "@hindcast/toolkit";
 *
 * const cwd = await Deno.makeTempDir();
 * const run = [{ role: "user", content: "Say hello." }, { role: "assistant", content: "Hello." }];
 * await annotate(run, 1, "false-success", { hit: false, cwd });
 * const { disagreements } = await testMotif("false-success", { runs: run, cwd });
 * console.log(disagreements.length);
 * ```
 */
export async function testMotif(
  motif: MotifSource,
  options: TestMotifOptions = {},
): Promise<MotifTest> {
  options = checkOptions(options, testMotifOptions);
  await using detector = await openMotif(motif, options);
  const { name } = detector.info;
  const store = storeFolder(options);
  const { annotations, warnings } = readAnnotations(store, name);
  const skipped: Skipped[] = warnings.map((reason) => ({ source: name, reason }));
  const reasons = new Map(annotations.map((annotation) => [annotation, "its run is not among those read"]));
  const judged: JudgedStep[][] = [];
  const unannotated: Hit[][] = [];
  const errors: MotifError[] = [];
  const replayable: Trajectory[] = [];
  // A cloned project's file may name any URL, so only local ones are opened.
  const local = annotations.filter(({ source = "" }) => !isRemote(source));
  // The files themselves are read too, since a run that was edited may still have its annotated step.
  const files = new Set(local.flatMap(({ source }) => source && statOf(source)?.isFile ? source : []));
  const own = [new StoredRefs(local), [...files]] as Runs;
  if (!options.runs) { for (const annotation of local) reasons.set(annotation, GONE); }
  for await (
    const set of setsOf(options.runs ?? own, options, options.runs ? skipped : [], { whole: "each" })
  ) {
    const { keys, lost, place } = await annotatedRuns(set, annotations);
    for (const annotation of lost) reasons.set(annotation, GONE);
    for await (const [, run] of set.runs(set.members.filter(({ key }) => options.samples || keys.has(key)))) {
      if (options.samples) replayable.push(run);
      const placed = place(run);
      if (!placed.length) continue;
      const findings = await detector.scan({ ...run, focus: undefined });
      for (const { annotation, index } of placed) {
        if (index === undefined) reasons.set(annotation, "the step has changed since it was annotated");
        else reasons.delete(annotation);
      }
      judged.push(judgeSteps(run, findings.hits, placed));
      unannotated.push(findings.hits.filter(({ step }) => !placed.some(({ index }) => index === step)));
      errors.push(...findings.errors);
    }
  }
  for (const [annotation, reason] of reasons) {
    skipped.push({
      source: `${annotation.id}, step ${annotation.step} (${annotatedName(annotation)})`,
      reason,
    });
  }
  if (options.samples && !replayable.length) {
    throw new HindcastError(`${name} has no annotated runs to replay. Name some runs after it.`);
  }
  const baseline = options.samples &&
    await experiment(replayable, motif, optionsFor(experimentOptions, options));
  const found = { ...agreementOf(judged.flat()), unannotated: unannotated.flat(), errors, skipped };
  const test: MotifTest = { kind: "motif-test", motif: name, ...found, ...baseline && { baseline } };
  return displayable(test, options, () => import("./view.ts"));
}
