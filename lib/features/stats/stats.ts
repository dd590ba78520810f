import type { Skipped } from "../../model/result.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { streamRuns } from "../common/runs.ts";
import { Breakdown, type RunStats } from "./breakdown.ts";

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
  options = checkOptions(options, loadOptions);
  const skipped: Skipped[] = [];
  const breakdown = new Breakdown();
  for await (const run of streamRuns(runs, { onProgress: notebookProgress(), ...options }, skipped)) {
    breakdown.add(run);
  }
  return displayable(breakdown.result(skipped), options, () => import("./view.ts"));
}
