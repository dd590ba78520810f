import * as z from "zod";
import { stepLine } from "../../model/arguments.ts";
import { withoutUndefined } from "../../model/json.ts";
import { citationOf } from "../../model/run_name.ts";
import { stepAt } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { displayable } from "../common/display.ts";
import type { Runs } from "../common/load_options.ts";
import { callback, checkOptions } from "../common/options.ts";
import type { Chapter, RatedChapter } from "./chapter.ts";
import { cusum } from "./cusum.ts";
import type { Cusum, Diagnosis, Suspect } from "./diagnosis.ts";
import { type Examination, examine, type ExamineOptions, examineOptions } from "./examination.ts";
import { type Lead, type PickOptions, pickOptions, pickSuspects } from "./lead.ts";

/** The stages of a diagnosis, in order. Each has the shape of the exported function of its name. */
export interface Stages {
  /** Splits the run. */
  chapterize(run: Trajectory): Chapter[];
  /** Rates each chapter, knowing only the past. */
  rateChapters(
    run: Trajectory,
    options: { chapters: Chapter[] },
  ): { chapters: RatedChapter[] } | Promise<{ chapters: RatedChapter[] }>;
  /** Raises the alarm. */
  cusum(health: number[]): Cusum;
  /** Scores the steps, knowing the ending. */
  lookBack(
    run: Trajectory,
    options: { chapters: RatedChapter[]; alarm: number | null },
  ): { leads: Lead[] } | Promise<{ leads: Lead[] }>;
  /** Puts the best in the order in which to read them. */
  pickSuspects(leads: Lead[], options: PickOptions): Lead[];
}

export const ownStages = z.strictObject({
  chapterize: callback<Stages["chapterize"]>(),
  rateChapters: callback<Stages["rateChapters"]>(),
  cusum: callback<Stages["cusum"]>(),
  lookBack: callback<Stages["lookBack"]>(),
  pickSuspects: callback<Stages["pickSuspects"]>(),
}).optional();

/** Options of `diagnose`. */
export interface DiagnoseOptions extends ExamineOptions, PickOptions {
  /** Functions of your own in the place of any stages. */
  stages?: Partial<Stages>;
}

export const diagnoseOptions = examineOptions.extend({ ...pickOptions.shape, stages: ownStages });

function suspectOf(lead: Lead, run: Trajectory, chapters: Chapter[]): Suspect {
  const step = stepAt(run, lead.step);
  const { role, name } = step;
  return withoutUndefined({
    ...citationOf(run),
    ...lead,
    chapter: chapters.findIndex(({ last }) => lead.step <= last),
    role,
    name,
    excerpt: stepLine(step),
    captured: step.call && true,
  });
}

/** Runs the five stages in order, each with the caller's own function if there is one. */
export async function runStages(
  examination: Examination,
  { top, stages: own = {} }: DiagnoseOptions,
): Promise<Diagnosis> {
  const start = performance.now();
  const { run, tokens } = examination;
  const unrated = own.chapterize ? own.chapterize(run) : examination.chapterize();
  const chapters = own.rateChapters
    ? (await own.rateChapters(run, { chapters: unrated })).chapters
    : await examination.rateBeforeLookBack(unrated);
  const health = chapters.map(({ health }) => health);
  const sums = (own.cusum ?? cusum)(health);
  const leads = own.lookBack
    ? (await own.lookBack(run, { chapters, alarm: sums.alarm })).leads
    : await examination.lookBack(chapters, sums.alarm);
  const picked = (own.pickSuspects ?? pickSuspects)(leads, { top });
  return withoutUndefined({
    kind: "diagnosis",
    steps: run.focus ?? { first: 0, last: Math.max(0, run.steps.length - 1) },
    tokens,
    judge: own.lookBack ? "custom" : examination.answeredBy,
    suspects: picked.map((lead) => suspectOf(lead, run, chapters)),
    chapters,
    health,
    cusum: sums,
    alarm: sums.alarm,
    ...examination.summary(),
    duration: performance.now() - start,
    skipped: [],
  });
}

/**
 * Names the three steps to read first in a run that went wrong, with the run's health and its alarm. Unless a
 * judge is named it works offline, at any length, and costs nothing.
 *
 * The offline judge reads the steps and the task, never the run's name, format or outcome. Its weights differ
 * among five shapes of run: shell and file work, customer service, research, a team of peers and a managed
 * team. In a coding session, each request is ranked as its own piece of work. Of the motifs, it uses only the
 * bundled ones, on which it was trained, less the config's `disabledMotifs`.
 *
 * An LLM lists up to five rival steps, and its suspects also have `quote` and `causedBy`. It reads a run by
 * chapter if the run has over 60,000 tokens, if `tokens` is given, if the judge is `local:` or `ollama:`, or
 * if the whole run gets no valid answer. If it finds no mistake, a note says so and the offline order stands.
 * Health is rated offline; {@link rateChapters} has the model rate it.
 *
 * The approval of a config's judge is for the address that it has then, and is kept in
 * `hindcast/judges.jsonl` in your own settings. If a judge on loopback takes a key, the config cannot raise
 * its cap until you approve it.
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
