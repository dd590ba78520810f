import type { RunRow } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import type { UsageAndCost } from "../../model/summary.ts";
import type { Outcome, RunCitation } from "../../model/trajectory.ts";
import type { SetDiff } from "../diff/types.ts";
import type { Cause } from "../explain/types.ts";
import type { Grid } from "../grid/types.ts";
import type { Suite } from "./types.ts";

/** One try of one task under one variant. */
export interface SuiteTry extends UsageAndCost {
  /** The task's id. */
  task: string;
  /** The variant's name. */
  variant: string;
  /** Counted from 1 for each task and variant. It is `HINDCAST_TRY`. */
  number: number;
  /** Absent if something other than the agent spoiled the try. */
  outcome?: Outcome;
  /** Why it has no outcome. */
  error?: string;
  /** The agent's exit status. Absent if Hindcast stopped it. */
  exitCode?: number;
  /** The end of the agent's answer. */
  answer?: string;
  /** The end of the agent's stderr, if it crashed or ran out of time. */
  stderr?: string;
  /** How many calls the agent made. */
  calls: number;
  /** Its run; more than one if the agent's headers split it. */
  runs: RunCitation[];
  /** Where its scratch folder and output are, under `keep`. */
  folder?: string;
}

/** What a dry run found would be done. */
export interface SuiteEstimate extends UsageAndCost {
  /** The most tries that are left to make. */
  tries: number;
  /** The agent's calls, going by the last time that the suite ran. Absent if it never has. */
  calls?: number;
  /** The cap on calls. */
  maxCalls: number;
  /** The cap in dollars, if there is one. */
  maxCost?: number;
}

/** What came of a suite. It can be given to any function as runs. */
export interface SuiteResult extends UsageAndCost {
  /** Names the result's view. */
  kind: "suite";
  /** The suite's name. */
  name: string;
  /** Its runs have this as their metadata `eval`. */
  id: string;
  /** The runs of the tries that have an outcome. */
  runs: RunRow[];
  /** Outcomes by task and variant. */
  grid: Grid;
  /** Why the tries fail, as `explain` finds with no judge. */
  causes: Cause[];
  /** Every try, by task, variant and number. */
  tries: SuiteTry[];
  /** How many of them an earlier, unfinished start had made. */
  resumed: number;
  /** The paid calls of this start, a judge's included. `usage` and `cost` are those of its agents. */
  calls: number;
  /** Set if it ended early: at the cap on calls or in dollars, by a signal, or because the provider is down. */
  stopped?: "cap" | "cost" | "aborted" | "outage";
  /** How it differs from the baseline, if it was run against one. */
  diff?: SetDiff;
  /** Set in a dry run. */
  estimate?: SuiteEstimate;
  /** What the reader should know. */
  notes: string[];
}

/** A suite that was drafted from runs. */
export interface SuiteDraft {
  /** Names the result's view. */
  kind: "suite-draft";
  /** The suite. It has no command unless the runs were recorded with one. */
  suite: Suite;
  /** The same as YAML, with comments on where each task came from and what is left to write. */
  yaml: string;
  /** Its file, if it was written. */
  path?: string;
  /** The inputs that did not load, and the runs that had no task. */
  skipped: Skipped[];
}
