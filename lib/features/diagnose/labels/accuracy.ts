import type { Interval } from "../../../model/result.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { sum } from "../../../stats/mean.ts";
import { wilson } from "../../../stats/wilson.ts";
import { movesOf } from "../offline/moves.ts";
import { sizeOf } from "../offline/traits.ts";

const NEAR = 3;

/** How often a way of picking steps finds the labelled one. */
export interface Accuracy {
  /** Its first pick is the labelled step. */
  exact: Interval;
  /** The labelled step is among its first three. */
  topThree: Interval;
  /** Its first pick is at most three steps from the labelled one. */
  withinThree: Interval;
}

/** One run's part in each measure: 0 or 1, or a chance for the random baseline. */
export type Credit = Record<keyof Accuracy, number>;

export function creditFor(picks: readonly number[], cause: number): Credit {
  return {
    exact: Number(picks[0] === cause),
    topThree: Number(picks.slice(0, 3).includes(cause)),
    withinThree: Number(Math.abs(picks[0] - cause) <= NEAR),
  };
}

/** What picking the agent's steps at random earns on average, and what picking the longest earns. */
export function baselineCredit(run: Trajectory, cause: number): { random: Credit; longest: Credit } {
  const steps = movesOf(run, []).sort((a, b) => sizeOf(b) - sizeOf(a)).map(({ step }) => step.index);
  const exact = steps.includes(cause) ? 1 / steps.length : 0;
  const withinThree = steps.filter((step) => Math.abs(step - cause) <= NEAR).length /
    Math.max(1, steps.length);
  return {
    random: { exact, topThree: Math.min(1, 3 * exact), withinThree },
    longest: creditFor(steps, cause),
  };
}

export function accuracyOf(credits: readonly Credit[]): Accuracy {
  const rate = (measure: keyof Credit) =>
    wilson(sum(credits.map((credit) => credit[measure])), credits.length);
  return { exact: rate("exact"), topThree: rate("topThree"), withinThree: rate("withinThree") };
}
