import type { Job } from "../../catalog/jobs/job.ts";
import { runFields, sorted, valueBy } from "../../catalog/row_query.ts";
import type { RunSet } from "../../catalog/run_set.ts";
import { RECORDED } from "../../load/sources/resolve.ts";
import { listOfRows, type RunList } from "../../model/listing.ts";
import { readSessions } from "../../store/sessions.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, flag, toggle } from "../common/options.ts";
import { openRuns } from "../common/runs.ts";
import { groupsOf } from "./groups.ts";

/** Options of {@link listRuns}. `limit` applies after the sort and the filters. */
export interface ListOptions extends LoadOptions {
  /** Numbers go from the largest down, and texts from A to Z. Defaults to `start`: the newest first. */
  sort?: string;
  /** Turns the order round. */
  reverse?: boolean;
  /** A field or a key of the metadata. The result then has `groups`, one for each of its values. */
  by?: string;
  /** Only runs that no session holds. */
  new?: boolean;
}

export const listOptions = loadOptions.extend({
  sort: flag("<field>", `${runFields.join(", ")} or metadata; largest, newest or A first (default: start)`),
  reverse: toggle("turn the order round"),
  by: flag("<field>", "group by a field or by metadata, with pass rates and cost"),
  new: toggle("only runs that no session holds"),
});

/**
 * Lists runs with their task, steps, tokens, cost, duration, errors and outcome. It reads only what a row needs,
 * on every core, and keeps it in the catalog, so that it is far quicker than loading the runs.
 *
 * @param runs Defaults to the runs that were recorded in this project.
 *
 * @example
 * ```ts
 * import { listRuns } from "@hindcast/toolkit";
 *
 * const { runs, totals } = await listRuns([{ role: "user", content: "Say hello." }], { sort: "cost" });
 * console.log(runs[0].task, totals.steps);
 * ```
 */
export async function listRuns(runs: Runs = RECORDED, options: ListOptions = {}): Promise<RunList> {
  options = checkOptions(options, listOptions);
  using set = await chooseRuns(runs, options);
  const list = listOfRows(set.members.map((member) => member.row()), set.skipped);
  const { by } = options;
  if (by !== undefined) {
    const values = set.members.map(valueBy(by, set.members));
    Object.assign(list, { by, groups: groupsOf(list.runs, values, options.sort) });
  }
  return displayable(list, options, () => import("./view.ts"));
}

/** The runs of a list, in its order. */
export async function chooseRuns(runs: Runs, options: ListOptions, job?: Job<unknown>): Promise<RunSet> {
  const { sort = "start", reverse, limit } = options;
  using stack = new DisposableStack();
  const set = stack.use(
    await openRuns(runs, options, {
      sorts: true,
      job,
      forRates: options.by !== undefined && options.by !== "replayed",
    }),
  );
  const saved = options.new
    ? readSessions(set.project.store, set.skipped).flatMap((session) => session.runs)
    : [];
  const seen = new Set((await set.finder.locate(saved, set.members)).found.values());
  const members = sorted(
    seen.size ? set.members.filter((member) => !seen.has(member)) : set.members,
    sort,
    reverse,
  );
  stack.move();
  return set.narrowedTo(members.slice(0, limit));
}
