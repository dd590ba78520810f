import type { Skipped } from "../../model/result.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { mapRuns } from "../common/runs.ts";
import { type RunStats, statsJob, sumOf } from "./breakdown.ts";

/**
 * Breaks the time, tokens, cache hits and cost of one run or many down by tool, shell program, thread and model.
 *
 * A shell command counts under its main program, so `cd app && pytest | tail` is `pytest`.
 *
 * Counts of tokens are checked against the provider's own total: tokens that only the total has are thinking,
 * and a total that is too small gives a warning. The prompts of Gemini's own tools count as input. So does a
 * compaction or an advisor that Anthropic ran within a reply, which `usage.parts` lists.
 *
 * List prices cover long prompts, one-hour cache writes, audio, images, video, Anthropic's web searches and
 * service tiers, but no other fees for a provider's own tools. Where the list has no rate for a tier or a
 * medium, the standard rate is used, with a warning. With your own key at a gateway such as OpenRouter, the
 * cost is the gateway's fee and the provider's bill together.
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
