import { checkedOptions } from "../../model/option_check.ts";
import type { ProgressOptions, Skipped } from "../../model/result.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import { LOAD } from "../common/option_types.ts";
import { collectRuns, oneRun, streamRuns } from "../common/runs.ts";

export * from "../extract/extract.ts";
export * from "../label/label.ts";
export * from "../list/list.ts";
export * from "../stats/stats.ts";

/**
 * Where runs come from. A string is a path, a glob, a URL, `-`, `last`, an id prefix, a session's name, or
 * `claude:`, `codex:`, `gemini:`, `langsmith:` or `langfuse:`; `source#id` picks one run of many. Anything else
 * is a log in memory: its bytes, a message list, `{ task, messages }` or the JSON of any known format.
 */
export type Source = string | URL | Uint8Array | object;

/** One run or many, loaded or still to load. */
export type Runs = Trajectory | Source | Iterable<Trajectory | Source> | AsyncIterable<Trajectory>;

/** Options of any function that takes runs. */
export interface LoadOptions extends ProjectOptions, ProgressOptions {
  /** Keeps to the nth thing that the user asked, counted from 1. Step numbers do not change. */
  turn?: number;
  /** Keeps to the steps from this one on. */
  from?: number;
  /** Keeps to the steps up to this one. */
  to?: number;
  /** The score or feedback key that is the outcome, where a log has several. */
  score?: string;
  /** Only runs that started after a date, or within a time such as `30m`, `12h` or `7d`. */
  since?: string | Date;
  /** At most this many runs. */
  limit?: number;
  /** Only runs that failed. */
  failed?: boolean;
}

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
  options = checkedOptions(options, LOAD);
  return displayable(await oneRun(source, options), options);
}

/**
 * Loads every run of a file, folder, glob or other source. A file in a folder that does not load is listed in
 * `skipped`, and the rest go on.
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
  options = checkedOptions(options, LOAD);
  const { runs, skipped } = await collectRuns(source, { onProgress: notebookProgress(), ...options });
  for (const run of runs) displayable(run, options);
  return displayable(Object.defineProperty(runs, "skipped", { value: skipped }) as LoadedRuns, options);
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
  options = checkedOptions(options, LOAD);
  const skipped: Skipped[] = [];
  async function* stream() {
    for await (const run of streamRuns(source, options, skipped)) yield displayable(run, options);
  }
  return Object.assign(stream(), { skipped });
}
