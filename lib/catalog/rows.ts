import { rowOf, type RunRow } from "../model/listing.ts";
import type { Skipped } from "../model/result.ts";
import { ownId, runName } from "../model/run_name.ts";
import type { Trajectory } from "../model/trajectory.ts";
import { ReplyOwners } from "./copies.ts";
import { applyHead, type Job } from "./jobs/job.ts";
import { type Summarized, summaryJob } from "./jobs/summary_job.ts";
import { type MapOptions, mapRuns } from "./map_runs.ts";

const wholeRuns: Job<Trajectory> = { map: (run) => run };

function endOf({ start = 0, duration = 0 }: RunRow): number {
  return start + duration;
}

/** Logs that share a reply are read again together, from the one that ended first, to count each reply once. */
async function recountCopies(
  summaries: Summarized[],
  { cwd, score, turn, from, to }: MapOptions,
): Promise<void> {
  const holders = new Map<string, RunRow>();
  const related = new Set<RunRow>();
  for (const { row, anchors } of summaries) {
    for (const anchor of row.source === undefined ? [] : anchors) {
      const holder = holders.getOrInsert(anchor, row);
      if (ownId(holder) !== ownId(row)) related.add(holder).add(row);
    }
  }
  const owners = new ReplyOwners();
  for (const row of [...related].sort((a, b) => endOf(a) - endOf(b))) {
    for await (const { value } of mapRuns(runName(row), wholeRuns, { cwd, score, turn, from, to }, [])) {
      const { usage, cost, warnings } = rowOf(owners.countOnce(value));
      delete row.usage;
      delete row.cost;
      Object.assign(row, usage && { usage }, cost !== undefined && { cost }, warnings && { warnings });
    }
  }
}

/** One row for each run, from the index where it can. */
export async function loadRows(given: unknown, options: MapOptions, skipped: Skipped[]): Promise<RunRow[]> {
  const summaries: Summarized[] = [];
  for await (const { head, value } of mapRuns(given, summaryJob, options, skipped)) {
    applyHead(value.row, head);
    summaries.push(value);
  }
  await recountCopies(summaries, options);
  return summaries.map(({ row }) => row);
}
