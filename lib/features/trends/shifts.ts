// Where the rate of a series of 0s and 1s changes. CUSUM proposes the places, and a likelihood ratio decides.

import { cusum } from "../diagnose/cusum.ts";

/** The log-likelihood ratio that one cut needs. Steady series reach it a few times in a thousand. */
const EVIDENCE = 9;

class Counts {
  readonly #before = [0];

  constructor(readonly series: readonly number[]) {
    for (const value of series) this.#before.push(this.#before.at(-1)! + value);
  }

  hits(from: number, to: number): number {
    return this.#before[to] - this.#before[from];
  }

  /** How much better `from..to` is explained if `first..last` has a rate of its own. */
  gain(from: number, to: number, first: number, last: number): number {
    const [all, inner] = [this.hits(from, to), this.hits(first, last)];
    return fit(inner, last - first) + fit(all - inner, to - from - (last - first)) - fit(all, to - from);
  }

  bestCut(from: number, to: number): { at: number; gain: number } {
    let best = { at: from, gain: 0 };
    for (let at = from + 1; at < to; at++) {
      // The best cut always lies where the value changes.
      const gain = this.series[at] === this.series[at - 1] ? 0 : this.gain(from, to, from, at);
      if (gain > best.gain) best = { at, gain };
    }
    return best;
  }
}

function fit(hits: number, trials: number): number {
  const term = (count: number) => count && count * Math.log(count / trials);
  return term(hits) + term(trials - hits);
}

/** The stretches in which CUSUM's sum climbs highest. They find a short incident, which no single cut does. */
function* excursions(counts: Counts, from: number, to: number): Generator<[first: number, last: number]> {
  const [part, target] = [counts.series.slice(from, to), counts.hits(from, to) / (to - from)];
  for (const [direction, room] of [["rise", 1 - target], ["fall", target]] as const) {
    const slack = Math.min(room / 2, Math.sqrt(target * (1 - target)) / 4);
    const { sums } = cusum(part, { target, slack, direction });
    const peak = sums.reduce((best, sum, at) => sum > sums[best] ? at : best, 0);
    yield [from + sums.lastIndexOf(0, peak) + 1, from + peak + 1];
  }
}

function cutsIn(counts: Counts, from: number, to: number): number[] {
  if (counts.hits(from, to) % (to - from) === 0) return [];
  const { at, gain } = counts.bestCut(from, to);
  // There are more stretches than places, so a stretch needs more evidence.
  const needed = EVIDENCE + Math.log(to - from) - 3;
  const cuts = gain > EVIDENCE
    ? [at]
    : excursions(counts, from, to).find(([first, last]) => counts.gain(from, to, first, last) > needed);
  const ends = [...new Set([from, ...cuts ?? [], to])];
  if (ends.length === 2) return [];
  return ends.slice(1).flatMap((end, place) => [...cutsIn(counts, ends[place], end), end]).slice(0, -1);
}

/** The first index after each shift. */
export function shiftsIn(series: readonly number[]): number[] {
  if (series.length < 2) return [];
  const counts = new Counts(series);
  const kept = [0];
  const cuts = [...cutsIn(counts, 0, series.length), series.length];
  // A cut that was made before its neighbours were known may be out of place, or no longer needed.
  for (const next of cuts.slice(1)) {
    const { at, gain } = counts.bestCut(kept.at(-1)!, next);
    if (gain > EVIDENCE - 2) kept.push(at);
  }
  return kept.slice(1);
}
