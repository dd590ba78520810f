import { judgeOrDefault } from "../../motif/open_judge.ts";
import type { JudgeOptions } from "../../send/judge/open.ts";
import { notebookProgress } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { aJudge, judgeOptions } from "../common/motif_options.ts";
import { flag, toggle } from "../common/options.ts";
import { oneRun } from "../common/runs.ts";
import { type ChapterizeOptions, chapterizeOptions } from "./chapterize.ts";
import { Examination } from "./examination.ts";

/** Options of every stage that a judge can do. */
export interface ExamineOptions extends JudgeOptions, ChapterizeOptions, LoadOptions {
  /** Sends a run to `typesafe` even if it has under 50,000 tokens. */
  force?: boolean;
}

/** What `evaluateJudge` shares with them. */
export const judgingOptions = judgeOptions.extend({
  judge: flag("<name>", "offline (the default), typesafe, or an LLM as provider:model", aJudge),
  force: toggle("send a run of under 50,000 tokens to typesafe too"),
  ...chapterizeOptions.shape,
});

export const examineOptions = loadOptions.extend(judgingOptions.shape);

/** Loads the run and opens the judge. */
export async function examine(
  run: Runs,
  options: ExamineOptions & { stages?: object },
): Promise<Examination> {
  const { onProgress = notebookProgress() } = options;
  // Prices are slow to load, and only a caller's own stage could read them.
  const loaded = await oneRun(run, options, { unpriced: !options.stages });
  const { judge, refusal } = await judgeOrDefault(options);
  const notes = refusal ? [`Nothing was sent, and this is the offline answer. ${refusal}`] : [];
  return new Examination(loaded, judge, { ...options, onProgress }, notes);
}
