import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, flag, wholeNumber } from "../common/options.ts";
import { oneRun } from "../common/runs.ts";
import { extractOf, type RunExtract } from "./parts.ts";

/** Options of {@link extractRun}. */
export interface ExtractOptions extends LoadOptions {
  /** The thread whose prompts and tools are wanted, such as a sub-agent's. Defaults to the main one. */
  thread?: number;
}

export const extractOptions = loadOptions.extend({
  thread: flag("<n>", "the prompts and tools of this thread, such as a sub-agent's", wholeNumber),
});

/**
 * Gives a run's system prompt, first user prompt and tool definitions, and a summary made without a model.
 *
 * @example
 * ```ts
 * import { extractRun } from "@hindcast/toolkit";
 *
 * const { systemPrompt, summary } = await extractRun([
 *   { role: "system", content: "Be brief." },
 *   { role: "user", content: "Say hello." },
 *   { role: "assistant", content: "Hello." },
 * ]);
 * console.log(systemPrompt, summary);
 * ```
 */
export async function extractRun(run: Runs, options: ExtractOptions = {}): Promise<RunExtract> {
  options = checkOptions(options, extractOptions);
  const extract = extractOf(await oneRun(run, options), options.thread);
  return displayable(extract, options, () => import("./view.ts"));
}
