import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import { asNumber, asObject } from "../../model/json.ts";
import type { Hit } from "../../model/motif.ts";
import { citationOf } from "../../model/run_name.ts";
import { focusedSteps, stepAt } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { detectAll } from "../../motif/detector.ts";
import { openMotifs } from "../../motif/open_motifs.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, projectOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, flag, optionsFor, wholeNumber } from "../common/options.ts";
import { oneRun } from "../common/runs.ts";
import type { Suspect } from "../diagnose/diagnosis.ts";
import { scanMotif } from "../scan/scan.ts";
import type { MarkedRun } from "./view/marks.ts";
import type { RunInspection } from "./view/run.ts";
import type { StepInspection } from "./view/step.ts";
import type { StepsInspection } from "./view/transcript.ts";

const views = () => import("./view/views.ts");

/** Options of {@link inspectRun}. */
export interface InspectOptions extends LoadOptions {
  /** Give this one step in full. */
  step?: number;
  /** Give only the steps of this thread, by its number or label. */
  thread?: number | string;
}

export const inspectOptions = loadOptions.extend({
  step: flag("<n>", "show this step in full", wholeNumber),
  thread: flag("<n>", "show only this thread, by number or label", z.union([z.string(), wholeNumber])),
});

/** Each run with its hits, for a display. One that has hits already keeps them. */
export async function markRuns(
  runs: Trajectory[],
  { cwd }: ProjectOptions,
): Promise<Map<Trajectory, MarkedRun>> {
  // With some of its steps filtered out, a run would seem to have mistakes that it has not.
  const unscanned = runs.filter((run) =>
    !("hits" in run) && run.steps.every(({ index }, at) => index === at)
  );
  await using motifs = await openMotifs(unscanned.length ? undefined : [], { cwd });
  const marked = new Map<Trajectory, MarkedRun>(runs.map((run) => [run, run]));
  for (const run of unscanned) {
    marked.set(run, { ...run, hits: (await detectAll(run, motifs.detectors)).hits });
  }
  return marked;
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
 * A run, one of its threads or one of its steps, marked with what the project's motifs found there.
 * Given a hit or a suspect, it gives that step.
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
  options = checkOptions(options, inspectOptions);
  const run = await oneRun(source, options);
  const { thread, step = thread === undefined ? asNumber(asObject(source).step) : undefined } = options;
  const hitsOf = async (run: Trajectory) =>
    (await scanMotif(run, undefined, optionsFor(projectOptions, options))).hits;
  if (step !== undefined) {
    const found = stepAt(run, step);
    const hits = await hitsOf({ ...run, focus: { first: step, last: step } });
    return displayable({ kind: "step", ...citationOf(run), ...found, hits }, options, views);
  }
  const { exchanges: _packed, ...shown } = run;
  const whole: RunInspection = { kind: "run", ...shown, hits: await hitsOf(run) };
  if (thread === undefined) return displayable(whole, options, views);
  const wanted = threadsNamed(run, thread);
  const steps = focusedSteps(run).filter((step) => wanted.includes(step.thread));
  const hits = whole.hits.filter((hit) => wanted.includes(run.steps[hit.step].thread));
  return displayable({ kind: "steps", ...citationOf(run), steps, hits }, options, views);
}
