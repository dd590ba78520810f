import { resolve } from "node:path";
import { HindcastError } from "../../model/error.ts";
import type { ProgressOptions, Skipped } from "../../model/result.ts";
import { judgeOrDefault } from "../../motif/open_judge.ts";
import type { JudgeOptions } from "../../send/judge/open.ts";
import { configOf } from "../../store/config.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import { accountOf } from "../common/judge_questions.ts";
import { onProgress } from "../common/load_options.ts";
import { checkOptions, upperLimit } from "../common/options.ts";
import type { ChapterizeOptions } from "./chapterize.ts";
import { type DiagnoseOptions, ownStages, runStages } from "./diagnose.ts";
import { Examination, judgingOptions } from "./examination.ts";
import { baselineCredit, creditFor, type Evaluation, scorecardOf } from "./labels/accuracy.ts";
import type { LabelledRun } from "./labels/read.ts";

/** Options of `evaluateJudge`. */
export interface EvaluateOptions
  extends JudgeOptions, ChapterizeOptions, ProgressOptions, Pick<DiagnoseOptions, "force" | "stages"> {
  /** Scores only this many failed runs, the first ones. */
  limit?: number;
}

const evaluateOptions = judgingOptions.extend({
  onProgress,
  stages: ownStages,
  limit: upperLimit.optional(),
});

async function* labelledRuns(
  sources: (string | LabelledRun)[],
  { cwd = "." }: EvaluateOptions,
  skipped: Skipped[],
): AsyncGenerator<LabelledRun> {
  const { readLabelled } = await import("./labels/read.ts");
  for (const source of sources) {
    yield* typeof source === "string" ? readLabelled(resolve(cwd, source), skipped) : [source];
  }
}

/**
 * Scores a judge on runs whose root cause is known, beside the random and longest-step baselines. `labels` is
 * a file or folder of `{ task, messages, label: { step } }` lines or of TrajErrBench, LongRCA, AgentRx or
 * AgenTracer; or runs of your own, each with its cause; or a list of these.
 *
 * In a line, `id` and `set` are optional, and `label: null` marks a success. TrajErrBench is JSON files with
 * `messages` and `metadata.annotation.critical_error_step`. LongRCA and AgenTracer are rows with `history`
 * and `mistake_step`; convert Parquet to JSONL first. AgentRx is its file of labels, with its
 * `_dataset.jsonl` beside it. These four readers follow the fields that agent-alibi 0.1.4 reads, and are
 * tested on rows written to match.
 *
 * Rates have 95% Wilson intervals. One cap covers all runs, and a run that it cuts short is not scored. A
 * judge sees only a run's task and messages.
 *
 * @example
 * ```ts
 * import { evaluateJudge, loadTrajectory } from "@hindcast/toolkit";
 *
 * const run = await loadTrajectory([
 *   { role: "user", content: "What is the capital of Australia?" },
 *   { role: "assistant", content: "Sydney." },
 * ]);
 * const { exact, baselines } = await evaluateJudge([{ run, cause: 1 }]);
 * console.log(exact, baselines.random.exact);
 * ```
 */
export async function evaluateJudge(
  labels: string | readonly (string | LabelledRun)[],
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  options = checkOptions(options, evaluateOptions);
  const { onProgress = notebookProgress(), stages, signal, limit } = options;
  const { judge, refusal } = await judgeOrDefault(options);
  // Falling back to the offline judge would report its score as that of the config's judge.
  if (refusal) throw new HindcastError(refusal);
  const { disabledMotifs } = await configOf(options);
  const start = performance.now();
  const skipped: Skipped[] = [];
  const [problems, notes] = [new Set<string>(), new Set<string>()];
  let [successes, started, done, found, stopped] = [0, 0, 0, false, false];
  async function* failedRuns() {
    for await (const { cause, ...labelled } of labelledRuns([labels].flat(), options, skipped)) {
      found ||= cause !== null;
      if (stopped || signal?.aborted || started === limit) return;
      if (cause === null) successes++;
      else {
        started++;
        yield { ...labelled, cause };
      }
    }
  }
  async function score(
    { run, cause, set = "labelled" }: LabelledRun & { cause: number },
  ) {
    const examination = new Examination({ ...run, source: undefined }, judge, {
      ...options,
      onProgress: undefined,
    }, disabledMotifs);
    const diagnosis = await runStages(examination, { stages });
    for (const problem of diagnosis.problems) problems.add(`${run.id}: ${problem}`);
    onProgress({ unit: "runs", done: ++done });
    // All runs share one cap. A run that it cuts short is not scored, and ends the work.
    stopped ||= Boolean(examination.session?.stopped);
    if (examination.session?.waiting) { for (const note of examination.session.notes) notes.add(note); }
    if (examination.session?.stopped || examination.session?.waiting) return [];
    const picks = diagnosis.suspects.map(({ step }) => step);
    const result = { trajectory: run.id, set, cause, picks, judge: diagnosis.judge };
    return [{ result, own: creditFor(picks, cause), ...baselineCredit(run, cause) }];
  }
  const { default: pMap } = await import("p-map");
  const scored = (await pMap(failedRuns(), score, { concurrency: judge?.concurrency ?? 1 })).flat();
  if (!found) {
    const [first] = skipped;
    const why = first ? `${first.source}: ${first.reason}` : "a run whose label is null succeeded";
    throw new HindcastError(`Found no run with a labelled cause (${why}).`);
  }
  const bySet = Map.groupBy(scored, ({ result }) => result.set);
  const evaluation: Evaluation = {
    kind: "evaluation",
    judge: stages?.lookBack ? "custom" : judge?.name ?? "offline",
    ...scorecardOf(scored),
    sets: [...bySet].map(([name, own]) => ({ name, ...scorecardOf(own) })),
    results: scored.map(({ result }) => result),
    successes,
    notes: [...notes],
    ...accountOf(judge, [...problems]),
    duration: performance.now() - start,
    skipped,
  };
  return displayable(evaluation, options, () => import("./view/views.ts"));
}
