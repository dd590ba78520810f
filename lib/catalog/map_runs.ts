// The one way from what a caller names to the runs that it means: found, labelled, told apart and filtered.

import { HindcastError } from "../model/error.ts";
import type { ProgressOptions, Skipped } from "../model/result.ts";
import { isTrajectory } from "../model/steps.ts";
import type { Trajectory } from "../model/trajectory.ts";
import { readConfig } from "../store/config.ts";
import { storeFolder } from "../store/project.ts";
import { findRuns, type Found, type MapContext } from "./jobs/find_runs.ts";
import { applyHead, headOf, type Job, JobRunner, type RunHead } from "./jobs/job.ts";
import type { Narrowing } from "../load/narrow.ts";
import { RunSet } from "./run_set.ts";
import { parseSince } from "../load/since.ts";
import { resolveGiven } from "../load/sources/given.ts";
import type { Selection, SourceOptions } from "../load/sources/selection.ts";

export interface MapOptions extends Narrowing, ProgressOptions, Omit<SourceOptions, "since"> {
  since?: string | Date;
  /** How many runs to ask a service for, where `limit` is applied later. */
  fetchLimit?: number;
}

function checkWholeNumbers(options: MapOptions): void {
  for (const name of ["turn", "from", "to", "limit"] as const) {
    const value = options[name];
    if (value === undefined || (value >= 0 && Math.floor(value) === value)) continue;
    throw new HindcastError(`${name} must be a whole number, not ${value}.`);
  }
}

/** Runs that were passed in loaded stay as they are. Those that are read here join a set. */
async function* admitRuns<Value>(
  items: AsyncIterable<Selection | Trajectory>,
  runner: JobRunner<Value>,
  set: RunSet,
  context: MapContext,
): AsyncGenerator<[Found<Value>, RunHead]> {
  for await (const item of items) {
    if (isTrajectory(item)) {
      yield [{ run: item }, headOf(item)];
      continue;
    }
    for await (const found of await findRuns(runner, item, context)) {
      const head = set.admit("run" in found ? headOf(found.run) : found.head);
      if (!head) continue;
      if ("run" in found) applyHead(found.run, head);
      yield [found, head];
    }
  }
}

/** The job's value for each run, with the head that the run has in this set. */
export async function* mapRuns<Value>(
  given: unknown,
  job: Job<Value>,
  options: MapOptions,
  skipped: Skipped[],
): AsyncGenerator<{ head: RunHead; value: Value }> {
  checkWholeNumbers(options);
  const { cwd, score, turn, from, to, failed, limit = Infinity, onProgress } = options;
  const since = options.since === undefined ? undefined : parseSince(options.since);
  const store = storeFolder({ cwd });
  const { prices } = await readConfig(store);
  const runner = new JobRunner(job, { score, turn, from, to, prices });
  const items = resolveGiven(
    given,
    {
      cwd,
      score,
      since,
      failed,
      approveAddress: options.approveAddress,
      limit: options.fetchLimit ?? options.limit,
    },
    skipped,
  );
  const context = { cwd, onProgress, skipped, since, stopsEarly: limit < Infinity };

  let kept = 0;
  let firstProblem: string | undefined;
  if (limit === 0) return;
  for await (const [found, head] of admitRuns(items, runner, new RunSet(store), context)) {
    if (failed && head.outcome?.success !== false) continue;
    if (since && head.start !== undefined && head.start < since.getTime()) continue;
    const mapped = "run" in found ? await runner.map(found.run, head) : found;
    if ("problem" in mapped) {
      firstProblem ??= mapped.problem;
      skipped.push({ source: head.source ?? head.id, reason: mapped.problem });
      continue;
    }
    yield { head, value: mapped.value };
    if (++kept === limit) return;
  }
  if (kept === 0 && firstProblem) throw new HindcastError(firstProblem);
}
