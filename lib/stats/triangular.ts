// Whitehead's triangular test that rates have fallen, looked at after each round of trials. The evidence wanders
// between two lines that meet at the last round, so it always ends, and mostly long before that.

import type { Rate } from "./fisher.ts";
import { sum } from "./mean.ts";
import { normalQuantile } from "./normal.ts";

/** The trials of one task, on both sides. */
export interface RatePair {
  before: Rate;
  after: Rate;
}

/** How far a normal walk tends to overshoot a line that is checked only now and then, in standard deviations. */
const OVERSHOOT = 0.583;
/** Whitehead's lower line has a slope of 3. This one gives up later, which keeps the power of a fixed sample. */
const GIVING_UP_SLOPE = 5;
const NORMAL_FROM_VARIANCE = 25;

/** The chance of each number of new hits, from the least that is possible, if the sides were dealt at random. */
function dealt({ before, after }: RatePair): { least: number; chances: number[] } {
  const hits = before.hits + after.hits;
  const least = Math.max(0, hits - before.trials);
  const logs = [0];
  for (let count = least + 1; count <= Math.min(hits, after.trials); count++) {
    const ratio = (after.trials - count + 1) * (hits - count + 1) / (count * (before.trials - hits + count));
    logs.push(logs.at(-1)! + Math.log(ratio));
  }
  const peak = logs.reduce((a, b) => Math.max(a, b));
  const weights = logs.map((log) => Math.exp(log - peak));
  const total = sum(weights);
  return { least, chances: weights.map((weight) => weight / total) };
}

/** The evidence of a fall as a normal score. With few failures it comes from the exact mid-p value. */
function scoreOfFall(pairs: RatePair[]): number {
  let [shortfall, variance] = [0, 0];
  for (const { before, after } of pairs) {
    const trials = before.trials + after.trials;
    const rate = (before.hits + after.hits) / trials;
    shortfall += rate * after.trials - after.hits;
    variance += rate * (1 - rate) * before.trials * after.trials / (trials - 1);
  }
  if (variance >= NORMAL_FROM_VARIANCE) return shortfall / Math.sqrt(variance);
  let [totals, observed] = [[1], 0];
  for (const pair of pairs) {
    const { least, chances } = dealt(pair);
    const next = new Array<number>(totals.length + chances.length - 1).fill(0);
    totals.forEach((earlier, at) => chances.forEach((chance, more) => next[at + more] += earlier * chance));
    totals = next;
    observed += pair.after.hits - least;
  }
  return -normalQuantile(sum(totals.slice(0, observed)) + totals[observed] / 2);
}

/** How much a difference in rates is pinned down by so many trials. */
export function informationIn(before: number, after: number): number {
  return before * after / (before + after || 1);
}

/**
 * The verdict at one look, if there is one. `share` is the part of the most information that is in by now, and
 * `earlier` that of the look before. A false "fell" at any look has a chance of about `level`.
 */
export function triangularVerdict(
  pairs: RatePair[],
  { share, earlier, level }: { share: number; earlier: number; level: number },
): "fell" | "held" | undefined {
  const walk = scoreOfFall(pairs.filter(({ before, after }) => before.trials && after.trials)) *
    Math.sqrt(share);
  const intercept = Math.sqrt(Math.log(1 / (2 * level)) / 2);
  const margin = OVERSHOOT * Math.sqrt(share - earlier);
  if (walk >= intercept * (1 + share) - margin) return "fell";
  return walk <= intercept * (2 - GIVING_UP_SLOPE * (1 - share)) + margin ? "held" : undefined;
}
