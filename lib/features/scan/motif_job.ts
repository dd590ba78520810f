// What the jobs that run motifs have in common.

import type { Job } from "../../catalog/jobs/job.ts";
import { serveJob } from "../../catalog/jobs/workers.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { detectAll, type Detector } from "../../motif/detector.ts";
import type { IsolationOptions } from "../../isolate/sandbox.ts";
import { isCurrent, openRecipe, type Recipe } from "../../motif/recipe.ts";
import type { Findings } from "../../motif/scan_run.ts";

/** What a job makes of a run and its findings. */
export interface MotifTask<Value extends Pick<Findings, "errors">> {
  name: string;
  valueOf(run: Trajectory, findings: Findings): Value;
  /** Set if `valueOf` needs no costs. */
  unpriced?: boolean;
  startWorker(): Worker;
}

interface Settings {
  recipes: Recipe[];
  timeLimit?: number;
}

/** It is pure if every motif has a recipe. A caller's own object has none, and nor has one that asks a judge. */
export function motifJob<Value extends Pick<Findings, "errors">>(
  { name, valueOf, unpriced, startWorker }: MotifTask<Value>,
  detectors: readonly Detector[],
  { timeLimit, onLog }: IsolationOptions,
): Job<Value> {
  const map = async (run: Trajectory) => valueOf(run, await detectAll(run, detectors));
  const recipes = detectors.flatMap(({ recipe }) => recipe ?? []);
  if (recipes.length < detectors.length) return { map };
  const hasFiles = recipes.some((recipe) => "file" in recipe);
  return {
    map,
    unpriced: unpriced && !hasFiles,
    pure: {
      name: `${name} ${detectors.map(({ info }) => info.name)}`,
      settings: { recipes, timeLimit } satisfies Settings,
      // A motif that ran out of time may not do so again.
      lasts: ({ errors }) => errors.length === 0,
      onNote: onLog,
      startsProcesses: hasFiles,
      startWorker,
    },
  };
}

export function serveMotifTask<Value extends Pick<Findings, "errors">>(task: MotifTask<Value>): void {
  serveJob(async ({ recipes, timeLimit }: Settings, { held, onNote: onLog }) => {
    const opening = recipes.map(async (recipe) => held.use(await openRecipe(recipe, { timeLimit, onLog })));
    const opened = await Promise.allSettled(opening);
    // A motif that was edited since the main thread loaded it would mix two versions in one result.
    if (opened.some(({ status }) => status === "rejected") || !recipes.every(isCurrent)) return;
    return motifJob(task, await Promise.all(opening), { timeLimit });
  });
}
