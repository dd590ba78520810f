import * as z from "zod";
import { displayable } from "../common/display.ts";
import type { Runs } from "../common/load_options.ts";
import { anObject, checkOptions } from "../common/options.ts";
import type { Chapter } from "./chapter.ts";
import type { Leads, Ratings } from "./diagnosis.ts";
import { examine, type ExamineOptions, examineOptions } from "./examination.ts";

const views = () => import("./view/views.ts");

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

const rateOptions = examineOptions.extend({ chapters: z.array(anObject<Chapter>()).optional() });
const lookBackOptions = rateOptions.extend({ alarm: z.number().nullish() });

/**
 * The forward filter: rates each chapter's health and four warning signs, knowing only the chapter and the
 * memory card of the one before.
 *
 * The signs are `unfixedError`, `misreadTask`, `drift` and `unverified`.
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
  options = checkOptions(options, rateOptions);
  const examination = await examine(run, options);
  const chapters = await examination.rateChapters(options.chapters ?? examination.chapterize());
  const health = chapters.map(({ health }) => health);
  return displayable({ kind: "ratings", chapters, health, ...examination.summary() }, options, views);
}

/**
 * The look-back: scores the agent's steps as causes, knowing the task and how the run ended.
 *
 * With `typesafe`, a step's score is the chance that the cause is in its chapter, times the mean of two
 * chances: that the step is the cause, and that it has the likeliest of four faults. Chapters after the alarm
 * count 0.7 times, so a late cause can still come first. Under a cap too low for both passes, `diagnose`
 * keeps up to half of it for this one, which reads the likeliest chapters first.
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
  options = checkOptions(options, lookBackOptions);
  const examination = await examine(run, options);
  const { chapters = examination.chapterize(), alarm = null } = options;
  const leads = await examination.lookBack(chapters, alarm);
  const judge = examination.answeredBy;
  return displayable({ kind: "leads", judge, leads, ...examination.summary() }, options, views);
}
