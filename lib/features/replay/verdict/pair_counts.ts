import { append } from "../../../model/append.ts";
import { pairsIn, type Tally } from "../../../stats/betting.ts";
import { mean } from "../../../stats/mean.ts";

/** Whether a sample was good; undefined if it failed. */
export type Outcome = boolean | undefined;

/** A contest's pairs under one assumption about the samples that failed. */
export class PairCounts {
  readonly tally: Tally = { wins: 0, losses: 0, ties: 0 };
  readonly good = { control: 0, candidate: 0 };
  #differencesByRun = new Map<unknown, number[]>();

  /** A failed sample counts as `failedAs`. With none, its pair is left out. */
  constructor(readonly failedAs?: boolean) {}

  get pairs(): number {
    return pairsIn(this.tally);
  }

  add(run: unknown, control: Outcome = this.failedAs, candidate: Outcome = this.failedAs): void {
    if (control === undefined || candidate === undefined) return;
    const difference = Number(candidate) - Number(control);
    this.tally[difference > 0 ? "wins" : difference < 0 ? "losses" : "ties"]++;
    this.good.control += Number(control);
    this.good.candidate += Number(candidate);
    append(this.#differencesByRun, run, difference);
  }

  runMeans(): number[] {
    return [...this.#differencesByRun.values()].map(mean);
  }
}
