import { focusedSteps } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";

/** Groups of runs, by position, within which failed and successful ones are compared. */
export type Strata = number[][];

/** Added to every length, so that the few steps of a pattern do not put a short run in another band. */
const FIXED_STEPS = 6;
const BAND_RATIO = 1.5;

export function logLength(run: Trajectory): number {
  return Math.log(focusedSteps(run).length + FIXED_STEPS);
}

export function taskOf({ taskId, task, id }: Trajectory): string {
  return taskId ?? task ?? id;
}

/** Bands in which the longest run is about half as long again as the shortest. */
export function byLength(runs: Trajectory[]): Strata {
  const lengths = runs.map(logLength);
  const shortest = lengths.reduce((a, b) => Math.min(a, b));
  const range = lengths.reduce((a, b) => Math.max(a, b)) - shortest;
  const bands = Math.max(1, Math.round(range / Math.log(BAND_RATIO)));
  const bandOf = (at: number) =>
    range && Math.min(bands - 1, Math.floor(bands * (lengths[at] - shortest) / range));
  return [...Map.groupBy(runs.keys(), bandOf).values()];
}

/** Each task that was run more than once, and all the other runs together. */
export function byTask(runs: Trajectory[]): Strata {
  const tasks = [...Map.groupBy(runs.keys(), (at) => taskOf(runs[at])).values()];
  return [...tasks.filter((task) => task.length > 1), tasks.filter((task) => task.length === 1).flat()];
}
