// Runs motifs over a set of runs: on every core and from the catalog, where the motifs can be made again from data.

import type { Job } from "../../catalog/jobs/job.ts";
import { serveJob } from "../../catalog/jobs/workers.ts";
import type { Member } from "../../catalog/member.ts";
import type { RunSet } from "../../catalog/run_set.ts";
import type { IsolationOptions } from "../../isolate/sandbox.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Hit } from "../../model/motif.ts";
import type { Skipped } from "../../model/result.ts";
import { citationOf } from "../../model/run_name.ts";
import type { RunCitation, Trajectory } from "../../model/trajectory.ts";
import { detectAll, type Detector, type Recipe } from "../../motif/detector.ts";
import type { MotifOptions, MotifSource } from "../../motif/open_motifs.ts";
import { isCurrent, openRecipe, shippedRecipes, userFilesOf } from "../../motif/recipe.ts";
import type { Findings, MotifError } from "../../motif/scan_run.ts";
import { checkPortable, type ClusterOptions } from "./cluster_options.ts";

/** Findings as the catalog keeps them: without their run, whose id and source depend on the set. */
export interface PackedFindings {
  hits?: Omit<Hit, keyof RunCitation>[];
  errors?: Omit<MotifError, keyof RunCitation>[];
}

function uncited<Found extends Partial<RunCitation>>(
  found: Found[],
): Omit<Found, keyof RunCitation>[] | undefined {
  return found.length
    ? found.map(({ trajectory: _id, key: _key, source: _source, ...rest }) => rest)
    : undefined;
}

export function packFindings({ hits, errors }: Findings): PackedFindings {
  return withoutUndefined({ hits: uncited(hits), errors: uncited(errors) });
}

export function findingsOf(run: Member, { hits = [], errors = [] }: PackedFindings): Findings {
  const cite = <Found>(found: Found) => ({ ...citationOf(run), ...found });
  return { hits: hits.map(cite), errors: errors.map(cite) };
}

type JobOptions = IsolationOptions & ClusterOptions;

interface Settings {
  recipes: Recipe[];
  timeLimit?: number;
}

/**
 * Declares a job that makes something of each run and its findings. `module` is its file's `import.meta`. The job is
 * shared if every motif has a recipe. A caller's own object has none, and nor has one that asks a judge.
 */
export function motifJob<Value extends PackedFindings>(
  module: ImportMeta,
  name: string,
  valueOf: (run: Trajectory, findings: Findings) => Value,
): (detectors: readonly Detector[], options: JobOptions) => Job<Value> {
  const jobOf = (detectors: readonly Detector[], { timeLimit, onLog, spark }: JobOptions): Job<Value> => {
    checkPortable(detectors, { spark });
    const map = async (run: Trajectory) => valueOf(run, await detectAll(run, detectors));
    const recipes = detectors.flatMap(({ recipe }) => recipe ?? []);
    if (recipes.length < detectors.length) return { map };
    return {
      map,
      shared: {
        names: [`${name} ${detectors.map(({ info }) => info.name)}`],
        settings: { recipes, timeLimit } satisfies Settings,
        // A motif that ran out of time may not do so again.
        lasts: ({ errors }) => !errors,
        readsTaskId: recipes.some((recipe) =>
          "file" in recipe || ("declared" in recipe && recipe.declared.unlike)
        ),
        onNote: onLog,
        userFiles: userFilesOf(recipes),
        entry: module.url,
      },
    };
  };
  if (!module.main) return jobOf;
  serveJob(async ({ recipes, timeLimit }: Settings, { held, onNote: onLog, shipped }) => {
    if (shipped) recipes = shippedRecipes(recipes, shipped);
    const opening = recipes.map(async (recipe) => held.use(await openRecipe(recipe, { timeLimit, onLog })));
    const opened = await Promise.allSettled(opening);
    // A motif that was edited since the main thread loaded it would mix two versions in one result.
    if (!shipped && (opened.some(({ status }) => status === "rejected") || !recipes.every(isCurrent))) return;
    return jobOf(await Promise.all(opening), { timeLimit });
  });
  return jobOf;
}

export const scanJob = motifJob(import.meta, "scan", (_run, findings) => packFindings(findings));

/** The findings in a set that is open already. With no motifs named, those of the project. */
export async function scanSet(
  set: RunSet,
  motifs: MotifSource | readonly MotifSource[] | undefined,
  options: MotifOptions,
): Promise<Findings & { skipped: Skipped[] }> {
  const { openMotifs } = await import("../../motif/open_motifs.ts");
  await using opened = await openMotifs(motifs, options);
  const pairs = await set.map(scanJob(opened.detectors, options));
  const found = pairs.filter(([, { hits, errors }]) => hits ?? errors).map((pair) => findingsOf(...pair));
  const { errors, skipped } = opened.summarize([], []);
  return {
    hits: found.flatMap(({ hits }) => hits),
    errors: errors.concat(found.flatMap(({ errors }) => errors)),
    skipped,
  };
}

/** What a scan left out, and its motifs that failed, which would otherwise seem to have found nothing. */
export function skippedBy({ skipped, errors }: { skipped: Skipped[]; errors: MotifError[] }): Skipped[] {
  return [
    ...skipped,
    ...firstOfEachMotif(errors).map(({ motif, message }) => ({ source: `motif ${motif}`, reason: message })),
  ];
}

export function firstOfEachMotif<Finding extends { motif: string }>(findings: Finding[]): Finding[] {
  return [...Map.groupBy(findings, ({ motif }) => motif).values()].map(([first]) => first);
}
