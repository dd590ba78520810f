import type { Skipped } from "../../model/result.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { notebookProgress } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { collectRuns, oneRun, streamRuns } from "../common/runs.ts";
import { displayableRun, displayableRuns } from "./display.ts";

/** The runs of a source. */
export interface LoadedRuns extends Array<Trajectory> {
  /** The files that did not load, and why. */
  readonly skipped: Skipped[];
}

/** The runs of a source, read one at a time. */
export interface RunStream extends AsyncGenerator<Trajectory> {
  /** The files that did not load so far, and why. */
  readonly skipped: Skipped[];
}

/**
 * Loads one run, whatever its format. It is an error if the source holds several.
 *
 * @example
 * ```ts
 * import { loadTrajectory } from "@hindcast/toolkit";
 *
 * const run = await loadTrajectory([
 *   { role: "user", content: "Say hello." },
 *   { role: "assistant", content: "Hello." },
 * ]);
 * console.log(run.task, run.steps.length);
 * ```
 */
export async function loadTrajectory(source: Runs, options: LoadOptions = {}): Promise<Trajectory> {
  options = checkOptions(options, loadOptions);
  return displayableRun(await oneRun(source, options), options);
}

/**
 * Loads every run of a file, folder, glob or other source. A file in a folder that does not load is listed in
 * `skipped`, and the rest go on.
 *
 * For a name such as `claude:`, the project is the current folder, or the nearest one above it in the same
 * repository that the agent has logs of. `:last` passes over a session in which the model never replied. A
 * run that is spread over several files loads as one, from its main file or its folder.
 *
 * In a message list, a step's `origin` is its position in the list. In a trace, a model call that was
 * recorded twice counts once. A step with an unknown role becomes a `span`, or a named agent's reply if the
 * log has no assistant. Actions written as text are not looked for in ATIF or in a log that records calls,
 * and replays and exported messages keep their text.
 *
 * @example
 * ```ts
 * import { loadTrajectories } from "@hindcast/toolkit";
 *
 * await Deno.mkdir("logs", { recursive: true });
 * await Deno.writeTextFile("logs/hello.json", '[{ "role": "user", "content": "Say hello." }]');
 * const runs = await loadTrajectories("logs");
 * console.log(runs.length, runs.skipped);
 * ```
 */
export async function loadTrajectories(source: Runs, options: LoadOptions = {}): Promise<LoadedRuns> {
  options = checkOptions(options, loadOptions);
  const { runs, skipped } = await collectRuns(source, { onProgress: notebookProgress(), ...options });
  for (const run of runs) displayableRun(run, options);
  return displayableRuns(Object.defineProperty(runs, "skipped", { value: skipped }) as LoadedRuns, options);
}

/**
 * Reads the runs of a source one at a time, so that memory does not grow with their number.
 *
 * @example
 * ```ts
 * import { streamTrajectories } from "@hindcast/toolkit";
 *
 * await Deno.mkdir("logs", { recursive: true });
 * await Deno.writeTextFile("logs/hello.json", '[{ "role": "user", "content": "Say hello." }]');
 * for await (const run of streamTrajectories("logs")) console.log(run.id, run.steps.length);
 * ```
 */
export function streamTrajectories(source: Runs, options: LoadOptions = {}): RunStream {
  options = checkOptions(options, loadOptions);
  const skipped: Skipped[] = [];
  async function* stream() {
    for await (const run of streamRuns(source, options, skipped)) yield displayableRun(run, options);
  }
  return Object.assign(stream(), { skipped });
}
