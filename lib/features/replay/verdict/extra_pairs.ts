// Pairs that were drawn where the mistake comes back. They show how much a candidate gains, but nothing of what it
// spoils elsewhere.

import { sum } from "../../../stats/mean.ts";

/** A unit that was picked for an extra pair, and the chance that an even draw picks it. */
export interface ExtraDraw {
  unit: unknown;
  share: number;
}

export class ExtraPairs {
  wins = 0;
  #units = new Map<unknown, { share: number; pairs: number; wins: number }>();

  get isEmpty(): boolean {
    return this.#units.size === 0;
  }

  add({ unit, share }: ExtraDraw, isWin: boolean): void {
    const counts = this.#units.getOrInsert(unit, { share, pairs: 0, wins: 0 });
    counts.pairs++;
    counts.wins += Number(isWin);
    this.wins += Number(isWin);
  }

  /** The evidence against losses as common as these wins, from this many even pairs without one. */
  evidenceAfter(cleanPairs: number): number {
    // One pair more than there were, since few pairs would overstate a unit's wins.
    const gain = sum([...this.#units.values()].map(({ share, pairs, wins }) => share * wins / (pairs + 1)));
    return (1 - gain) ** -cleanPairs;
  }
}
