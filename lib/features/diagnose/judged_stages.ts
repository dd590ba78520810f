import type { Chapter } from "./chapterize.ts";
import type { Leads, Ratings, RunFindings } from "./diagnosis.ts";
import type { RatedChapter, WarningSigns } from "./health.ts";
import { type Lead, type PickOptions, pickSuspects as pick } from "./lead.ts";
import { aNumber, checkedOptions } from "../../model/option_check.ts";
import { displayable } from "../common/display.ts";
import type { Runs } from "../load/load.ts";
import { EXAMINE, objects } from "../common/option_types.ts";
import type { ExamineOptions } from "./diagnose.ts";
import { examine } from "./examine.ts";

export type { Lead, Leads, PickOptions, RatedChapter, Ratings, RunFindings, WarningSigns };

/** Options of `rateChapters`. */
export interface RateOptions extends ExamineOptions {
  /** The chapters to read. Defaults to those that `diagnose` would make. */
  chapters?: Chapter[];
}

/** Options of `lookBack`. */
export interface LookBackOptions extends RateOptions {
  /** The chapter at which the alarm went off. `typesafe` counts later chapters for less; no judge skips them. */
  alarm?: number | null;
}

/**
 * The forward filter: rates each chapter's health and four warning signs, knowing only the chapter and the
 * memory card of the one before.
 *
 * @example
 * ```ts
 * import { cusum, rateChapters } from "@hindcast/toolkit";
 *
 * const { health } = await rateChapters([
 *   { role: "user", content: "What is the capital of Australia?" },
 *   { role: "assistant", content: "Canberra." },
 * ]);
 * console.log(health, cusum(health).alarm);
 * ```
 */
export async function rateChapters(run: Runs, options: RateOptions = {}): Promise<Ratings> {
  options = checkedOptions(options, { ...EXAMINE, chapters: objects });
  const examination = await examine(run, options);
  const chapters = await examination.rateChapters(options.chapters ?? examination.chapterize());
  const health = chapters.map(({ health }) => health);
  return displayable({ kind: "ratings", chapters, health, ...examination.summary() }, options);
}

/**
 * The look-back: scores the agent's steps as causes, knowing the task and how the run ended.
 *
 * @example
 * ```ts
 * import { lookBack } from "@hindcast/toolkit";
 *
 * const { leads } = await lookBack([
 *   { role: "user", content: "What is the capital of Australia?" },
 *   { role: "assistant", content: "I'll assume that it is Sydney." },
 * ]);
 * console.log(leads[0].why);
 * ```
 */
export async function lookBack(run: Runs, options: LookBackOptions = {}): Promise<Leads> {
  options = checkedOptions(options, { ...EXAMINE, chapters: objects, alarm: aNumber });
  const examination = await examine(run, options);
  const leads = await examination.lookBack(
    options.chapters ?? examination.chapterize(),
    options.alarm ?? null,
  );
  return displayable(
    { kind: "leads", judge: examination.answeredBy, leads, ...examination.summary() },
    options,
  );
}

/**
 * The pick: first the earliest lead that scores at least 80% of the best, then the others by score.
 *
 * @example
 * ```ts
 * import { pickSuspects } from "@hindcast/toolkit";
 *
 * const leads = [{ step: 9, score: 0.5, why: "" }, { step: 4, score: 0.45, why: "" }];
 * console.log(pickSuspects(leads).map(({ step }) => step)); // [4, 9]
 * ```
 */
export function pickSuspects(leads: readonly Lead[], options: PickOptions = {}): Lead[] {
  options = checkedOptions(options, { top: aNumber });
  return pick(leads, options);
}
