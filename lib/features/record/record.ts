import { HindcastError } from "../../model/error.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { inNotebook } from "../common/display.ts";
import { checkOptions } from "../common/options.ts";
import { displayableRun, displayableRuns } from "../load/display.ts";
import { loadTrajectory } from "../load/load.ts";
import { type CaptureOptions, captureOptions, type RecordOptions, recordOptions } from "./options.ts";
import type { RecordingProxy } from "./open_proxy.ts";

/** A run that {@link record} has just captured. */
export interface CapturedRun extends Trajectory {
  /** The command's exit status. */
  exitCode: number;
}

/**
 * Runs a command several times, or splits it, and gives every run.
 *
 * @example
 * ```ts
 * import { record } from "@hindcast/toolkit";
 *
 * const runs = await record("echo agent", { task: "greet", repeat: 2, check: "exit 0" });
 * console.log(runs.map((run) => run.outcome));
 * ```
 */
export function record(
  command: string | string[],
  options: RecordOptions & ({ repeat: number } | { split: "trace" | "thread" }),
): Promise<CapturedRun[]>;
/**
 * Runs a command behind a recording proxy, as `hindcast run` does, and gives the run. A string is a line for
 * the shell. A command that fails still gives its run, with its status in `exitCode`.
 *
 * @example
 * ```ts
 * import { record } from "@hindcast/toolkit";
 *
 * const model = Deno.serve({ hostname: "127.0.0.1", port: 0 }, () =>
 *   Response.json({ choices: [{ message: { role: "assistant", content: "Scripted." } }] }));
 * const agent = `await fetch(Deno.env.get("OPENAI_BASE_URL") + "/chat/completions", {
 *   method: "POST",
 *   body: JSON.stringify({ messages: [{ role: "user", content: "Hello." }] }),
 * }).then((reply) => reply.text())`;
 * const env = { OPENAI_BASE_URL: `http://127.0.0.1:${model.addr.port}/v1` };
 * const run = await record([Deno.execPath(), "eval", agent], { env });
 * await model.shutdown();
 * console.log(run.steps.map((step) => step.text));
 * ```
 */
export function record(command: string | string[], options?: RecordOptions): Promise<CapturedRun>;
export async function record(
  command: string | string[],
  options: RecordOptions = {},
): Promise<CapturedRun | CapturedRun[]> {
  options = checkOptions(options, recordOptions);
  const { recordCommand } = await import("./capture_command.ts");
  const onOutput = options.onOutput ?? (inNotebook() ? (text) => console.log(text.trimEnd()) : undefined);
  const { runs, exitCodes, exitCode, stoppedBy } = await recordCommand(command, { ...options, onOutput });
  if (stoppedBy) throw new HindcastError(`Stopped by ${stoppedBy}. What was recorded so far is saved.`);
  const loaded: CapturedRun[] = [];
  for (const { id, path, failure } of runs) {
    if (!path) throw new HindcastError(`The command ran, but run ${id} could not be saved: ${failure}`);
    loaded.push(Object.assign(await loadTrajectory(path, { cwd: options.cwd }), { exitCode: exitCodes[id] }));
  }
  if (options.repeat !== undefined || options.split !== undefined) return displayableRuns(loaded, options);
  if (loaded.length > 1) {
    loaded[0].warnings.push(
      `Headers split this command into more runs: ${runs.slice(1).map(({ id }) => id).join(", ")}.`,
    );
  }
  const empty = {
    id: "empty",
    key: "empty",
    format: "hindcast",
    steps: [],
    threads: [],
    tools: [],
    exitCode,
  };
  return loaded[0] ?? displayableRun({ ...empty, warnings: ["No calls were recorded."] }, options);
}

/**
 * Starts a recording proxy for an agent that cannot be wrapped, as `hindcast proxy` does.
 *
 * @example
 * ```ts
 * import { startProxy } from "@hindcast/toolkit";
 *
 * const proxy = await startProxy();
 * console.log(proxy.env.OPENAI_BASE_URL);
 * const runs = await proxy.close();
 * console.log(runs.length);
 * ```
 */
export async function startProxy(options: CaptureOptions = {}): Promise<RecordingProxy> {
  options = checkOptions(options, captureOptions);
  return (await import("./open_proxy.ts")).openProxy(options);
}
