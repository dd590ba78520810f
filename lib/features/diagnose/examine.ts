import { Examination } from "./examination.ts";
import { notebookProgress } from "../common/display.ts";
import type { Runs } from "../load/load.ts";
import { judgeOrDefault } from "../../motif/open_judge.ts";
import { oneRun } from "../common/runs.ts";
import type { DiagnoseOptions } from "./diagnose.ts";

/** Loads the run and opens the judge. */
export async function examine(run: Runs, options: DiagnoseOptions): Promise<Examination> {
  const { onProgress = notebookProgress() } = options;
  // Only a caller's own stage can see what the run cost.
  const loaded = await oneRun(run, options, { unpriced: !options.stages });
  const { judge, refusal } = await judgeOrDefault(options);
  const notes = refusal ? [`Nothing was sent, and this is the offline answer. ${refusal}`] : [];
  return new Examination(loaded, judge, { ...options, onProgress }, notes);
}
