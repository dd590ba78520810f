import * as z from "zod";
import { rowOrder, rowTest, type RunField, runFields } from "../../catalog/row_query.ts";
import { loadRows } from "../../catalog/rows.ts";
import { RECORDED } from "../../load/sources/resolve.ts";
import { listOfRows, type RunList } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import { storeFolder } from "../../store/project.ts";
import { unseenTest } from "../../store/sessions.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, flag, oneOrMany, repeated, toggle } from "../common/options.ts";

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

export const listOptions = loadOptions.extend({
  sort: flag("<field>", "largest, newest or A first (default: start)", z.enum(runFields)),
  reverse: toggle("turn the order round"),
  where: repeated(
    "<condition>",
    "keep rows such as 'cost>1', 'outcome=pass' or 'task~login'",
    oneOrMany(z.string()),
  ),
  new: toggle("only runs that no session holds"),
});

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
  options = checkOptions(options, listOptions);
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
  return displayable(listOfRows(listed, skipped), options, () => import("./view.ts"));
}
