import pMap from "p-map";
import type { Skipped } from "../../../model/result.ts";
import type { Judge } from "../../../send/judge/judge.ts";
import { diagnose, type Stages } from "../run_stages.ts";
import { accountOf, type JudgeAccount } from "../diagnosis.ts";
import { Examination, type ExaminationOptions } from "../examination.ts";
import { type Accuracy, accuracyOf, baselineCredit, type Credit, creditFor } from "./accuracy.ts";
import type { LabelledRun } from "./read.ts";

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
  /** The milliseconds that it took. */
  duration: number;
  /** Files and rows that could not be read. */
  skipped: Skipped[];
}

interface Scored {
  result: ScoredRun;
  own: Credit;
  random: Credit;
  longest: Credit;
}

function scorecardOf(scored: readonly Scored[]): Scorecard {
  const of = (method: "own" | "random" | "longest") => accuracyOf(scored.map((each) => each[method]));
  return { runs: scored.length, ...of("own"), baselines: { random: of("random"), longest: of("longest") } };
}

/** One judge, and so one cap, serves all runs. A run that the cap cuts short is not scored, and ends the work. */
export async function evaluate(
  runs: AsyncIterable<LabelledRun>,
  judge: Judge | undefined,
  { onProgress, ...options }: ExaminationOptions & {
    stages?: Partial<Stages>;
    limit?: number;
    signal?: AbortSignal;
  },
): Promise<Omit<Evaluation, "skipped">> {
  const start = performance.now();
  const problems = new Set<string>();
  let [successes, started, done, stopped] = [0, 0, 0, false];
  async function* failedRuns() {
    for await (const { cause, ...labelled } of runs) {
      if (stopped || options.signal?.aborted || started === options.limit) return;
      if (cause === null) successes++;
      else {
        started++;
        yield { ...labelled, cause };
      }
    }
  }
  const score = async (
    { run, cause, set = "labelled" }: LabelledRun & { cause: number },
  ): Promise<Scored[]> => {
    const examination = new Examination(run, judge, options);
    const diagnosis = await diagnose(examination, { stages: options.stages });
    for (const problem of diagnosis.problems) problems.add(`${run.id}: ${problem}`);
    onProgress?.({ unit: "runs", done: ++done });
    if (examination.inquiry?.stopped) {
      stopped = true;
      return [];
    }
    const picks = diagnosis.suspects.map(({ step }) => step);
    const result = { trajectory: run.id, set, cause, picks, judge: diagnosis.judge };
    return [{ result, own: creditFor(picks, cause), ...baselineCredit(run, cause) }];
  };
  const scored = (await pMap(failedRuns(), score, { concurrency: judge?.concurrency ?? 1 })).flat();
  return {
    kind: "evaluation",
    judge: options.stages?.lookBack ? "custom" : judge?.name ?? "offline",
    ...scorecardOf(scored),
    sets: [...Map.groupBy(scored, ({ result }) => result.set)].map(([name, own]) => ({
      name,
      ...scorecardOf(own),
    })),
    results: scored.map(({ result }) => result),
    successes,
    ...accountOf(judge, [...problems]),
    duration: performance.now() - start,
  };
}
