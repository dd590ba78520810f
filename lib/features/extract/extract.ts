import type { RunExtract } from "./types.ts";
import { aNumber, checkedOptions } from "../../model/option_check.ts";
import { displayable } from "../common/display.ts";
import type { LoadOptions, Runs } from "../load/load.ts";
import { LOAD } from "../common/option_types.ts";
import { oneRun } from "../common/runs.ts";

export type { RunExtract };

/** Options of {@link extractRun}. */
export interface ExtractOptions extends LoadOptions {
  /** The thread whose prompts and tools are wanted, such as a sub-agent's. Defaults to the main one. */
  thread?: number;
}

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
  options = checkedOptions(options, { ...LOAD, thread: aNumber });
  const { extractOf } = await import("./parts.ts");
  return displayable(extractOf(await oneRun(run, options), options.thread), options);
}
