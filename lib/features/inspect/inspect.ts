import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import { asNumber, asObject } from "../../model/json.ts";
import { citationOf } from "../../model/run_name.ts";
import { focusedSteps, stepAt } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { detectAll } from "../../motif/detector.ts";
import { openMotifs } from "../../motif/open_motifs.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { displayable } from "../common/display.ts";
import {
  type LoadOptions,
  loadOptions,
  projectOptions,
  type Runs,
  someRuns,
} from "../common/load_options.ts";
import { checkOptions, flag, optionsFor, wholeNumber } from "../common/options.ts";
import { collectRuns, oneRun } from "../common/runs.ts";
import type { Suspect } from "../diagnose/diagnosis.ts";
import { scanMotif } from "../scan/scan.ts";
import type { BesideInspection } from "./view/beside.ts";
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
  /** Align the run with this one. Of many runs, it takes the most alike that passed the same task. */
  beside?: Runs;
}

export const inspectOptions = loadOptions.extend({
  step: flag("<n>", "show this step in full", wholeNumber),
  thread: flag("<n>", "show only this thread, by number or label", z.union([z.string(), wholeNumber])),
  beside: flag(
    "<runs>",
    "align it with this run, or with the most alike of these that passed its task",
    someRuns,
  ),
});

/** Of more runs, a page shows only some in full, and finds the suspects of those. */
const MOST_JUDGED = 20;

/** Each run with its hits and suspects, for a display. One that has hits already keeps them. */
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
    const { hits } = await detectAll(run, motifs.detectors);
    marked.set(run, {
      ...run,
      hits,
      suspects: runs.length > MOST_JUDGED ? undefined : await suspectsOf(run, { cwd }),
    });
  }
  return marked;
}

/** The steps to read first if a run went wrong, by the judge that costs nothing. */
export async function suspectsOf(run: Trajectory, { cwd }: ProjectOptions): Promise<Suspect[]> {
  if (run.steps.length === 0) return [];
  const { diagnose } = await import("../diagnose/diagnose.ts");
  return (await diagnose(run, { cwd, judge: "offline", onProgress: () => {} })).suspects;
}

function withoutExchanges({ exchanges: _packed, ...run }: Trajectory): Trajectory {
  return run;
}

function threadsNamed({ id, threads }: Trajectory, name: number | string): number[] {
  const found = [...threads.keys()].filter((at) => String(at) === String(name) || threads[at].label === name);
  if (found.length > 0) return found;
  const range = threads.length > 1 ? `its threads are 0 to ${threads.length - 1}` : "its only thread is 0";
  throw new HindcastError(`Run ${id} has no thread ${name}: ${range}.`);
}

/**
 * A run, one of its threads or one of its steps, marked with what the project's motifs found there.
 * Given a hit or a suspect, it gives that step. With `beside`, it gives two runs aligned.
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
): Promise<RunInspection | StepsInspection | StepInspection | BesideInspection> {
  options = checkOptions(options, inspectOptions);
  const run = await oneRun(source, options);
  const { thread, step = thread === undefined ? asNumber(asObject(source).step) : undefined } = options;
  const hitsOf = async (run: Trajectory) =>
    (await scanMotif(run, undefined, optionsFor(projectOptions, options))).hits;
  if (options.beside !== undefined) {
    const { pairTurns, runBeside } = await import("./beside.ts");
    const { cwd, score, approveAddress } = options;
    const other = runBeside(run, (await collectRuns(options.beside, { cwd, score, approveAddress })).runs);
    const marked = await markRuns([run, other].map(withoutExchanges), options);
    const runs = [...marked.values()] as [Trajectory, Trajectory];
    return displayable({ kind: "beside", runs, turns: pairTurns(run, other) }, options, views);
  }
  if (step !== undefined) {
    const found = stepAt(run, step);
    const hits = await hitsOf({ ...run, focus: { first: step, last: step } });
    const { stepInRun } = await import("./view/step.ts");
    return displayable({ kind: "step", ...stepInRun({ ...run, hits }, found) }, options, views);
  }
  if (thread === undefined) {
    const remarks = { hits: await hitsOf(run), suspects: await suspectsOf(run, options) };
    return displayable({ kind: "run", ...withoutExchanges(run), ...remarks }, options, views);
  }
  const wanted = threadsNamed(run, thread);
  const steps = focusedSteps(run).filter((step) => wanted.includes(step.thread));
  const hits = (await hitsOf(run)).filter((hit) => wanted.includes(run.steps[hit.step].thread));
  return displayable(
    { kind: "steps", ...citationOf(run), steps, threads: run.threads, hits },
    options,
    views,
  );
}
