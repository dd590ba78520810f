import type { Skipped } from "../../model/result.ts";
import type { Role, RunCitation, StepRange } from "../../model/trajectory.ts";
import type { JudgeAccount } from "../common/judge_questions.ts";
import type { RatedChapter } from "./chapter.ts";
import type { Lead } from "./lead.ts";

/** A step to read first. */
export interface Suspect extends Lead, RunCitation {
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

/** What every result about one run holds. */
export interface RunFindings extends JudgeAccount, RunCitation {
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

/** Options of `cusum`. The defaults suit health, which runs from 1 down to 0. */
export interface CusumOptions {
  /** The level of a series that is in order. Defaults to 1 for a fall and 0 for a rise. */
  target?: number;
  /** How far a value may stray from the target without adding to the sum. Defaults to 0.2. */
  slack?: number;
  /** The alarm goes off when the sum passes this. Defaults to 0.5. */
  threshold?: number;
  /** The change to watch for. Defaults to `fall`. */
  direction?: "fall" | "rise";
}

/** A series, its cumulative sums, and where they first passed the threshold. */
export interface Cusum extends Required<CusumOptions> {
  /** Always `cusum`. */
  kind: "cusum";
  /** The series that was watched. */
  values: number[];
  /** For each value, the drift beyond the slack so far. It never goes below 0, and an alarm does not reset it. */
  sums: number[];
  /** The index of the first sum above the threshold. */
  alarm: number | null;
  /** Where the drift behind the alarm began: the index after the last sum of 0. */
  onset: number | null;
}

/** Where to start reading a run that went wrong. */
export interface Diagnosis extends RunFindings {
  /** Always `diagnosis`. */
  kind: "diagnosis";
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
