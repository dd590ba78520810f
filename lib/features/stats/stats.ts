import { Breakdown, type RunStats } from "./breakdown.ts";
import { checkedOptions } from "../../model/option_check.ts";
import type { Skipped } from "../../model/result.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import type { LoadOptions, Runs } from "../load/load.ts";
import { LOAD } from "../common/option_types.ts";
import { streamRuns } from "../common/runs.ts";

export type { RunStats, StatsRow } from "./breakdown.ts";

/**
 * Breaks the time, tokens, cache hits and cost of one run or many down by tool, thread and model.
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
  options = checkedOptions(options, LOAD);
  const skipped: Skipped[] = [];
  const breakdown = new Breakdown();
  for await (const run of streamRuns(runs, { onProgress: notebookProgress(), ...options }, skipped)) {
    breakdown.add(run);
  }
  return displayable(breakdown.result(skipped), options);
}
