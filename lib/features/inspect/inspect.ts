import type { Suspect } from "../diagnose/diagnosis.ts";
import { HindcastError } from "../../model/error.ts";
import type { Hit } from "../../model/motif.ts";
import { aNumber, aString, checkedOptions, oneOf } from "../../model/option_check.ts";
import { focusedSteps, stepAt } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { ProjectOptions } from "../../store/project.ts";
import type { RunInspection } from "./view/run.ts";
import type { StepInspection } from "./view/step.ts";
import type { StepsInspection } from "./view/transcript.ts";
import { displayable } from "../common/display.ts";
import type { LoadOptions, Runs } from "../load/load.ts";
import { LOAD } from "../common/option_types.ts";
import { oneRun } from "../common/runs.ts";
import { scanMotif } from "../scan/scan.ts";

/** Options of {@link inspectRun}. */
export interface InspectOptions extends LoadOptions {
  /** Give this one step in full. */
  step?: number;
  /** Give only the steps of this thread, by its number or label. */
  thread?: number | string;
}

/** A run with the hits of the bundled motifs, which cost nothing to run. */
export async function withHits(run: Trajectory, { cwd }: ProjectOptions): Promise<RunInspection> {
  return { kind: "run", ...run, hits: (await scanMotif(run, undefined, { cwd })).hits };
}

/** Where a run went wrong, by the judge that costs nothing. A run with no sign of failure has no suspects. */
export async function suspectsOf(run: Trajectory, hits: Hit[], { cwd }: ProjectOptions): Promise<Suspect[]> {
  const seemsFailed = run.outcome ? !run.outcome.success : hits.some(({ severity }) => severity === "error");
  if (!seemsFailed) return [];
  const { diagnose } = await import("../diagnose/diagnose.ts");
  return (await diagnose(run, { cwd, judge: "offline" })).suspects;
}

function threadsNamed({ id, threads }: Trajectory, name: number | string): number[] {
  const found = [...threads.keys()].filter((at) => String(at) === String(name) || threads[at].label === name);
  if (found.length > 0) return found;
  const range = threads.length > 1 ? `its threads are 0 to ${threads.length - 1}` : "its only thread is 0";
  throw new HindcastError(`Run ${id} has no thread ${name}: ${range}.`);
}

/**
 * A run, one of its threads or one of its steps, marked with what the bundled motifs found there.
 *
 * @example
 * ```ts
 * import { inspectRun } from "@hindcast/toolkit";
 *
 * const messages = [{ role: "user", content: "Say hello." }, { role: "assistant", content: "Hello." }];
 * console.log(await inspectRun(messages, { step: 1 }));
 * ```
 */
export async function inspectRun(
  source: Runs,
  options: InspectOptions = {},
): Promise<RunInspection | StepsInspection | StepInspection> {
  options = checkedOptions(options, { ...LOAD, step: aNumber, thread: oneOf(aNumber, aString) });
  const run = await oneRun(source, options);
  const { step, thread } = options;
  if (step !== undefined) {
    const found = stepAt(run, step);
    const { hits } = await withHits({ ...run, focus: { first: step, last: step } }, options);
    return displayable<StepInspection>({ kind: "step", trajectory: run.id, ...found, hits }, options);
  }
  const whole = await withHits(run, options);
  if (thread === undefined) return displayable(whole, options);
  const wanted = threadsNamed(run, thread);
  const steps = focusedSteps(run).filter((step) => wanted.includes(step.thread));
  const hits = whole.hits.filter((hit) => wanted.includes(run.steps[hit.step].thread));
  return displayable<StepsInspection>({ kind: "steps", trajectory: run.id, steps, hits }, options);
}
