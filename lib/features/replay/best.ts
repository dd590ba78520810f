import { withoutUndefined } from "../../model/json.ts";
import type { Comparison, Experiment } from "./types.ts";

/** Of the fixes that improved, the one with the largest effect. */
export function bestFix<Fix extends Pick<Comparison, "effect"> & Partial<Pick<Comparison, "verdict">>>(
  fixes: Fix[],
): Fix | undefined {
  const improved = fixes.filter(({ verdict }) => verdict === "improved");
  return improved.sort((a, b) => b.effect.value - a.effect.value)[0];
}

export function withBest<Result extends Experiment>(experiment: Result): Result {
  return withoutUndefined({ ...experiment, best: bestFix(experiment.fixes) });
}
