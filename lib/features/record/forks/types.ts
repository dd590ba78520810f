import type { Interval, ProgressOptions } from "../../../model/result.ts";
import type { StepRef } from "../../../model/trajectory.ts";
import type { Comparison, Spent } from "../../replay/types.ts";
import type { CaptureOptions, PlayingOptions } from "../options.ts";

/** Options of {@link testForks} and {@link testSuspect}. */
export interface ForkTestOptions extends CaptureOptions, PlayingOptions, ProgressOptions {
  /** A command to run after each try. Exit status 0 is a success. Only a dry run needs none. */
  check?: string | string[];
  /** The most tries of each kind of fork. Defaults to 30; a verdict ends them sooner. */
  repeat?: number;
  /** Estimates the calls and cost, and runs nothing. */
  dryRun?: boolean;
  /** Stops the work, which then gives what it has. */
  signal?: AbortSignal;
  /** Takes the output of the agent, the set-up and the check. By default it is dropped. */
  onOutput?: (text: string) => void;
}

/** The tries of one kind of fork. */
export interface ForkArm {
  /** `control`, a fix's name, `before` or `after`. */
  name: string;
  /** The step from which calls were live. */
  step: number;
  /** The tries that the check judged. */
  tries: number;
  /** How many of them passed. */
  passed: number;
  /** The share that passed. */
  success: Interval;
  /** The tries that say nothing, such as those whose last call failed. They are in no rate. */
  spoiled: number;
  /** Their first few distinct causes. */
  errors: string[];
  /** The ids of the runs that were recorded. */
  trajectories: string[];
}

/** How often the task succeeds from one step on, with each fix and without. */
export interface ForkTest extends StepRef, Spent {
  /** Always `forks`. */
  kind: "forks";
  /** The forks with no fix. */
  control: ForkArm;
  /** Each fix's forks and verdict, in the order given. */
  fixes: (ForkArm & Comparison)[];
}

/** Whether a run was lost at one reply. */
export interface SuspectTest extends StepRef, Spent {
  /** Always `suspect`. */
  kind: "suspect";
  /** `confirmed` is said of at most 5% of innocent steps. `cleared` means that it is unlikely to cost 20 points. */
  verdict: "confirmed" | "cleared" | "inconclusive";
  /** Why, in a sentence or two. */
  reason: string;
  /** The forks that ask for the reply afresh. */
  before: ForkArm;
  /** The forks that keep it. */
  after: ForkArm;
  /** How much more often the first kind succeeds. */
  effect: Interval;
  /** For `inconclusive`: about how many more calls would settle it. */
  moreCalls?: number;
}
