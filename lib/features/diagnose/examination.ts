import type { ProgressOptions } from "../../model/result.ts";
import { focusedSteps } from "../../model/steps.ts";
import { groupDigits } from "../../model/text.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { Judge } from "../../send/judge/judge.ts";
import { quotedTokens } from "../../send/judge/quote.ts";
import { sum } from "../../stats/mean.ts";
import {
  type Chapter,
  CHAPTER_TOKENS,
  chapterize,
  type ChapterizeOptions,
  stepTokens,
} from "./chapterize.ts";
import { accountOf, type RunFindings } from "./diagnosis.ts";
import { rateWithJudge } from "./forward_filter.ts";
import type { RatedChapter } from "./health.ts";
import { Inquiry } from "./judge_session.ts";
import type { Lead } from "./lead.ts";
import { rateOffline } from "./offline/health.ts";
import { rankOffline } from "./offline/rank.ts";
import { type Reading, readRun } from "./offline/reading.ts";

/** Below this a run can be read whole, and Alibi's method has nothing to add. */
const JEV_LEAST_TOKENS = 50_000;
/** Offline chapters cost nothing, so a short run gets small ones, and a health curve worth drawing. */
const OFFLINE_CHAPTERS = 12;
const SMALLEST_CHAPTER = 50;

export interface ExaminationOptions extends ChapterizeOptions, ProgressOptions {
  force?: boolean;
}

/** The stages of a diagnosis for one run and one judge. They share what the offline judge reads from the run. */
export class Examination {
  readonly tokens: number;
  readonly #notes: string[];
  readonly inquiry?: Inquiry;
  /** Whose leads `lookBack` gave: a remote judge that gave no sound answer leaves the offline ones. */
  answeredBy = "offline";
  #reading?: Reading;

  constructor(
    readonly run: Trajectory,
    judge: Judge | undefined,
    private readonly options: ExaminationOptions,
    notes: readonly string[] = [],
  ) {
    this.#notes = [...notes];
    this.tokens = sum(focusedSteps(run).map(stepTokens));
    if (judge && !judge.write && this.tokens < JEV_LEAST_TOKENS && !options.force) {
      this.#notes.push(
        `The run has about ${groupDigits(this.tokens)} tokens, under the ${
          groupDigits(JEV_LEAST_TOKENS)
        } from ` +
          `which ${judge.name} is used, so nothing was spent and this is the offline answer. --force sends it anyway.`,
      );
    } else if (judge) this.inquiry = new Inquiry(run, judge, options.onProgress);
  }

  chapterize(): Chapter[] {
    // What is sent is measured with care, since a request over a model's limit fails.
    if (this.inquiry) return chapterize(this.run, this.options, quotedTokens);
    const fitted = Math.min(
      CHAPTER_TOKENS,
      Math.max(SMALLEST_CHAPTER, Math.ceil(this.tokens / OFFLINE_CHAPTERS)),
    );
    const { overlap, tokens = overlap === undefined ? fitted : undefined } = this.options;
    return chapterize(this.run, { tokens, overlap });
  }

  async rateChapters(chapters: readonly Chapter[], reserve = 0): Promise<RatedChapter[]> {
    const offline = this.#rateOffline(chapters);
    return this.inquiry ? await rateWithJudge(this.inquiry, offline, reserve) : offline;
  }

  /** Ratings that leave calls for finding the step: all of an LLM's, and up to half of Jev's cap. */
  async rateBeforeLookBack(chapters: readonly Chapter[]): Promise<RatedChapter[]> {
    const judge = this.inquiry?.judge;
    if (!judge || judge.write) return this.#rateOffline(chapters);
    return await this.rateChapters(chapters, Math.min(chapters.length, Math.ceil(judge.maxCalls / 2)));
  }

  async lookBack(chapters: readonly Chapter[], alarm: number | null): Promise<Lead[]> {
    const { inquiry } = this;
    const prior = rankOffline(this.#read());
    if (this.run.outcome?.success) {
      this.#notes.push("This run is marked as a success, so it may hold no mistake at all.");
    }
    if (!prior.length) this.#notes.push("The agent took no step here, so there is none to suspect.");
    if (!inquiry || !prior.length) return prior;
    const before = inquiry.answered;
    const leads = inquiry.judge.write
      ? await (await import("./llm/look_back.ts")).lookBackWithLlm(inquiry, chapters, prior)
      : await (await import("./jev_look_back.ts")).lookBackWithJev(inquiry, chapters, alarm, prior);
    if (inquiry.answered === before || !leads.length) return prior;
    this.answeredBy = inquiry.judge.name;
    return leads;
  }

  summary(): RunFindings {
    const { run, inquiry } = this;
    return {
      trajectory: run.id,
      notes: [...this.#notes, ...inquiry?.notes ?? []],
      warnings: run.warnings,
      ...accountOf(inquiry?.judge, inquiry?.problems),
    };
  }

  #rateOffline(chapters: readonly Chapter[]): RatedChapter[] {
    return rateOffline(this.#read(), chapters);
  }

  #read(): Reading {
    return this.#reading ??= readRun(this.run);
  }
}
