// How every public function takes its runs.

import { countRepliesOnce, ReplyOwners } from "../../catalog/copies.ts";
import type { Job } from "../../catalog/jobs/job.ts";
import { mapRuns } from "../../catalog/map_runs.ts";
import { UnreadableInput } from "../../load/read.ts";
import { HindcastError } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import { runArgument } from "../../model/run_name.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { LoadOptions, Runs } from "./load_options.ts";

const wholeRuns: Job<Trajectory> = { map: (run) => run };

/** The runs one at a time. What does not load is added to `skipped`, which is complete once the stream ends. */
export async function* streamRuns(
  runs: Runs,
  options: LoadOptions,
  skipped: Skipped[],
): AsyncGenerator<Trajectory> {
  const owners = new ReplyOwners();
  for await (const { value } of mapRuns(runs, wholeRuns, options, skipped)) yield owners.countOnce(value);
}

export async function collectRuns(
  runs: Runs,
  options: LoadOptions = {},
): Promise<{ runs: Trajectory[]; skipped: Skipped[] }> {
  const skipped: Skipped[] = [];
  const loaded = await Array.fromAsync(mapRuns(runs, wholeRuns, options, skipped), ({ value }) => value);
  return { runs: countRepliesOnce(loaded), skipped };
}

/** The only run of a source; an error if it has none or several. To leave it `unpriced` spares loading the prices. */
export async function oneRun(
  run: Runs,
  options: LoadOptions = {},
  { unpriced = false } = {},
): Promise<Trajectory> {
  const skipped: Skipped[] = [];
  const name = [run].flat().every((item) => typeof item === "string") && [run].flat().join(" ") ||
    "The source";
  let first: Trajectory | undefined;
  for await (const { value } of mapRuns(run, { ...wholeRuns, unpriced }, options, skipped)) {
    if (first) {
      const how = first.source === undefined
        ? "Load them with loadTrajectories."
        : `Name one, as in ${runArgument(first)}; "hindcast ls" lists them.`;
      throw new HindcastError(`${name} holds several runs, and one is needed. ${how}`);
    }
    first = value;
  }
  if (first) return first;
  const cause = skipped.find(({ format }) => format) ?? skipped[0];
  throw cause
    ? new UnreadableInput(cause)
    : new HindcastError(`${name} holds no run${options.failed || options.since ? " that matches" : ""}.`);
}
