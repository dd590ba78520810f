import { resolve } from "node:path";
import type { ChapterizeOptions } from "./chapterize.ts";
import type { Accuracy } from "./labels/accuracy.ts";
import type { Evaluation, Scorecard, ScoredRun } from "./labels/evaluate.ts";
import type { LabelledRun } from "./labels/read.ts";
import { HindcastError } from "../../model/error.ts";
import { aBoolean, aFunction, aNumber, checkedOptions } from "../../model/option_check.ts";
import type { ProgressOptions, Skipped } from "../../model/result.ts";
import type { JudgeOptions } from "../../send/judge/open.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import { judgeOrDefault } from "../../motif/open_judge.ts";
import { CHAPTERS, JUDGE, someStages } from "../common/option_types.ts";
import type { DiagnoseOptions } from "./diagnose.ts";

export type { Accuracy, Evaluation, LabelledRun, Scorecard, ScoredRun };

/** Options of `evaluateJudge`. */
export interface EvaluateOptions
  extends JudgeOptions, ChapterizeOptions, ProgressOptions, Pick<DiagnoseOptions, "force" | "stages"> {
  /** Scores only this many failed runs, the first ones. */
  limit?: number;
}

/**
 * Scores a judge on runs whose root cause is known, beside the random and longest-step baselines. `labels` is
 * a file or folder of `{ task, messages, label: { step } }` lines or of TrajErrBench, LongRCA, AgentRx or
 * AgenTracer; or runs of your own, each with its cause; or a list of these.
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
  options = checkedOptions(options, {
    ...JUDGE,
    ...CHAPTERS,
    onProgress: aFunction,
    force: aBoolean,
    stages: someStages,
    limit: aNumber,
  });
  const [{ evaluate }, { readLabelled }] = await Promise.all([
    import("./labels/evaluate.ts"),
    import("./labels/read.ts"),
  ]);
  const skipped: Skipped[] = [];
  let found = false;
  async function* runs() {
    for (const source of [labels].flat()) {
      const own = typeof source === "string"
        ? readLabelled(resolve(options.cwd ?? ".", source), skipped)
        : [source];
      for await (const labelled of own) {
        found ||= labelled.cause !== null;
        yield labelled;
      }
    }
  }
  const { onProgress = notebookProgress() } = options;
  const { judge, refusal } = await judgeOrDefault(options);
  // The offline judge's score must not pass for that of the config's.
  if (refusal) throw new HindcastError(refusal);
  const evaluation = await evaluate(runs(), judge, { ...options, onProgress });
  if (found) return displayable({ ...evaluation, skipped }, options);
  const why = skipped.length
    ? `${skipped[0].source}: ${skipped[0].reason}`
    : "a run whose label is null succeeded";
  throw new HindcastError(`Found no run with a labelled cause (${why}).`);
}
