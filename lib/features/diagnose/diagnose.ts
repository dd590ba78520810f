import { displayable } from "../common/display.ts";
import type { Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { examine, type ExamineOptions, examineOptions } from "./examine.ts";
import { type PickOptions, pickOptions } from "./lead.ts";
import { ownStages, runStages, type Stages } from "./run_stages.ts";

/** Options of `diagnose`. */
export interface DiagnoseOptions extends ExamineOptions, PickOptions {
  /** Functions of your own in the place of any stages. */
  stages?: Partial<Stages>;
}

export const diagnoseOptions = examineOptions.extend({ ...pickOptions.shape, stages: ownStages });

/**
 * Names the three steps to read first in a run that went wrong, with the run's health and its alarm. Unless a
 * judge is named it works offline, at any length, and costs nothing.
 *
 * @example
 * ```ts
 * import { diagnose } from "@hindcast/toolkit";
 *
 * const { suspects } = await diagnose([
 *   { role: "user", content: "What do 12 seats cost? The price is in the catalogue." },
 *   { role: "assistant", content: "I'll assume that a seat costs 45 euros." },
 *   { role: "assistant", content: "At 45 euros each, 12 seats will cost you that times twelve." },
 * ]);
 * for (const { step, why } of suspects) console.log(step, why);
 * ```
 */
export async function diagnose(run: Runs, options: DiagnoseOptions = {}): Promise<Diagnosis> {
  options = checkOptions(options, diagnoseOptions);
  const diagnosis = await runStages(await examine(run, options), options);
  return displayable(diagnosis, options, () => import("./view/views.ts"));
}
