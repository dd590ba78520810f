import { citationOf } from "../../model/run_name.ts";
import { focusedSteps } from "../../model/steps.ts";
import { groupDigits } from "../../model/text.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { judgeOrDefault } from "../../motif/open_judge.ts";
import type { OpenedJudge } from "../../send/judge/judge.ts";
import type { JudgeOptions } from "../../send/judge/open.ts";
import { quotedTokens } from "../../send/judge/quote.ts";
import { sum } from "../../stats/mean.ts";
import { configOf } from "../../store/config.ts";
import { notebookProgress } from "../common/display.ts";
import { accountOf } from "../common/judge_questions.ts";
import { type LoadOptions, loadOptions, type Runs, someRuns } from "../common/load_options.ts";
import { aJudge, JUDGE_NAMES, judgeOptions } from "../common/motif_options.ts";
import { flag, toggle } from "../common/options.ts";
import { oneRun } from "../common/runs.ts";
import type { Chapter, RatedChapter } from "./chapter.ts";
import {
  CHAPTER_TOKENS,
  type ChapterizeOptions,
  chapterizeOptions,
  chaptersOf,
  stepTokens,
} from "./chapterize.ts";
import type { RunFindings } from "./diagnosis.ts";
import { rateWithJudge } from "./forward_filter.ts";
import { JudgeSession } from "./judge_session.ts";
import type { Lead } from "./lead.ts";
import { rateOffline } from "./offline/health.ts";
import { rankOffline } from "./offline/rank.ts";
import { type Reading, readRun } from "./offline/reading.ts";

/** Below this a run can be read whole, and Alibi's method has nothing to add. */
const JEV_LEAST_TOKENS = 50_000;
/** An LLM reads a run up to this size in one call. */
const WHOLE_RUN_TOKENS = 60_000;
/** Local servers often have a small context, and some cut a request to fit it without a word. */
const SMALL_CONTEXT = /^(ollama|local):/i;
/** Offline chapters cost nothing, so a short run gets small ones, and a health curve worth drawing. */
const OFFLINE_CHAPTERS = 12;
const SMALLEST_CHAPTER = 50;

/** Options of every stage that a judge can do. */
export interface ExamineOptions extends JudgeOptions, ChapterizeOptions, LoadOptions {
  /** Sends a run to `typesafe` even if it has under 50,000 tokens. */
  force?: boolean;
  /** Runs among which to find passing ones of the same task. By default, those in and beside a failed run's file. */
  beside?: Runs;
}

/** What `evaluateJudge` shares with them. */
export const judgingOptions = judgeOptions.extend({
  judge: flag("<name>", `offline (the default), ${JUDGE_NAMES}`, aJudge),
  force: toggle("send a run of under 50,000 tokens to typesafe too"),
  ...chapterizeOptions.shape,
});

export const examineOptions = loadOptions.extend({
  ...judgingOptions.shape,
  beside: flag(
    "<runs>",
    "compare with the passing runs of its task among these (default: those near its file)",
    someRuns,
  ),
});

/** The stages of a diagnosis for one run and one judge. They share what the offline judge reads from the run. */
export class Examination {
  readonly tokens: number;
  readonly notes: string[] = [];
  readonly session?: JudgeSession;
  /** The judge behind the leads. It stays `offline` if the remote judge gave no valid answer. */
  answeredBy = "offline";
  #reading?: Reading;

  constructor(
    readonly run: Trajectory,
    judge: OpenedJudge | undefined,
    private readonly options: ExamineOptions & { chapters?: Chapter[]; stages?: { chapterize?: unknown } },
    private readonly disabledMotifs?: readonly string[],
  ) {
    this.tokens = sum(focusedSteps(run).map(stepTokens));
    if (judge && /^typesafe(:|$)/i.test(judge.name) && this.tokens < JEV_LEAST_TOKENS && !options.force) {
      const size = `about ${groupDigits(this.tokens)} tokens, under the ${groupDigits(JEV_LEAST_TOKENS)}`;
      this.notes.push(
        `The run has ${size} from which ${judge.name} is used, so nothing was spent and this is the offline answer. ` +
          "--force sends it anyway.",
      );
    } else if (judge) this.session = new JudgeSession(run, judge, options.onProgress);
  }

  chapterize(): Chapter[] {
    // Steps are measured as they will be sent, since a request over a model's limit fails.
    if (this.session) return chaptersOf(this.run, this.options, quotedTokens);
    const share = Math.ceil(this.tokens / OFFLINE_CHAPTERS);
    const fitted = Math.min(CHAPTER_TOKENS, Math.max(SMALLEST_CHAPTER, share));
    const { overlap, tokens = overlap === undefined ? fitted : undefined } = this.options;
    return chaptersOf(this.run, { tokens, overlap });
  }

  async rateChapters(chapters: readonly Chapter[], reserve = 0): Promise<RatedChapter[]> {
    const offline = rateOffline(this.#read(), chapters);
    return this.session ? await rateWithJudge(this.session, offline, reserve) : offline;
  }

  /** Rates the chapters but saves calls for the look-back: all of an LLM's, and up to half of Jev's. */
  async rateBeforeLookBack(chapters: readonly Chapter[]): Promise<RatedChapter[]> {
    const judge = this.session?.judge;
    if (!judge || judge.write) return rateOffline(this.#read(), chapters);
    return await this.rateChapters(chapters, Math.min(chapters.length, Math.ceil(judge.maxCalls / 2)));
  }

  async lookBack(chapters: readonly Chapter[], alarm: number | null): Promise<Lead[]> {
    const { session } = this;
    const prior = await this.#withNeighbours(rankOffline(this.#read()));
    if (this.run.outcome?.success) {
      this.notes.push("This run is marked as a success, so it may hold no mistake at all.");
    }
    if (!prior.length) this.notes.push("The agent took no step here, so there is none to suspect.");
    if (!session || !prior.length) return prior;
    const before = session.answered;
    const leads = session.judge.write
      ? await (await import("./llm/look_back.ts")).lookBackWithLlm(
        session,
        chapters,
        prior,
        this.#whole(chapters),
      )
      : await (await import("./jev_look_back.ts")).lookBackWithJev(session, chapters, alarm, prior);
    if (session.answered === before || !leads.length) return prior;
    this.answeredBy = session.judge.name;
    return leads;
  }

  summary(): RunFindings {
    const { run, session } = this;
    return {
      ...citationOf(run),
      notes: [...this.notes, ...session?.notes ?? []],
      warnings: run.warnings,
      ...accountOf(session?.judge, session?.problems),
    };
  }

  /** The chapters as one, unless that is too long, the caller has set their size, or the model is a local one. */
  #whole(chapters: readonly Chapter[]): Chapter | undefined {
    const { tokens: size, chapters: given, stages } = this.options;
    if (size ?? given ?? stages?.chapterize) return undefined;
    if (!chapters.length || SMALL_CONTEXT.test(this.session?.judge.name ?? "")) return undefined;
    const tokens = sum(focusedSteps(this.run).map(quotedTokens));
    return tokens > WHOLE_RUN_TOKENS
      ? undefined
      : { first: chapters[0].first, last: chapters.at(-1)!.last, tokens };
  }

  async #withNeighbours(prior: Lead[]): Promise<Lead[]> {
    const { run, options } = this;
    const mayHaveThem = options.beside ??
      (run.outcome?.success === false && run.source && (run.taskId ?? run.task));
    if (!mayHaveThem) return prior;
    const { leadFromNeighbours, withLeadFirst } = await import("./neighbours.ts");
    const lead = await leadFromNeighbours(run, options);
    if (lead === null) {
      this.notes.push("Nothing sets it apart from passing runs, among the others of its task.");
    }
    if (lead === undefined && options.beside) {
      this.notes.push("No other run of its task is among those given.");
    }
    return lead ? withLeadFirst(prior, lead) : prior;
  }

  #read(): Reading {
    return this.#reading ??= readRun(this.run, this.disabledMotifs);
  }
}

/** Loads the run and opens the judge. */
export async function examine(
  run: Runs,
  options: ExamineOptions & { stages?: object },
): Promise<Examination> {
  const { onProgress = notebookProgress() } = options;
  // Prices are slow to load, and only a caller's own stage could read them.
  const loaded = await oneRun(run, options, {
    unpriced: !options.stages,
    forMany: '"hindcast explain" says why a whole set fails.',
  });
  const { judge, refusal } = await judgeOrDefault(options);
  const { disabledMotifs } = await configOf(options);
  const examination = new Examination(loaded, judge, { ...options, onProgress }, disabledMotifs);
  if (refusal) examination.notes.push(`Nothing was sent, and this is the offline answer. ${refusal}`);
  return examination;
}
