// A sequential test of paired outcomes by betting (Waudby-Smith and Ramdas, arXiv 2010.09686). Each pair gives a
// difference of 1, 0 or -1. If their mean is at most some bound, betting that it is higher is a fair game at
// best, so the wealth ever reaches 1/α with a chance of at most α, however often it is looked at.

import type { Interval } from "../model/result.ts";
import { bisect } from "./bisect.ts";

/** How many pairs came out each way. */
export interface Tally {
  wins: number;
  losses: number;
  ties: number;
}

/** The wealth is split over these stakes. High ones settle a large effect in few pairs; low ones find a small one. */
const BETS = [
  { stake: 0.2, share: 0.1 },
  { stake: 0.45, share: 0.2 },
  { stake: 0.7, share: 0.3 },
  { stake: 0.92, share: 0.4 },
];

export function pairsIn({ wins, losses, ties }: Tally): number {
  return wins + losses + ties;
}

export function meanDifference(tally: Tally): number {
  return (tally.wins - tally.losses) / (pairsIn(tally) || 1);
}

/** The evidence that some payoffs, none below -1, have a mean above 0: the wealth from betting so, starting at 1. */
export function evidenceOfGain(payoffs: [payoff: number, times: number][]): number {
  return BETS.reduce((wealth, { stake, share }) => {
    const growth = payoffs.reduce((total, [payoff, times]) => total + times * Math.log1p(stake * payoff), 0);
    return wealth + share * Math.exp(growth);
  }, 0);
}

/** The evidence that the mean difference is above `bound`. */
export function evidenceAbove({ wins, losses, ties }: Tally, bound = 0): number {
  const payoff = (difference: number) => (difference - bound) / (1 + bound);
  return evidenceOfGain([[payoff(1), wins], [payoff(0), ties], [payoff(-1), losses]]);
}

export function evidenceBelow({ wins, losses, ties }: Tally, bound = 0): number {
  return evidenceAbove({ wins: losses, losses: wins, ties }, -bound);
}

/** The mean differences that neither bet has ruled out with `evidence`. It holds whenever sampling stopped. */
export function differenceInterval(tally: Tally, evidence: number): Interval {
  const value = meanDifference(tally);
  // The edges are left out, where the bet's odds are infinite.
  const EDGE = 1 - 1e-9;
  const low = bisect(-EDGE, Math.max(value, -EDGE), (bound) => evidenceAbove(tally, bound) < evidence);
  const high = bisect(Math.min(value, EDGE), EDGE, (bound) => evidenceBelow(tally, bound) >= evidence);
  const rounded = (bound: number) => Math.round(bound * 1e6) / 1e6 + 0;
  return { value, low: Math.min(value, rounded(low)), high: Math.max(value, rounded(high)) };
}
