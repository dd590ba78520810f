// What the views of experiments and of forks say alike about their fixes.

import type { Verdict } from "../types.ts";
import { type Span, type Tone, toned } from "../../../render/spans.ts";

export const VERDICT_TONES: Record<Verdict, Tone> = { improved: "good", worse: "bad", inconclusive: "warn" };

export function verdictText(verdict: Verdict = "inconclusive"): Span {
  return toned(VERDICT_TONES[verdict], verdict);
}

/** The headline where there is no best fix. */
export function noneWorked(fixes: { verdict?: Verdict }[]): [Tone, string] {
  return [fixes.every(({ verdict }) => verdict === "worse") ? "bad" : "warn", "No fix was shown to work."];
}
