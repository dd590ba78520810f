// Where a hint would fire in runs that are already recorded.

import { messageOf } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import { focusedSteps, stepExcerpt } from "../../model/steps.ts";
import type { Step, StepRef, Trajectory } from "../../model/trajectory.ts";
import type { FixRunner } from "../../fix/fix_runner.ts";
import { stepRefOf } from "../../model/run_name.ts";

/** A reply that a hint would have come before. */
export interface Firing extends StepRef {
  /** The step that the hint would follow, on one line. */
  after: string;
  /** The reply that was given without it, on one line. */
  reply: string;
}

/** Where a hint would fire. */
export interface HintTest {
  /** Always `hint-test`. */
  kind: "hint-test";
  /** The hint's name. */
  hint: string;
  /** What it says. */
  text?: string;
  /** How many runs were read. */
  runs: number;
  /** How many replies it was asked about. */
  replies: number;
  /** The replies that it would have come before. */
  firings: Firing[];
  /** The first step of each run at which it threw or hung. */
  errors: (StepRef & { message: string })[];
  /** The files that were left out. */
  skipped: Skipped[];
}

/** The project's hints. */
export interface HintList {
  kind: "hints";
  /** Each with its text, and whether it has a `when`. */
  hints: { name: string; text?: string; conditional: boolean }[];
  /** Those that did not load. */
  errors: { hint: string; message: string }[];
}

/** Adds a run's firings to `test`. */
export async function addFirings(test: HintTest, run: Trajectory, hint: FixRunner): Promise<void> {
  const { conditional, rewrites, model } = hint.info;
  const isSaidOnce = !conditional && !rewrites && !model;
  const lastSteps = new Map<number | undefined, Step>();
  const told = new Set<number | undefined>();
  const errors: HintTest["errors"] = [];
  test.runs++;
  for (const step of focusedSteps(run)) {
    const { index, thread, role } = step;
    const { parent } = run.threads[thread];
    const after = lastSteps.get(thread) ?? lastSteps.get(parent);
    if (role !== "span" && !step.injected) lastSteps.set(thread, step);
    if (role !== "assistant") continue;
    test.replies++;
    const at = stepRefOf(run, index);
    const holds = await hint.holds(run, step)
      .catch((error) => void errors.push({ ...at, message: messageOf(error) }));
    if (!holds || (isSaidOnce && told.has(thread))) continue;
    told.add(thread);
    test.firings.push({ ...at, after: after ? stepExcerpt(after) : "", reply: stepExcerpt(step) });
  }
  test.errors.push(...errors.slice(0, 1));
}
