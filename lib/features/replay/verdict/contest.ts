// One candidate against the control, in pairs. It knows only whether each outcome was good, so it serves
// replayed replies and whole tasks alike.
//
// Which samples fail may depend on what they would have been. So a verdict must hold both with every failed
// sample taken as bad and with every one taken as good. That is the worst case for the failures that one arm
// has beyond the other's, while those that they share cancel.

import { withoutUndefined } from "../../../model/json.ts";
import type { Interval } from "../../../model/result.ts";
import { count } from "../../../model/text.ts";
import {
  differenceInterval,
  evidenceAbove,
  evidenceBelow,
  evidenceOfGain,
  meanDifference,
  type Tally,
} from "../../../stats/betting.ts";
import { bisect } from "../../../stats/bisect.ts";
import { signFlipTest } from "../../../stats/sign_flip.ts";
import type { Comparison } from "../types.ts";
import { type ExtraDraw, ExtraPairs } from "./extra_pairs.ts";
import { type Outcome, PairCounts } from "./pair_counts.ts";

const ALPHA = 0.05;
/** Sampling stops once a gain of this size is unlikely, and so is a loss of that one. */
const [WORTHWHILE_GAIN, LARGE_LOSS] = [0.2, 0.3];
/** Where a mistake is rare, removing half of it is worthwhile too, down to a gain of this size. */
const LEAST_GAIN = 0.01;
/** Giving up wrongly costs power and never a false verdict, so it takes less evidence. */
const EVIDENCE_TO_GIVE_UP = 10;
/** What `moreCalls` plans for when the effect seen so far is smaller. */
const SMALL_EFFECT = 0.1;
/** This many wins in extra pairs size a gain well enough. */
const ENOUGH_EXTRA_WINS = 8;
const MOST_PAIRS_FORESEEN = 100_000;

/** `clouded`: one arm fails so much more than the other that no verdict is in reach. */
export type Standing = "open" | "improved" | "worse" | "alike" | "clouded";

const rulesOutGain = (tally: Tally) => evidenceBelow(tally, WORTHWHILE_GAIN) >= EVIDENCE_TO_GIVE_UP;
const rulesOutLoss = (tally: Tally) => evidenceAbove(tally, -LARGE_LOSS) >= EVIDENCE_TO_GIVE_UP;

/**
 * When a contest ends as `alike`: once a gain of 20 points is unlikely, once removing half of the control's bad
 * outcomes is unlikely too, or never.
 */
export type Futility = "points" | "relative" | "never";

/** Bets that the candidate has more than half as many bad outcomes as the control. */
function rulesOutHalving({ tally, pairs, good }: PairCounts): boolean {
  // Each pair pays 2 if the candidate is bad, less 1 if the control is.
  const bothBad = pairs - good.candidate - tally.losses;
  const evidence = evidenceOfGain([[2, tally.losses], [1, bothBad], [-1, tally.wins]]);
  return Math.max(evidence, evidenceBelow(tally, LEAST_GAIN)) >= EVIDENCE_TO_GIVE_UP;
}

export class Contest {
  /** Once it has left `open`, it stays, and later pairs are not counted. */
  standing: Standing = "open";
  #threshold: number;
  #evidence: number[] = [];
  #complete = new PairCounts();
  #extremes = [new PairCounts(false), new PairCounts(true)];
  #tallies = this.#extremes.map(({ tally }) => tally);
  #even = [new PairCounts(false), new PairCounts(true)];
  #extras = new ExtraPairs();
  /** Here a sample is good if it did not fail. */
  #arrivals = new PairCounts();

  /** The error rate is shared among all the `candidates` that are tried together. */
  constructor(candidates = 1, readonly futility: Futility = "points") {
    this.#threshold = candidates / ALPHA;
  }

  /** The contest that a comparison came from, before its first pair. It goes on until it has a verdict. */
  static again({ threshold }: Pick<Comparison, "threshold">): Contest {
    return new Contest(threshold * ALPHA, "never");
  }

  /** Whether another pair from where the mistake comes back could help. */
  get takesExtras(): boolean {
    const isShown = this.#tallies.every((tally) => evidenceAbove(tally) >= this.#threshold);
    return this.#isUnbeaten() && !(isShown && this.#extras.wins >= ENOUGH_EXTRA_WINS);
  }

  /** Those in which neither sample failed. */
  get pairs(): number {
    return this.#complete.pairs;
  }

  /** Pairs must come in the order that they were launched: outcomes of one kind may finish sooner. */
  add(run: unknown, control: Outcome, candidate: Outcome, extra?: ExtraDraw): void {
    if (this.standing !== "open") return;
    for (const counts of [this.#complete, ...this.#extremes]) counts.add(run, control, candidate);
    if (extra) this.#extras.add(extra, control === false && candidate === true);
    else for (const counts of this.#even) counts.add(run, control, candidate);
    this.#arrivals.add(run, control !== undefined, candidate !== undefined);
    if (!this.pairs) return;
    this.#evidence[this.pairs - 1] = Number(this.#evidenceFor().toPrecision(3));
    this.standing = this.#standingNow();
  }

  rulesOutLargeLoss(): boolean {
    return this.#tallies.every(rulesOutLoss);
  }

  /** The candidate's mean gain, on the assumption about failed samples that suits it least. */
  leastGain(): number {
    return Math.min(...this.#tallies.map(meanDifference));
  }

  /** Whether this many more pairs could bring a verdict. If not, launching another wastes nothing. */
  couldEndWithin(pairs: number): boolean {
    return this.#evidenceFor(pairs) >= this.#threshold ||
      this.#tallies.every((tally) =>
        evidenceBelow({ ...tally, losses: tally.losses + pairs }) >= this.#threshold
      );
  }

  comparison(): Comparison {
    const { standing, pairs } = this;
    const verdict = standing === "improved" || standing === "worse" ? standing : "inconclusive";
    const alternative = verdict === "improved" ? "greater" : "less";
    const generalises = verdict !== "inconclusive" &&
      this.#extremes.every((counts) => signFlipTest(counts.runMeans(), { alternative }) <= ALPHA);
    return withoutUndefined({
      verdict,
      scope: generalises ? "new runs" : "these steps",
      pairs,
      runs: this.#complete.runMeans().length,
      effect: this.#effect(),
      evidence: [...this.#evidence],
      threshold: this.#threshold,
      moreCalls: verdict === "inconclusive" ? Number((2 * this.#pairsToSettle()).toPrecision(2)) : undefined,
      reason: pairs ? this.#reason() : "No pair was completed.",
    });
  }

  #isUnbeaten(): boolean {
    return this.#even.every(({ tally }) => tally.losses === 0);
  }

  /**
   * Extra pairs would hide what a candidate spoils elsewhere. So the even pairs must agree: by their own wins, or
   * by having no loss for so long that losses must be rarer than the wins.
   */
  #evidenceFor(moreWins = 0): number {
    const least = (tallies: Tally[]) =>
      Math.min(...tallies.map((tally) => evidenceAbove({ ...tally, wins: tally.wins + moreWins })));
    if (this.#extras.isEmpty) return least(this.#tallies);
    const byNoLoss = this.#isUnbeaten() ? this.#extras.evidenceAfter(this.#even[0].pairs + moreWins) : 0;
    return Math.min(least(this.#tallies), Math.max(least(this.#even.map(({ tally }) => tally)), byNoLoss));
  }

  #talliesToWin(): Tally[] {
    const needsEven = !this.#extras.isEmpty && (this.standing !== "improved" || !this.#isUnbeaten());
    return [...this.#tallies, ...needsEven ? this.#even.map(({ tally }) => tally) : []];
  }

  /** Shared failures draw the extremes towards zero, so the complete pairs may set a bound that is no verdict. */
  #effect(): Interval {
    const [complete, ...extremes] = [this.#complete.tally, ...this.#talliesToWin()]
      .map((tally) => differenceInterval(tally, this.#threshold));
    const low = Math.min(...extremes.map(({ low }) => low));
    const high = Math.max(...extremes.map(({ high }) => high));
    return {
      value: complete.value,
      low: Math.min(low, low > 0 ? complete.value : complete.low),
      high: Math.max(high, high < 0 ? complete.value : complete.high),
    };
  }

  #reason(): string {
    const { tally } = this.#complete;
    const record = `It won ${tally.wins} and lost ${tally.losses} of ${count(this.pairs, "pair")}`;
    if (this.standing === "improved" || this.standing === "worse") return `${record}.`;
    if (this.standing === "alike") {
      const gain = `a gain of ${WORTHWHILE_GAIN * 100} points or more is unlikely`;
      return `${record}: ${gain}${this.futility === "relative" ? ", and so is halving the mistake" : ""}.`;
    }
    const hasFailures = this.#arrivals.pairs > this.pairs;
    if (!hasFailures || (!this.#failsUnevenly() && ["open", "alike"].includes(this.#standingAt(tally)))) {
      return `${record}, which is not enough to tell.`;
    }
    const { pairs: tries, good } = this.#arrivals;
    return `${record}. But ${tries - good.candidate} of its ${tries} samples failed, against ` +
      `${tries - good.control} of the control's, and the verdict turns on what those would have been.`;
  }

  #failsUnevenly(): boolean {
    const { tally } = this.#arrivals;
    return Math.max(evidenceAbove(tally), evidenceBelow(tally)) >= EVIDENCE_TO_GIVE_UP;
  }

  #standingAt(tally: Tally): Standing {
    if (evidenceAbove(tally) >= this.#threshold) return "improved";
    if (evidenceBelow(tally) >= this.#threshold) return "worse";
    return rulesOutGain(tally) && rulesOutLoss(tally) ? "alike" : "open";
  }

  #standingNow(): Standing {
    const [ifBad, ifGood] = this.#tallies.map((tally) => this.#standingAt(tally));
    if (this.#evidenceFor() >= this.#threshold) return "improved";
    if (ifBad === "worse" && ifGood === "worse") return "worse";
    if (this.futility === "never") return "open";
    if (!this.#failsUnevenly()) return this.#isAlike() ? "alike" : "open";
    return this.#tallies.some(rulesOutGain) && this.#tallies.some(rulesOutLoss) ? "clouded" : "open";
  }

  #isAlike(): boolean {
    return this.#standingAt(this.#complete.tally) === "alike" &&
      (this.futility === "points" || rulesOutHalving(this.#complete));
  }

  /** How many more pairs end the contest, if they come out like those so far. */
  #pairsToSettle(): number {
    const evidence = meanDifference(this.#complete.tally) < 0 ? evidenceBelow : evidenceAbove;
    const { tally, pairs, good } = this.#extremes.reduce((weakest, counts) =>
      evidence(counts.tally) < evidence(weakest.tally) ? counts : weakest
    );
    const standing = this.#standingAt(tally);
    const [control, candidate] = [good.control, good.candidate].map((good) => (good + 0.5) / (pairs + 1));
    const direction = meanDifference(tally) < 0 ? -1 : 1;
    const smallEffect = Math.min(SMALL_EFFECT, this.futility === "points" ? 1 : (1 - control) / 2);
    const size = Math.max(Math.abs(candidate - control), standing === "alike" ? smallEffect : 0);
    const untied = Math.max(size, candidate * (1 - control) + control * (1 - candidate));
    const endsAfter = (more: number) => {
      const then = this.#standingAt({
        wins: tally.wins + more * (untied + direction * size) / 2,
        losses: tally.losses + more * (untied - direction * size) / 2,
        ties: tally.ties + more * (1 - untied),
      });
      return then !== "open" && then !== standing && (then !== "alike" || 1 - control > 2 * WORTHWHILE_GAIN ||
        this.futility === "points");
    };
    return Math.max(1, Math.ceil(bisect(0, MOST_PAIRS_FORESEEN, endsAfter)));
  }
}
