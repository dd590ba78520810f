import type { ChapterizeOptions } from "./chapterize.ts";
import { diagnose as runStages, type Stages } from "./run_stages.ts";
import type { Diagnosis, JudgeAccount, Suspect } from "./diagnosis.ts";
import type { PickOptions } from "./lead.ts";
import { aNumber, checkedOptions } from "../../model/option_check.ts";
import type { Spending } from "../../send/judge/judge.ts";
import type { JudgeOptions } from "../../send/judge/open.ts";
import { displayable } from "../common/display.ts";
import type { LoadOptions, Runs } from "../load/load.ts";
import { EXAMINE, someStages } from "../common/option_types.ts";
import { examine } from "./examine.ts";

export type { Diagnosis, JudgeAccount, JudgeOptions, Spending, Stages, Suspect };

/** Options of every stage that a judge can do. */
export interface ExamineOptions extends JudgeOptions, ChapterizeOptions, LoadOptions {
  /** Sends a run to `typesafe` even if it has under 50,000 tokens. */
  force?: boolean;
}

/** Options of `diagnose`. */
export interface DiagnoseOptions extends ExamineOptions, PickOptions {
  /** Functions of your own in the place of any stages. */
  stages?: Partial<Stages>;
}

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
  options = checkedOptions(options, { ...EXAMINE, top: aNumber, stages: someStages });
  return displayable(await runStages(await examine(run, options), options), options);
}
