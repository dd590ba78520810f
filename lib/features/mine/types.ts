import type { Skipped } from "../../model/result.ts";
import type { StepRef } from "../../model/trajectory.ts";
import type { DeclarativeMotif } from "../../motif/declarative/types.ts";
import type { RunShare } from "../../motif/summary.ts";

/** How often a mined motif fires in some runs. */
export interface MinedRates {
  /** Among the failed runs. */
  failed: RunShare;
  /** Among the successful runs. */
  succeeded: RunShare;
}

/** Why a pattern is proposed. It shows that the pattern goes with failure, not that it causes it. */
export interface MinedEvidence extends MinedRates {
  /** How much more often runs fail with the pattern than runs of like length without it, from 0 to 1. */
  riskDifference: number;
  /** The chance that a search of all patterns finds one this strong in shuffled outcomes. */
  p: number;
  /** The p-value among runs of the same task. Absent where no task was run twice. */
  pWithinTasks?: number;
  /** The rates in the runs that were set aside before the search, where there were enough to do so. */
  heldOut?: MinedRates;
  /** Steps of failed runs to open. */
  examples: (StepRef & { /** What matched. */ note: string })[];
  /** Other patterns that mark much the same runs. */
  alike: string[];
}

/** A motif that can be scanned with or saved as it is. */
export interface MinedMotif extends DeclarativeMotif {
  /** Why it is proposed. */
  evidence: MinedEvidence;
}

/** The result of {@link mineMotifs}. */
export interface MineResult {
  /** Names the kind of result. */
  kind: "mined";
  /** The patterns that go with failure, strongest first. */
  candidates: MinedMotif[];
  /** How many runs there were of each kind. Those with no outcome take no part. */
  runs: {
    /** Runs that failed. */
    failed: number;
    /** Runs that succeeded. */
    succeeded: number;
    /** Runs with no outcome. */
    unlabelled: number;
    /** Runs that were kept out of the search, to check its candidates. */
    heldOut: number;
  };
  /** How many patterns were common enough to be tested. */
  tested: number;
  /** How many went with failure overall, but not within tasks or in the held-out runs. */
  unconfirmed: number;
  /** The inputs that did not load. */
  skipped: Skipped[];
}
