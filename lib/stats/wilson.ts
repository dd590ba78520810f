import type { Interval } from "../model/result.ts";

export const Z_95 = 1.959964;

/** A rate with its Wilson interval, which stays accurate for few trials and for rates near 0 or 1. */
export function wilson(successes: number, trials: number): Interval {
  if (trials === 0) return { value: 0, low: 0, high: 1 };
  const value = successes / trials;
  const weight = Z_95 ** 2 / trials;
  const centre = (value + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * value * (1 - value) + weight ** 2 / 4) / (1 + weight);
  return {
    value,
    low: successes === 0 ? 0 : centre - margin,
    high: successes === trials ? 1 : centre + margin,
  };
}
