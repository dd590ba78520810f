import { annotatedRuns, annotationOf } from "../../catalog/annotations.ts";
import { projectRedactor } from "../../load/project.ts";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { stepRefOf } from "../../model/run_name.ts";
import type { StepRef } from "../../model/trajectory.ts";
import { findMotif, type MotifSource } from "../../motif/open_motifs.ts";
import {
  type Annotated,
  annotatedNames,
  appendAnnotations,
  PLAIN_MISTAKE,
  readAnnotations,
  type SavedAnnotation,
} from "../../store/annotations.ts";
import { storeFolder } from "../../store/project.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, flag, toggle } from "../common/options.ts";
import { openOneRun, stepIn, withStep } from "../common/runs.ts";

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
 * Saves whether a motif should fire on a step. A later annotation of the same step replaces the earlier. For a
 * mistake that no motif describes, give the name `mistake`.
 *
 * @example
 * ```ts
 * import { annotate } from "@hindcast/toolkit";
 *
 * const run = [{ role: "user", content: "Fix it." }, { role: "assistant", content: "All tests pass." }];
 * await annotate(run, 1, "false-success", { note: "It ran no test.", cwd: await Deno.makeTempDir() });
 * ```
 */
export function annotate(
  run: Runs,
  step: number | StepRef,
  motif: MotifSource,
  options?: AnnotateOptions,
): Promise<Annotated>;
/**
 * Annotates the step that a hit or a suspect cites.
 *
 * @example
 * ```ts
 * import { annotate, scanMotif } from "@hindcast/toolkit";
 *
 * for (const hit of (await scanMotif("recorded:")).hits) await annotate(hit, hit.motif);
 * ```
 */
export function annotate(step: StepRef, motif: MotifSource, options?: AnnotateOptions): Promise<Annotated>;
export async function annotate(run: Runs, ...rest: unknown[]): Promise<Annotated> {
  const [step, motif, given = {}] = withStep<[MotifSource, AnnotateOptions?]>(run, rest, 2);
  const options = checkOptions(given, annotateOptions);
  const name = nameOf(motif, options);
  const { loaded, index, earlier } = await annotationsAt(run, step, name, options);
  const note = options.note && (await projectRedactor(options))(options.note);
  return save(
    name,
    earlier,
    annotationOf(loaded, index, options.hit ?? true, note),
    stepRefOf(loaded, index),
    options,
  );
}

/**
 * Takes back a step's annotation for a motif. If its run has changed or gone, name it as `testMotif` does.
 *
 * @example
 * ```ts
 * import { annotate, removeAnnotation } from "@hindcast/toolkit";
 *
 * const cwd = await Deno.makeTempDir();
 * const run = [{ role: "user", content: "Fix it." }, { role: "assistant", content: "All tests pass." }];
 * await annotate(run, 1, "false-success", { cwd });
 * await removeAnnotation(run, 1, "false-success", { cwd });
 * ```
 */
export async function removeAnnotation(
  run: Runs,
  step: number | StepRef,
  motif: MotifSource,
  options: LoadOptions = {},
): Promise<Annotated> {
  options = checkOptions(options, loadOptions);
  const name = nameOf(motif, options);
  const named = readAnnotations(storeFolder(options), name).annotations
    .filter((saved) => saved.step === step && annotatedName(saved) === run);
  const earlier = named.length ? named : (await annotationsAt(run, step, name, options)).earlier;
  if (earlier.length === 0) throw new HindcastError(`That step has no annotation for ${name}.`);
  const [{ id: trajectory, key = "", source }] = earlier;
  const cited = withoutUndefined({
    trajectory,
    key,
    source,
    step: typeof step === "number" ? step : step.step,
  });
  return save(name, earlier, undefined, cited, options);
}

/** What names an annotation's run even when that is gone. */
export function annotatedName({ key, id, source }: SavedAnnotation): string {
  return key ?? (source === undefined ? id : `${source}#${id}`);
}

function nameOf(motif: MotifSource, options: LoadOptions): string {
  if (typeof motif !== "string") return motif.name;
  const isKnown = motif === PLAIN_MISTAKE || annotatedNames(storeFolder(options)).includes(motif);
  return isKnown ? motif : findMotif(motif, options).name;
}

/** A step, with the annotations that it has now. */
async function annotationsAt(run: Runs, step: number | StepRef, motif: string, options: LoadOptions) {
  const [opened, loaded] = await openOneRun(run, options);
  using set = opened;
  const { index } = stepIn(loaded, step);
  const placed = (await annotatedRuns(set, readAnnotations(set.project.store, motif).annotations)).place(
    loaded,
  );
  const here = placed.filter((each) => (each.index ?? each.annotation.step) === index);
  return { loaded, index, earlier: here.map(({ annotation }) => annotation) };
}

/** An earlier annotation may be saved under a key or a step that its run no longer has, so it is taken back by name. */
function save(
  motif: string,
  earlier: SavedAnnotation[],
  added: SavedAnnotation | undefined,
  cited: StepRef,
  options: LoadOptions,
): Annotated {
  const removals = earlier.map((annotation) => ({ ...annotation, note: undefined, removed: true }));
  const path = appendAnnotations(storeFolder(options), motif, [...removals, ...added ? [added] : []]);
  const { digest, hit, note, at, removed } = added ?? removals[0];
  return displayable(
    withoutUndefined({ kind: "annotation", motif, ...cited, digest, hit, note, at, path, removed }),
    options,
    views,
  );
}
