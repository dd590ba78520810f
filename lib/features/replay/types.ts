import type { TestedFix } from "../../fix/open_fix.ts";
import type { RequestChange } from "../../fix/types.ts";
import type { DeclarativeMotif } from "../../motif/declarative/types.ts";
import type { Interval, Skipped } from "../../model/result.ts";
import type { Step, StepRef, Usage } from "../../model/trajectory.ts";

/** What a dry run would have spent. */
export interface Estimate {
  /** The most calls that it would make; for forks, if each goes on as long as the recording did. */
  calls: number;
  /** The tokens of that many calls. */
  usage: Usage;
  /** US dollars at list prices, with no cache; absent for a model with no known price. */
  cost?: number;
}

/** What some replays took. */
export interface Spent {
  /** The requests sent, retries included. */
  calls: number;
  /** The tokens of all samples. */
  usage?: Usage;
  /** US dollars; absent when unknown. */
  cost?: number;
  /** Set if the cap on calls, the cap in dollars or Ctrl-C ended the work early. */
  stopped?: "cap" | "cost" | "aborted";
  /** Set on a dry run, which sends nothing. */
  estimate?: Estimate;
  /** The file that holds every sample. */
  saved?: string;
  /** Where the requests differ from what the agent sent, and anything else that bears on the result. */
  notes: string[];
}

/** A result that is kept in `.hindcast/`, with what it took. */
export interface SavedResult extends Spent {
  /** The name that the result is saved under. */
  id: string;
  /** When the work began, in milliseconds since the Unix epoch. */
  start: number;
}

/** A step that a saved result cites. */
export interface SavedStepRef extends StepRef {
  /** Tells its run from another that takes its place. */
  fingerprint?: string;
}

/** Fresh replies in the place of one step. */
export interface Replay extends SavedStepRef, SavedResult {
  /** Always `replay`. */
  kind: "replay";
  /** The fix that was applied. */
  fix?: string;
  /** What the fix did to the request. */
  changes?: RequestChange[];
  /** The reply that was recorded. */
  original: Step;
  /** The fresh replies. A failed call has `error`. */
  samples: Step[];
}

/**
 * How a sample was judged. Only `good` counts in a fix's favour: `unexpected` avoids the mistake but fails the
 * motif's `expect`, and `idle` is empty, refuses, is cut off, or on a healthy step no longer calls a tool.
 */
export type Grade = "good" | "mistake" | "unexpected" | "idle";

/** A sample, to read. */
export interface Example extends SavedStepRef {
  /** How it was judged. */
  grade: Grade;
  /** The reply. */
  reply: Step;
}

/** What the control, or one fix, gave on the steps with the mistake. */
export interface ArmResult {
  /** The replies that were judged. */
  samples: number;
  /** How many got each grade. */
  grades: Record<Grade, number>;
  /** The share of samples with the mistake. */
  rate: Interval;
  /** The share of good samples. */
  good: Interval;
  /** The calls that failed, which are in no rate. */
  failed: number;
  /** Their first few distinct errors. */
  errors: string[];
  /** The first sample of each grade. */
  examples: Example[];
  /** US dollars; absent when unknown. */
  cost?: number;
}

/** What a fix that won did to replies that were fine. */
export interface HealthyResult {
  /** The healthy steps whose request the fix changes, of those drawn for the check. */
  steps: number;
  /** The fix's replies at those steps. */
  samples: number;
  /** The share of them that were good. */
  good: Interval;
  /** The change in that share from the control, measured once the fix was seen to spoil a step. */
  effect?: Interval;
  /** `suspected` and `unchecked` keep a fix from `improved`. */
  harm: "none found" | "shown" | "suspected" | "unchecked";
  /** A reply that the fix spoiled. */
  example?: Example;
}

/** What an experiment says of a fix. */
export type Verdict = "improved" | "worse" | "inconclusive";

/** What paired trials say of one candidate against the control. */
export interface Comparison {
  /** A candidate that does nothing is called `improved` in at most 5% of experiments, however many are tried. */
  verdict: Verdict;
  /** `new runs` when the effect also holds across five or more source runs. */
  scope: "these steps" | "new runs";
  /** The pairs that were counted. */
  pairs: number;
  /** The runs that they came from. */
  runs: number;
  /** The change in the share of good outcomes. Each bound holds with 95% confidence, wherever sampling stopped. */
  effect: Interval;
  /** The evidence in its favour after each pair, starting from 1. */
  evidence: number[];
  /** The evidence that makes it win. */
  threshold: number;
  /** For `inconclusive`: about how many more calls would settle it. */
  moreCalls?: number;
  /** Why, in a sentence. */
  reason: string;
}

/** Two fresh replies at one step. */
export interface BeforeAndAfter extends SavedStepRef {
  /** The step before it, on one line. */
  context: string;
  /** The control's, with the mistake. */
  before: Step;
  /** The fix's. */
  after: Step;
}

/** What a fix did to the tasks of a suite, run by the real agent. A pair is one task, without the fix and with it. */
export interface WholeTasks extends Comparison {
  /** The suite's name. */
  suite: string;
  /** The fix's name. */
  fix: string;
  /** In how many of the pairs the task passed. */
  passed: { without: number; with: number };
}

/** One fix's verdict, with its evidence. */
export interface FixResult extends TestedFix, Omit<Comparison, "verdict">, ArmResult {
  /** Absent in a dry run. A fix that does nothing is `improved` in at most 5% of experiments, however many are tried. */
  verdict?: Verdict;
  /** A few steps where the control made the mistake and the fix did not. */
  beforeAndAfter?: BeforeAndAfter[];
  /** Set if it has a trigger or a `when`. */
  conditional?: boolean;
  /** Set if `improve` raced it and took it no further, so that its samples prove nothing. */
  racedOnly?: boolean;
  /** What a continued experiment goes on from: its pairs in order, and a digest of the requests behind them. */
  history?: { pairs: string; requests: string };
  /** The steps whose request it changes. */
  steps: number;
  /** Checked only for a fix that won. */
  healthy?: HealthyResult;
}

/** A step that an experiment drew from. */
export interface TestedStep extends SavedStepRef {
  /** The recorded reply, on one line. */
  excerpt: string;
  /** The control's replies here. */
  samples: number;
  /** How many of them had the mistake. */
  mistakes: number;
}

/** How `improve` came by an experiment's fixes. */
export interface Search {
  /** The judge that wrote edits. Absent if they were all made from the motif's advice and from passing runs. */
  judge?: string;
  /** The tasks that the proposer saw, and that the edits were raced on. */
  seenTasks: number;
  /** The tasks that were kept for the confirmation. With none, it takes fresh samples of the same steps. */
  heldOutTasks: number;
  /** The edits that were never sent, and why. */
  dropped: { name: string; reason: string }[];
  /** Set while a `batch:` judge has not answered. It says what to do. */
  pending?: string;
}

/** Whether some fixes remove a mistake, or with no fix, how often it recurs. */
export interface Experiment extends SavedResult {
  /** Always `experiment`. */
  kind: "experiment";
  /** The motif's name. */
  motif: string;
  /** The mistake, in one line. */
  description?: string;
  /** The motif as it was given, unless that was as code. */
  motifSource?: string | DeclarativeMotif;
  /** The model that was named for every step. */
  model?: string;
  /** How many replies showed the mistake. */
  hits: number;
  /** Those that were drawn to be replayed. */
  steps: TestedStep[];
  /** The unchanged requests, sampled afresh. */
  control: ArmResult;
  /** In the order given. */
  fixes: FixResult[];
  /** Of the fixes that improved, the one with the largest effect. It goes wherever a fix does. */
  best?: FixResult;
  /** The cause that `improve` took up, with how many failed runs it explains and their share of all. */
  cause?: { name: string; description: string; runs: number; share: number };
  /** Set if `improve` was given a suite, and found a fix to try on it. */
  wholeTasks?: WholeTasks;
  /** Set if `improve` made the fixes. */
  search?: Search;
  /** The files and steps that were left out. */
  skipped: Skipped[];
}

/** The experiments in `.hindcast/experiments/`. */
export interface ExperimentList {
  /** Always `experiments`. */
  kind: "experiments";
  /** The newest first. */
  experiments: Experiment[];
  /** The files that could not be read. */
  skipped: Skipped[];
}

/** The replays in `.hindcast/replays/`. */
export interface ReplayList {
  /** Always `replays`. */
  kind: "replays";
  /** The newest first. */
  replays: Replay[];
  /** The files that could not be read. */
  skipped: Skipped[];
}
