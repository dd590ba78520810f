import { projectRedactor } from "../../load/project_redactor.ts";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { focusedSteps } from "../../model/steps.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, upperLimit } from "../common/options.ts";
import { streamRuns } from "../common/runs.ts";
import { type SearchResult, snippetOf } from "./matches.ts";

/** Options of {@link searchRuns}. */
export interface SearchOptions extends LoadOptions {
  /** The most matches to give. Defaults to 200. */
  top?: number;
}

export const searchOptions = loadOptions.extend({ top: upperLimit.optional() });

/**
 * Finds the steps whose text, reasoning, error or tool calls hold a phrase, in any case and across line breaks.
 * A secret is never found.
 *
 * @example
 * ```ts
 * import { searchRuns } from "@hindcast/toolkit";
 *
 * const { matches } = await searchRuns([{ role: "user", content: "Refund order 17." }], "refund");
 * console.log(matches[0].step);
 * ```
 */
export async function searchRuns(
  runs: Runs,
  phrase: string,
  options: SearchOptions = {},
): Promise<SearchResult> {
  options = checkOptions(options, searchOptions);
  if (!phrase.trim()) throw new HindcastError("There is nothing to search for: the phrase is empty.");
  const pattern = new RegExp(phrase.trim().split(/\s+/).map(RegExp.escape).join("\\s+"), "i");
  const [redact, top] = [await projectRedactor(options), options.top ?? 200];
  const result: SearchResult = { kind: "search", matches: [], more: false, skipped: [] };
  displayable(result, options, () => import("./view.ts"));
  for await (const run of streamRuns(runs, { onProgress: notebookProgress(), ...options }, result.skipped)) {
    for (const step of focusedSteps(run)) {
      const snippet = snippetOf(step, pattern, redact);
      if (!snippet) continue;
      if (result.matches.length >= top) return Object.assign(result, { more: true });
      const from = step.name ?? step.role;
      result.matches.push(
        withoutUndefined({ trajectory: run.id, source: run.source, step: step.index, from, snippet }),
      );
    }
  }
  return result;
}
