import type { Interval, Skipped } from "../../model/result.ts";
import type { RunCitation, StepRef } from "../../model/trajectory.ts";
import type { Contrast, DeclarativeMotif } from "../../motif/declarative/types.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import type { RunShare } from "../../motif/summary.ts";
import type { JudgedReport, PatternCheck } from "./judged/types.ts";

/**
 * How a cause was found: by `contrast` with passing runs of the same task, as a `rule` across tasks, as the hits of a
 * `motif`, from the `check`'s own reason, as a failure `outside` the agent, or by a `judge`.
 */
export type Basis = "contrast" | "rule" | "motif" | "check" | "outside" | "judge";

/** A run that a cause explains, with the step at which it went wrong. */
export interface CauseRun extends StepRef {
  /** The evidence, in a sentence. */
  why: string;
  /** The words of the step that a judge pointed to. They are checked to be there. */
  quote?: string;
  /** The start of that step. */
  excerpt?: string;
  /** What the run's check said. */
  reason?: string;
  /** The step at which a passing run of the same task does otherwise. */
  passing?: StepRef;
  /** The name of its group among the cause's `agents`. */
  agent?: string;
}

/** How many of a cause's runs have one task, or one agent. */
export interface CauseGroup {
  /** The task's id or the start of its text; or the agent's variant, name and model. */
  name: string;
  /** How many runs. */
  runs: number;
}

/** Failed runs that went wrong in the same way. */
export interface Cause {
  /** Names the result's view. */
  kind: "cause";
  /** The mistake, in plain words. */
  name: string;
  /** How it shows, and how it was found. */
  description: string;
  /** What to tell the agent, or what else to change. */
  advice?: string;
  /** How it was found. */
  basis: Basis;
  /** Finds the same mistake in other runs, which need no outcome. It has digests in place of these runs' values. */
  motif: DeclarativeMotif;
  /** How a judge's pattern compared with the judge. If it fell short, `motif` is a question. */
  patternCheck?: PatternCheck;
  /**
   * Its share of the failed runs, with its Wilson interval; if none failed, of those with no outcome. It is an estimate
   * where a judge read only a sample.
   */
  share: Interval;
  /** How many of its runs have no outcome. Only a judge puts those in a cause. */
  unlabelled?: number;
  /** What its runs cost in US dollars, and the share of all runs' cost that this is. Absent if no cost is known. */
  spend?: { cost: number; share: number };
  /** The tasks that it falls on, commonest first. */
  tasks: CauseGroup[];
  /** The agents that it falls on, commonest first. Empty if the runs do not say. */
  agents: CauseGroup[];
  /** How often it shows in the runs that could be tested, whether or not it is their first mistake. */
  seen?: {
    /** Among the failed runs. */
    failed: RunShare;
    /** Among the passing runs. */
    passed: RunShare;
    /** The keys of all the runs that it shows in. */
    keys: string[];
  };
  /** Its runs, the clearest first. */
  runs: CauseRun[];
}

/** A failed run that no cause explains. */
export interface Unexplained extends RunCitation {
  /** What its check said. */
  reason?: string;
  /** How it differs from passing runs, in a way too rare to be told from chance; or the mistake that a judge found. */
  lead?: Pick<CauseRun, "step" | "why" | "passing">;
}

/** What a set of runs leaves for explaining later ones. It has digests in place of the runs' values. */
export interface Precedent {
  /** What the passing runs of each repeated task steadily did. */
  norms: Contrast[];
  /** How many failed runs had each difference from those, and each reason from the check, by its digest. */
  failures: Record<string, number>;
}

/** The result of {@link explain}. */
export interface Explanation {
  /** Names the result's view. */
  kind: "explanation";
  /** How many runs failed. Each is in one cause, or in `unexplained`. */
  failed: number;
  /** How many passed. */
  passed: number;
  /** How many have no outcome. */
  unlabelled: number;
  /** How many of the failed runs have a passing run of their task to be compared with. */
  contrasted: number;
  /** The causes, the one with most runs first. */
  causes: Cause[];
  /** The failed runs that are in no cause. */
  unexplained: Unexplained[];
  /** What a judge read and spent, and the rules of the system prompt. Absent if none was named. */
  judged?: JudgedReport;
  /** The motifs that threw or could not run. */
  errors: MotifError[];
  /** The inputs that did not load. */
  skipped: Skipped[];
}
