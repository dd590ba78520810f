import { findSteps } from "../../catalog/tables/search.ts";
import { HindcastError } from "../../model/error.ts";
import { stepRefOf } from "../../model/run_name.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, upperLimit } from "../common/options.ts";
import { openRuns } from "../common/runs.ts";
import type { SearchMatch, SearchResult } from "./types.ts";

const [BEFORE, AFTER] = [50, 130];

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
  const { top = 200 } = options;
  using set = await openRuns(runs, options);
  const found = await findSteps(set, phrase, top + 1);
  const matches = found.slice(0, top).map(({ member, step, speaker, match }) => (
    { ...stepRefOf(member, step), from: speaker, snippet: snippetOf(match) }
  ));
  const result: SearchResult = { kind: "search", matches, more: found.length > top, skipped: set.skipped };
  return displayable(result, options, () => import("./view.ts"));
}

function snippetOf({ 0: match, index: start, input: text }: RegExpExecArray): SearchMatch["snippet"] {
  const end = start + match.length;
  const before = `${start > BEFORE ? "…" : ""}${text.slice(Math.max(0, start - BEFORE), start)}`;
  return [before, match, `${text.slice(end, end + AFTER)}${text.length > end + AFTER ? "…" : ""}`];
}
