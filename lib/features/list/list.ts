import { loadRows } from "../../catalog/rows.ts";
import { RECORDED } from "../../load/sources/resolve.ts";
import { listOfRows, type RunList } from "../../model/listing.ts";
import { aBoolean, aString, checkedOptions, oneOf } from "../../model/option_check.ts";
import type { Skipped } from "../../model/result.ts";
import { rowOrder, rowTest, type RunField } from "../../catalog/row_query.ts";
import { storeFolder } from "../../store/project.ts";
import { unseenTest } from "../../store/sessions.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import type { LoadOptions, Runs } from "../load/load.ts";
import { LOAD, strings } from "../common/option_types.ts";

export type { ListTotals, RunList, RunRow } from "../../model/listing.ts";
export type { RunField } from "../../catalog/row_query.ts";
export type { RunSummary, UsageAndCost } from "../../model/summary.ts";

/** Options of {@link listRuns}. `limit` applies after the sort and the filters. */
export interface ListOptions extends LoadOptions {
  /** Numbers go from the largest down, and texts from A to Z. Defaults to `start`: the newest first. */
  sort?: RunField;
  /** Turns the order round. */
  reverse?: boolean;
  /** Conditions that must all hold, such as `cost>1`, `duration>=10m`, `outcome=fail` or `task~login`. */
  where?: string | readonly string[];
  /** Only runs that no session holds. */
  new?: boolean;
}

/**
 * Lists runs with their task, steps, tokens, cost, duration, errors and outcome. It reads only what a row needs,
 * on every core, and keeps an index, so that it is far quicker than loading the runs.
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
  options = checkedOptions(options, {
    ...LOAD,
    sort: aString,
    reverse: aBoolean,
    where: oneOf(aString, strings),
    new: aBoolean,
  });
  const { sort = "start", reverse, where = [], limit, ...loading } = options;
  const order = rowOrder(sort, reverse);
  const tests = [where].flat().map(rowTest);
  if (options.new) tests.push(unseenTest(storeFolder(options)));
  const skipped: Skipped[] = [];
  const rows = await loadRows(
    runs,
    { onProgress: notebookProgress(), ...loading, fetchLimit: limit },
    skipped,
  );
  const listed = rows.filter((row) => tests.every((test) => test(row))).sort(order).slice(0, limit);
  return displayable(listOfRows(listed, skipped), options);
}
