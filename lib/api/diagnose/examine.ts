import type { RunFindings } from "../../diagnose/diagnosis.ts";
import { Examination } from "../../diagnose/examination.ts";
import { notebookProgress } from "../display.ts";
import type { Runs } from "../load.ts";
import { judgeOrDefault } from "../open_judge.ts";
import { oneRun } from "../runs.ts";
import type { DiagnoseOptions } from "./diagnose.ts";

/** An examination that can say why the config's judge had no part in it. */
class NotedExamination extends Examination {
  refusal?: string;

  override summary(): RunFindings {
    const summary = super.summary();
    if (this.refusal) {
      summary.notes.unshift(`Nothing was sent, and this is the offline answer. ${this.refusal}`);
    }
    return summary;
  }
}

/** Loads the run and opens the judge. */
export async function examine(run: Runs, options: DiagnoseOptions): Promise<Examination> {
  const { onProgress = notebookProgress() } = options;
  // Only a caller's own stage can see what the run cost.
  const loaded = await oneRun(run, options, { unpriced: !options.stages });
  const { judge, refusal } = await judgeOrDefault(options);
  return Object.assign(new NotedExamination(loaded, judge, { ...options, onProgress }), { refusal });
}
