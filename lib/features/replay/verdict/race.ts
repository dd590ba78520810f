// With many arms, a round samples only the most promising. The choice rests on earlier rounds alone, so each
// arm's bet stays fair, and the threshold still counts every arm.

import type { Outcome } from "./pair_counts.ts";

/** Up to this many arms are all sampled in every round, and each gets a verdict. */
export const MOST_SAMPLED_ALIKE = 5;
export const ARMS_PER_ROUND = 2;
/** How far an arm's share of good samples is raised for having few. */
const OPTIMISM = 0.6;

export class Race<Arm> {
  #records = new Map<Arm, { launched: number; counted: number; good: number }>();

  /** The arms for the next round: those whose share of good samples could be the highest. */
  pick(open: Arm[]): Arm[] {
    const picked = open.toSorted((a, b) => this.#promise(b) - this.#promise(a)).slice(0, ARMS_PER_ROUND);
    for (const arm of picked) this.#recordOf(arm).launched++;
    return picked;
  }

  add(arm: Arm, outcome: Outcome): void {
    const record = this.#recordOf(arm);
    record.counted++;
    record.launched = Math.max(record.launched, record.counted);
    if (outcome) record.good++;
  }

  #recordOf(arm: Arm) {
    return this.#records.getOrInsert(arm, { launched: 0, counted: 0, good: 0 });
  }

  #promise(arm: Arm): number {
    const { launched, counted, good } = this.#recordOf(arm);
    return (good + 1) / (counted + 2) + OPTIMISM / Math.sqrt(launched + 0.25);
  }
}
