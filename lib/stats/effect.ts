import type { Interval } from "../model/result.ts";
import { mean, sum } from "./mean.ts";
import type { Stratum } from "./permutation.ts";
import { studentQuantile } from "./student.ts";

/** An estimate with its standard error. */
export interface Estimate {
  value: number;
  error: number;
  degrees: number;
}

/**
 * After less before, by least squares with a level for each stratum. Pairs make it the paired t interval, and
 * one stratum the pooled one. `pairs` is how many pairs would carry as much information.
 */
export function effectOf(strata: readonly Stratum[]): Estimate & { pairs: number } {
  let [weights, weighted, squares, degrees] = [0, 0, 0, -1];
  for (const { before, after } of strata) {
    const [old, now] = [mean(before), mean(after)];
    const weight = before.length * after.length / (before.length + after.length);
    weights += weight;
    weighted += weight * (now - old);
    squares += weight * (now - old) ** 2;
    for (const value of before) squares += (value - old) ** 2;
    for (const value of after) squares += (value - now) ** 2;
    degrees += before.length + after.length - 1;
  }
  const value = weighted / weights;
  const residual = Math.max(0, squares - value * weighted);
  return { value, error: Math.sqrt(residual / Math.max(1, degrees) / weights), degrees, pairs: 2 * weights };
}

/** `effectOf` for 0s and 1s. As in Bonett and Price's interval, a pair that differs each way keeps it from looking certain. */
export function rateEffectOf(strata: readonly Stratum[]): Estimate & { pairs: number } {
  const effect = effectOf(strata);
  return { ...effect, error: Math.hypot(effect.error, Math.SQRT2 / (effect.pairs + 2)) };
}

export function meanEstimate(values: readonly number[]): Estimate {
  const [value, degrees] = [mean(values), values.length - 1];
  const squares = sum(values.map((each) => (each - value) ** 2));
  return { value, error: Math.sqrt(squares / Math.max(1, degrees) / values.length), degrees };
}

/** The 95% interval of an estimate. */
export function intervalOf({ value, error, degrees }: Estimate): Interval {
  const margin = error && error * studentQuantile(0.975, Math.max(1, degrees));
  return { value, low: value - margin, high: value + margin };
}
