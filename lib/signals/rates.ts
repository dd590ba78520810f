// A motif has no price list, but a thread's own bills show what its tokens cost.

import type { Step, Usage } from "../model/trajectory.ts";

/** US dollars for one token. */
export interface Rates {
  uncached: number;
  cached: number;
}

/** What providers charge to write to a cache, as a multiple of an uncached token. */
export const WRITE_PREMIUM = 1.25;
/** The usual prices of uncached, cached and generated tokens, relative to the first. */
const USUAL = [1, 0.1, 5];
/** How much the usual prices weigh, in squared tokens: they decide only what the bills leave open. */
const USUAL_WEIGHT = 1;

function countsOf({ input, output, cacheRead = 0, cacheWrite = 0 }: Usage): number[] {
  return [input - cacheRead + (WRITE_PREMIUM - 1) * cacheWrite, cacheRead, output];
}

function dot(a: number[], b: number[]): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}

/** What a reply costs at the usual prices, in uncached tokens. */
export function usualCost(usage: Usage): number {
  return dot(countsOf(usage), USUAL);
}

export const usualRates: Rates = { uncached: USUAL[0], cached: USUAL[1] };

function determinant([[a, b, c], [d, e, f], [g, h, i]]: number[][]): number {
  return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g);
}

/** The rates that best explain the costs of one model's replies, by least squares. Absent if none has a cost. */
export function ratesOf(replies: readonly Step[]): Rates | undefined {
  const bills = replies.flatMap(({ usage, cost }) =>
    usage && cost ? [{ counts: countsOf(usage), cost }] : []
  );
  if (bills.length === 0) return undefined;
  const costs = bills.map(({ cost }) => cost);
  const columns = USUAL.map((_, kind) => bills.map(({ counts }) => counts[kind]));
  const usual = bills.map(({ counts }) => dot(counts, USUAL));
  const scale = dot(usual, costs) / dot(usual, usual);
  const matrix = columns.map((a, row) => columns.map((b, at) => dot(a, b) + (row === at ? USUAL_WEIGHT : 0)));
  const target = columns.map((column, kind) => dot(column, costs) + USUAL_WEIGHT * scale * USUAL[kind]);
  const [uncached, cached] = [0, 1].map((kind) =>
    determinant(matrix.with(kind, target)) / determinant(matrix)
  );
  // Bills that no fixed rates explain, such as a flat fee, give nonsense.
  return uncached > cached && cached > -uncached / 100
    ? { uncached, cached: Math.max(0, cached) }
    : { uncached: scale, cached: scale * USUAL[1] };
}
