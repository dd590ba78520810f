import type { Interval, Skipped } from "../../../model/result.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { sum } from "../../../stats/mean.ts";
import { wilson } from "../../../stats/wilson.ts";
import type { JudgeAccount } from "../../common/judge_questions.ts";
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

/** A judge's accuracy on some runs, beside two ways of picking that read nothing. */
export interface Scorecard extends Accuracy {
  /** How many runs were scored. */
  runs: number;
  /** What a random step of the agent, and its longest step, would score. */
  baselines: { random: Accuracy; longest: Accuracy };
}

/** The judge's picks for one labelled run. */
export interface ScoredRun {
  /** The run's id. */
  trajectory: string;
  /** Its benchmark or subset. */
  set: string;
  /** The labelled step. */
  cause: number;
  /** The three suspects, in order. */
  picks: number[];
  /** Whose they are: `offline` where the named judge was not used, or gave no sound answer. */
  judge: string;
}

/** How well a judge finds labelled root causes. */
export interface Evaluation extends Scorecard, JudgeAccount {
  /** Always `evaluation`. */
  kind: "evaluation";
  /** The judge that was named. */
  judge: string;
  /** The same figures for each set. */
  sets: (Scorecard & { name: string })[];
  /** Every run that was scored. */
  results: ScoredRun[];
  /** How many runs were left out for having succeeded, and so having no cause. */
  successes: number;
  /** What to do next, if requests wait in a batch. Their runs are not scored. */
  notes: string[];
  /** The milliseconds that it took. */
  duration: number;
  /** Files and rows that could not be read. */
  skipped: Skipped[];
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
  const near = steps.filter((step) => Math.abs(step - cause) <= NEAR).length;
  const random = { exact, topThree: Math.min(1, 3 * exact), withinThree: near / Math.max(1, steps.length) };
  return { random, longest: creditFor(steps, cause) };
}

export function accuracyOf(credits: readonly Credit[]): Accuracy {
  const rate = (measure: keyof Credit) =>
    wilson(sum(credits.map((credit) => credit[measure])), credits.length);
  return { exact: rate("exact"), topThree: rate("topThree"), withinThree: rate("withinThree") };
}

/** What the judge and the two baselines earned on one run. */
export type Credits = Record<"own" | "random" | "longest", Credit>;

export function scorecardOf(runs: readonly Credits[]): Scorecard {
  const of = (method: keyof Credits) => accuracyOf(runs.map((run) => run[method]));
  return { runs: runs.length, ...of("own"), baselines: { random: of("random"), longest: of("longest") } };
}
