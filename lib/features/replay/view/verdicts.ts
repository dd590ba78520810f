// What the views of experiments and of forks say alike about their fixes.

import type { Comparison, Verdict } from "../types.ts";
import { type Span, type Tone, toned } from "../../../render/blocks.ts";

export const VERDICT_TONES: Record<Verdict, Tone> = { improved: "good", worse: "bad", inconclusive: "warn" };

export function verdictText(verdict: Verdict): Span {
  return toned(VERDICT_TONES[verdict], verdict);
}

/** Of the fixes that improved, the one with the largest effect. */
export function bestFix<Fix extends Pick<Comparison, "verdict" | "effect">>(fixes: Fix[]): Fix | undefined {
  const improved = fixes.filter(({ verdict }) => verdict === "improved");
  return improved.sort((a, b) => b.effect.value - a.effect.value)[0];
}

/** The headline where there is no best fix. */
export function noneWorked(fixes: { verdict: Verdict }[]): [Tone, string] {
  return [fixes.every(({ verdict }) => verdict === "worse") ? "bad" : "warn", "No fix was shown to work."];
}
