// How good a motif or a cause is, by what a person has said of a random sample of its runs and of the others.

import type { Interval } from "../../model/result.ts";
import { wilson } from "../../stats/wilson.ts";

/** A run to judge. One that is flagged has the step in question. */
export interface ReviewItem {
  key: string;
  step?: number;
  /** The evidence for the flag. */
  note?: string;
}

/** Both lists are in random order. */
export interface ReviewQueues {
  flagged: ReviewItem[];
  others: ReviewItem[];
}

export interface StepVerdict {
  key: string;
  step: number;
  hit: boolean;
}

export interface Review {
  /** Whether a run has the mistake, for each of a queue's runs that has been judged, by its place there. */
  verdicts: Record<keyof ReviewQueues, Map<number, boolean>>;
  /** The share of the judged flags that are right. */
  precision?: Interval;
  /** The share of the runs marked as having the mistake that were flagged. */
  recall?: Interval;
  /** The same for all runs, with each sample weighted by the size of its queue. */
  overallRecall?: Interval;
}

function shareOf(verdicts: boolean[]): Interval | undefined {
  return verdicts.length ? wilson(verdicts.filter(Boolean).length, verdicts.length) : undefined;
}

/** Each end takes the worse ends of both intervals, so it covers more than 95%. */
function overallRecallOf({ flagged, others }: ReviewQueues, precision: Interval, missed: Interval) {
  const recallAt = (right: number, wrong: number) =>
    flagged.length * right / (flagged.length * right + others.length * wrong);
  const value = recallAt(precision.value, missed.value);
  return Number.isNaN(value) ? undefined : {
    value,
    low: recallAt(precision.low, missed.high),
    high: recallAt(precision.high, missed.low),
  };
}

export function reviewOf(queues: ReviewQueues, given: StepVerdict[]): Review {
  const byRun = Map.groupBy(given, ({ key }) => key);
  const judged = (items: ReviewItem[]) => {
    const verdicts = new Map<number, boolean>();
    for (const [place, { key, step }] of items.entries()) {
      const own = byRun.get(key)?.filter((verdict) => step === undefined || verdict.step === step);
      if (own?.length) verdicts.set(place, own.some(({ hit }) => hit));
    }
    return verdicts;
  };
  const verdicts = { flagged: judged(queues.flagged), others: judged(queues.others) };
  const [flagged, others] = [[...verdicts.flagged.values()], [...verdicts.others.values()]];
  const precision = shareOf(flagged);
  // Past a gap they are no random sample: a run that was skipped is a hard one, and a stray mark is a find.
  const missed = shareOf([...verdicts.others].filter(([place], at) => place === at).map(([, hit]) => hit));
  return {
    verdicts,
    precision,
    recall: shareOf([...flagged.filter(Boolean), ...others.filter(Boolean).map(() => false)]),
    overallRecall: precision && missed && overallRecallOf(queues, precision, missed),
  };
}
