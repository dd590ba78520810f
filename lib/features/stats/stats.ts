import type { Skipped } from "../../model/result.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { mapRuns } from "../common/runs.ts";
import { type RunStats, statsJob, sumOf } from "./breakdown.ts";

/**
 * Breaks the time, tokens, cache hits and cost of one run or many down by tool, shell program, thread and model.
 *
 * @example
 * ```ts
 * import { runStats } from "@hindcast/toolkit";
 *
 * const { byTool } = await runStats([
 *   { role: "user", content: "What is here?" },
 *   { role: "assistant", content: [{ type: "tool_use", id: "1", name: "ls", input: {} }] },
 * ]);
 * console.log(byTool[0].name, byTool[0].calls);
 * ```
 */
export async function runStats(runs: Runs, options: LoadOptions = {}): Promise<RunStats> {
  options = checkOptions(options, loadOptions);
  const skipped: Skipped[] = [];
  const found = await Array.fromAsync(
    mapRuns(runs, statsJob(), options, skipped),
    (pairs) => pairs.map(([{ id }, breakdown]) => ({ id, breakdown })),
  );
  const ids = found.flat().map(({ id }) => id);
  const tables = sumOf(found.flat().map(({ breakdown }) => breakdown));
  return displayable({ kind: "stats", runs: ids, ...tables, skipped }, options, () => import("./view.ts"));
}
