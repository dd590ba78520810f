import * as z from "zod";
import { argumentsLine } from "../../model/arguments.ts";
import { withoutUndefined } from "../../model/json.ts";
import { citationOf } from "../../model/run_name.ts";
import { stepAt, stepExcerpt } from "../../model/steps.ts";
import { excerpt } from "../../model/text.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { callback } from "../common/options.ts";
import type { Chapter, RatedChapter } from "./chapter.ts";
import { chapterOf } from "./chapterize.ts";
import { cusum } from "./cusum.ts";
import type { Cusum, Diagnosis, Suspect } from "./diagnosis.ts";
import type { Examination } from "./examination.ts";
import { type Lead, type PickOptions, pickSuspects } from "./lead.ts";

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

function stagesOf(examination: Examination): Stages {
  return {
    chapterize: () => examination.chapterize(),
    rateChapters: async (_run, { chapters }) => ({
      chapters: await examination.rateBeforeLookBack(chapters),
    }),
    cusum,
    lookBack: async (_run, { chapters, alarm }) => ({ leads: await examination.lookBack(chapters, alarm) }),
    pickSuspects,
  };
}

function suspectOf(lead: Lead, run: Trajectory, chapters: Chapter[]): Suspect {
  const step = stepAt(run, lead.step);
  const { role, name } = step;
  const calls = step.toolCalls.map((call) => `${call.name} ${argumentsLine(call)}`);
  return withoutUndefined({
    ...citationOf(run),
    ...lead,
    chapter: chapterOf(chapters, lead.step),
    role,
    name,
    excerpt: excerpt(calls.join("; "), 200) || stepExcerpt(step),
    captured: step.call && true,
  });
}

export async function runStages(
  examination: Examination,
  { top, stages: own }: PickOptions & { stages?: Partial<Stages> },
): Promise<Diagnosis> {
  const start = performance.now();
  const { run, tokens } = examination;
  const stages = { ...stagesOf(examination), ...withoutUndefined(own ?? {}) };
  const { chapters } = await stages.rateChapters(run, { chapters: stages.chapterize(run) });
  const health = chapters.map(({ health }) => health);
  const sums = stages.cusum(health);
  const { leads } = await stages.lookBack(run, { chapters, alarm: sums.alarm });
  const suspects = stages.pickSuspects(leads, { top }).map((lead) => suspectOf(lead, run, chapters));
  return withoutUndefined({
    kind: "diagnosis",
    steps: run.focus ?? { first: 0, last: Math.max(0, run.steps.length - 1) },
    tokens,
    judge: own?.lookBack ? "custom" : examination.answeredBy,
    suspects,
    chapters,
    health,
    cusum: sums,
    alarm: sums.alarm,
    ...examination.summary(),
    duration: performance.now() - start,
    skipped: [],
  });
}
