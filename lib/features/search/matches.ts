import { argumentsText } from "../../model/arguments.ts";
import type { Skipped } from "../../model/result.ts";
import type { Step, StepRef } from "../../model/trajectory.ts";
import type { Redactor } from "../../redact/redact.ts";

/** A step that holds the text that was searched for. */
export interface SearchMatch extends StepRef {
  /** The run's file or URL. */
  source?: string;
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

const [BEFORE, AFTER] = [50, 130];

function textsOf({ text, reasoning = "", error = "", name = "", toolCalls, decision }: Step): string[] {
  const calls = toolCalls.map((call) => `${call.name} ${argumentsText(call)}`);
  return [text, reasoning, error, name, decision?.chosen ?? "", ...calls];
}

/** The match is looked for again once secrets are gone, so that a search can neither cut one nor guess at it. */
export function snippetOf(step: Step, pattern: RegExp, redact: Redactor): SearchMatch["snippet"] | undefined {
  for (const text of textsOf(step).filter((text) => pattern.test(text)).map(redact)) {
    const match = pattern.exec(text);
    if (!match) continue;
    const [start, end] = [match.index, match.index + match[0].length];
    const before = `${start > BEFORE ? "…" : ""}${text.slice(Math.max(0, start - BEFORE), start)}`;
    const after = `${text.slice(end, end + AFTER)}${text.length > end + AFTER ? "…" : ""}`;
    return [before, match[0], after];
  }
}
