import type { Skipped } from "../../model/result.ts";
import type { StepRef } from "../../model/trajectory.ts";

/** A step that holds the text that was searched for. */
export interface SearchMatch extends StepRef {
  /** The step's speaker or tool, else its role. */
  from: string;
  /** The first match in the step, between the text before and after it. */
  snippet: [before: string, match: string, after: string];
}

/** What a search found. */
export interface SearchResult {
  /** Always `search`. */
  kind: "search";
  /** By run and step. */
  matches: SearchMatch[];
  /** Whether the search stopped before the last match. */
  more: boolean;
  /** The inputs that did not load. */
  skipped: Skipped[];
}
