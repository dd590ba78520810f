import { dirname, resolve } from "node:path";
import { projectRedactor } from "../../load/project_redactor.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import type { Hit } from "../../model/motif.ts";
import type { Skipped } from "../../model/result.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { annotationOf, placeAnnotations } from "../../motif/annotations.ts";
import { findMotif, type MotifSource, openMotif } from "../../motif/open_motifs.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import {
  type Annotated,
  type Annotation,
  appendAnnotation,
  readAnnotations,
} from "../../store/annotations.ts";
import { storeFolder } from "../../store/project.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs, someRuns } from "../common/load_options.ts";
import { checkOptions, flag, optionsFor, toggle, wholeNumber } from "../common/options.ts";
import { oneRun, streamRuns } from "../common/runs.ts";
import { experiment, type ExperimentOptions, experimentOptions } from "../replay/experiment.ts";
import { agreementOf, type JudgedStep, judgeSteps, type MotifTest } from "./agreement.ts";

const views = () => import("./view.ts");

/** Options of {@link annotate}. */
export interface AnnotateOptions extends LoadOptions {
  /** False says that the motif should not fire here. Defaults to true. */
  hit?: boolean;
  /** Why. It is saved in a file that git tracks. */
  note?: string;
}

export const annotateOptions = loadOptions.extend({
  hit: toggle("it should not fire here", "--no-hit"),
  note: flag("<text>", "why"),
});

/**
 * Saves whether a motif should fire on a step. A later annotation of the same step replaces the earlier.
 *
 * @example
 * ```ts
 * import { annotate } from "@hindcast/toolkit";
 *
 * const run = [{ role: "user", content: "Fix it." }, { role: "assistant", content: "All tests pass." }];
 * await annotate(run, 1, "false-success", { note: "It ran no test.", cwd: await Deno.makeTempDir() });
 * ```
 */
export async function annotate(
  run: Runs,
  step: number,
  motif: MotifSource,
  options: AnnotateOptions = {},
): Promise<Annotated> {
  options = checkOptions(options, annotateOptions);
  const { name } = typeof motif === "string" ? findMotif(motif, options) : motif;
  const store = storeFolder(options);
  const note = options.note && (await projectRedactor(options))(options.note);
  const annotation = annotationOf(store, await oneRun(run, options), step, options.hit ?? true, note);
  const path = appendAnnotation(store, name, annotation);
  return displayable({ kind: "annotation", motif: name, ...annotation, path }, options, views);
}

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

/** The runs that annotations point at. A cloned project's file may name any URL, so only local ones are opened. */
async function* annotatedRuns(
  annotations: Annotation[],
  options: LoadOptions,
  skipped: Skipped[],
): AsyncGenerator<Trajectory> {
  const project = dirname(storeFolder(options));
  const names = annotations.filter(({ source = "", trajectory }) =>
    !/^(\w{2,}:|-$)/.test(source || trajectory)
  )
    .map(({ source, trajectory }) => source ? resolve(project, source) : trajectory);
  for (const name of new Set(names)) {
    try {
      yield* streamRuns(name, options, skipped);
    } catch (error) {
      if (!(error instanceof HindcastError)) throw error;
      skipped.push({ source: name, reason: messageOf(error) });
    }
  }
}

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
  const runs = options.runs
    ? streamRuns(options.runs, options, skipped)
    : annotatedRuns(annotations, options, skipped);
  const replayable: Trajectory[] = [];
  for await (const run of runs) {
    if (options.samples) replayable.push(run);
    const placed = placeAnnotations(store, annotations, run);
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
  for (const [{ trajectory, step }, reason] of reasons) {
    skipped.push({ source: `${trajectory}, step ${step}`, reason });
  }
  if (options.samples && !replayable.length) {
    throw new HindcastError(`${name} has no annotated runs to replay. Name some runs after it.`);
  }
  const baseline = options.samples &&
    await experiment(replayable, motif, optionsFor(experimentOptions, options));
  const found = { ...agreementOf(judged.flat()), unannotated: unannotated.flat(), errors, skipped };
  const test: MotifTest = { kind: "motif-test", motif: name, ...found, ...baseline && { baseline } };
  return displayable(test, options, views);
}
