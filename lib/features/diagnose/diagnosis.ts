import type { Skipped } from "../../model/result.ts";
import type { Role, StepRange, Usage } from "../../model/trajectory.ts";
import type { Judge, Spending } from "../../send/judge/judge.ts";
import type { Cusum } from "./cusum.ts";
import type { RatedChapter } from "./health.ts";
import type { Lead } from "./lead.ts";

/** A step to read first. */
export interface Suspect extends Lead {
  /** The position in `chapters` of the first chapter that holds it. */
  chapter: number;
  /** Who it comes from. */
  role: Role;
  /** The speaker or span, where the log names one. */
  name?: string;
  /** Its start, on one line. */
  excerpt: string;
  /** Set if its request was recorded, so that the run can be forked there. */
  captured?: boolean;
}

/** What asking a judge took. All of it is 0 offline. */
export interface JudgeAccount {
  /** The requests sent, retries included. */
  calls: number;
  /** The answers that came from the cache, at no cost. */
  cached: number;
  /** The tokens of those requests. */
  usage: Usage;
  /** US dollars; absent when the model's price is unknown. */
  cost?: number;
  /** In a dry run, what the judge would take, and the cap. The rest of the result is then the offline judge's. */
  plan?: Spending & { maxCalls: number };
  /** Each answer that was faulty twice, and each call that failed or was not made. None counts as a score. */
  problems: string[];
}

/** What every result about one run holds. */
export interface RunFindings extends JudgeAccount {
  /** The run's id. */
  trajectory: string;
  /** What the reader should know about this result. */
  notes: string[];
  /** Whatever was skipped while loading the run. */
  warnings: string[];
}

/** A run's health, chapter by chapter. */
export interface Ratings extends RunFindings {
  /** Always `ratings`. */
  kind: "ratings";
  /** The chapters, each with its health and warning signs. */
  chapters: RatedChapter[];
  /** The health of each, ready for `cusum`. */
  health: number[];
}

/** The steps that may be a run's root cause. */
export interface Leads extends RunFindings {
  /** Always `leads`. */
  kind: "leads";
  /** The judge whose leads these are. */
  judge: string;
  /** Every step that was scored, best first. */
  leads: Lead[];
}

/** Where to start reading a run that went wrong. */
export interface Diagnosis extends RunFindings {
  /** Always `diagnosis`. */
  kind: "diagnosis";
  /** The file or URL that the run was read from. */
  source?: string;
  /** The steps that were examined. */
  steps: StepRange;
  /** Their estimated size. */
  tokens: number;
  /** The judge whose suspects these are. It is `offline` if the one that was named gave none. */
  judge: string;
  /** The steps to read, in order. A run with fewer steps of the agent has fewer. */
  suspects: Suspect[];
  /** The chapters, each with its health and warning signs. */
  chapters: RatedChapter[];
  /** The health of each chapter. */
  health: number[];
  /** The sums over that series. */
  cusum: Cusum;
  /** The position in `chapters` at which the alarm went off. */
  alarm: number | null;
  /** The milliseconds that it took. */
  duration: number;
  /** Inputs that were left out while loading. */
  skipped: Skipped[];
}

export function accountOf(judge: Judge | undefined, problems: string[] = []): JudgeAccount {
  const nothing = { calls: 0, cached: 0, usage: { input: 0, output: 0 }, cost: 0, problems };
  if (!judge) return nothing;
  return judge.dryRun
    ? { ...nothing, plan: { ...judge.spending(), maxCalls: judge.maxCalls } }
    : { ...judge.spending(), problems };
}
