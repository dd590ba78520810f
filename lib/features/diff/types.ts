import type { Hit, Severity } from "../../model/motif.ts";
import type { Interval, Skipped } from "../../model/result.ts";
import type { MotifError } from "../../motif/scan_run.ts";

/** How far tokens, cost and time may rise before that is a regression: 0.2 allows a fifth more. */
export interface Budget {
  /** Input and output tokens of a run. */
  tokens?: number;
  /** The cost of a run. */
  cost?: number;
  /** The duration of a run. */
  time?: number;
}

/** What every change has. */
export interface Change {
  /** The decision, tool, motif or measure that changed. */
  name: string;
  /** The change, in one line. */
  summary: string;
  /** Whether it shows that the agent behaves differently. */
  material: boolean;
  /** Whether it is a change for the worse. */
  regression: boolean;
}

/** What every diff has. */
export interface DiffBase {
  /** Whether behaviour changed: for two sets, by more than noise. */
  material: boolean;
  /** Whether there is less success, there are more error-level mistakes, or a budget is exceeded. */
  regression: boolean;
  /** Whether `diff --fail` fails: on a regression, or a material change between two recorded traces. */
  failed: boolean;
  /** Why a gate could not pass on this diff, even if nothing changed. */
  unchecked?: string;
  /** The motifs that were edited since the baseline, and so were not compared. */
  editedMotifs: string[];
  /** What was left out of the comparison, and what it could not show. */
  notes: string[];
  /** What was skipped while loading, by run. */
  warnings: { id: string; warnings: string[] }[];
  /** The motifs that threw or could not run. */
  errors: MotifError[];
  /** The inputs that did not load. */
  skipped: Skipped[];
}

/** A decision on one side of a diff. */
export interface ComparedDecision {
  /** Its step. */
  step: number;
  /** What was being decided. */
  name: string;
  /** What was chosen. */
  chosen: string;
  /** From 0 to 1. */
  confidence?: number;
  /** The start of a chosen tool's arguments. */
  input?: string;
}

/** A decision that differs between two runs. */
export interface DecisionChange extends Change {
  /** How it differs. */
  type: "choice" | "arguments" | "confidence" | "options" | "added" | "removed";
  /** Whether the decision was recorded, and not derived from a reply. */
  recorded: boolean;
  /** Absent if it was added. */
  before?: ComparedDecision;
  /** Absent if it was removed. */
  after?: ComparedDecision;
}

/** A difference between two runs as wholes. */
export interface RunChange extends Change {
  /** What differs. The first four are causes, so they are never material by themselves. */
  type: "task" | "prompt" | "tools" | "model" | "outcome" | "mistake" | "budget";
  /** The old text from where it differs, or the evidence of a mistake that is gone. */
  before?: string;
  /** The new text from where it differs, or the evidence of a new mistake. */
  after?: string;
}

/** A row of two runs side by side. */
export interface AlignedRow {
  /** The old run's decision. */
  before?: ComparedDecision;
  /** The new run's decision. */
  after?: ComparedDecision;
  /** How they differ, if they do. */
  change?: DecisionChange["type"];
  /** How many equal decisions were left out just before this row. */
  omitted?: number;
}

/** One of two compared runs. */
export interface ComparedRun {
  /** Absent for a baseline. */
  id?: string;
  /** How many decisions it has. */
  decisions: number;
}

/** How two single runs differ. */
export interface RunDiff extends DiffBase {
  /** Names the result's view. */
  kind: "run-diff";
  /** The old run. */
  before: ComparedRun;
  /** The new run. */
  after: ComparedRun;
  /** The changed decisions in order, then the differences of the runs as wholes. */
  changes: (DecisionChange | RunChange)[];
  /** The earliest point at which the runs did something different. */
  firstDivergence?: DecisionChange;
  /** The changed decisions with their neighbours. */
  aligned: AlignedRow[];
}

/** One thing that was measured on every run of two sets. */
export interface Measure extends Change {
  /** `motif` and `decision` are shares of runs, `tool` and `choice` shares of a run's choices. A `task` is one that fell. */
  type:
    | "success"
    | "task"
    | "crashes"
    | "mistakes"
    | "motif"
    | "decision"
    | "tool"
    | "choice"
    | "confidence"
    | "steps"
    | "tokens"
    | "cost"
    | "time";
  /** For a motif, its severity. */
  severity?: Severity;
  /** `ratio` for steps, tokens, cost and time, whose means are geometric. */
  scale: "difference" | "ratio";
  /** The mean of the old runs; a rate has its Wilson interval. */
  before: Interval;
  /** The mean of the new runs. */
  after: Interval;
  /** New less old, or new over old, within each task. */
  effect: Interval;
  /** The p-value of this measure alone. */
  p: number;
  /** Benjamini and Hochberg's adjusted p-value over all measures, for exploring. */
  q: number;
  /** Whether the change is beyond noise, after Holm's correction. */
  significant: boolean;
  /** About the smallest effect that these sets would show four times in five. Absent if they can show none. */
  detectable?: number;
  /** For a motif, a hit in the new runs. */
  example?: Hit;
}

/** One of two compared sets. */
export interface ComparedSet {
  /** How many runs it has. */
  runs: number;
  /** How many of them were compared. */
  compared: number;
  /** The models that replied. */
  models: string[];
}

/** A task that has outcomes on both sides. */
export interface ComparedTask {
  /** Its id or the start of its text, with its variant if there are several. */
  name: string;
  /** Its old runs. */
  old: { passed: number; tries: number };
  /** Its new runs. */
  new: { passed: number; tries: number };
}

/** A task that succeeds less often than it did. */
export interface WorseTask extends ComparedTask {
  /** Whether its fall is beyond noise by itself. */
  regression: boolean;
  /** The p-value of its fall, corrected for the number of tasks. */
  p: number;
  /** Why `trajectory` failed. */
  reason?: string;
  /** The cause that `trajectory` is in, where causes were looked for. */
  cause?: string;
  /** Its id, where it has one. */
  taskId?: string;
  /** A new run of it that failed. */
  trajectory: string;
  /** Its old rate of success. */
  before: number;
  /** Its new rate. */
  after: number;
}

/** A cause of failure in the new runs. */
export interface ComparedCause {
  /** The mistake, in plain words. */
  name: string;
  /** How many new runs it explains. */
  runs: number;
  /** How many old runs failed with it: 0 if it is new. Absent if the old side's causes are not known. */
  before?: number;
  /** Where it shows most clearly. */
  example: { trajectory: string; step: number; why: string };
}

/** How two sets of runs differ. */
export interface SetDiff extends DiffBase {
  /** Names the result's view. */
  kind: "set-diff";
  /** The old set. */
  before: ComparedSet;
  /** The new set. */
  after: ComparedSet;
  /** How many tasks the runs were paired by; 0 if they were not. */
  tasks: number;
  /** The measures that changed by more than noise, regressions first. */
  changes: Measure[];
  /** Everything that was measured. */
  measures: Measure[];
  /** Each task's outcomes on both sides. */
  byTask: ComparedTask[];
  /** The tasks that fell, the surest first. */
  worseTasks: WorseTask[];
  /** Why the new runs fail. Present on a regression, or where it was asked for. */
  causes?: ComparedCause[];
}

/** How two runs or two sets differ. */
export type Diff = RunDiff | SetDiff;
