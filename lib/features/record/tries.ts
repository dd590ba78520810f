import { resolve } from "node:path";
import process from "node:process";
import { HindcastError } from "../../model/error.ts";
import type { Outcome } from "../../model/trajectory.ts";
import { createRedactor } from "../../redact/redact.ts";
import { KEPT_OUTPUT, outcomeOfCheck } from "./check.ts";
import type { Children } from "./child.ts";
import type { RecordOptions } from "./options.ts";
import type { RecordedRun } from "./runs.ts";
import { type CapturePlan, startCapture } from "./start_capture.ts";

/** The plan of one try. */
export interface TryPlan {
  plan: CapturePlan;
  /** Variables for the agent. */
  env?: Record<string, string>;
  /** Why the try did not go as it was asked to. It then has no outcome. */
  spoiled?(): string | undefined;
}

interface Try {
  runs: RecordedRun[];
  exitCode: number;
  spoiled?: string;
  /** Set if the set-up failed or the check could not start, after which no more tries should be made. */
  fault?: Error;
}

/** Runs the set-up, the command behind a fresh proxy, and the check. */
export async function recordTry(
  children: Children,
  command: string | string[],
  tryPlan: TryPlan,
  { cwd: folder = ".", env = {}, setup, check, onOutput }: RecordOptions,
): Promise<Try> {
  const cwd = resolve(folder);
  // What the set-up and the check print must stay out of the agent's stdout.
  const scriptOptions = { cwd, env, onOutput: onOutput ?? ((text: string) => process.stderr.write(text)) };
  const status = setup === undefined ? 0 : await children.run(setup, scriptOptions);
  if (children.stoppedBy) return { runs: [], exitCode: status };
  if (status !== 0) {
    const fault = new HindcastError(`The set-up exited with status ${status}.`);
    return { runs: [], exitCode: status, fault };
  }
  let fault: Error | undefined;

  // A try that was interrupted or spoiled has no outcome, and neither has one whose check could not start.
  async function judge(): Promise<Outcome | undefined> {
    if (check === undefined || children.stoppedBy || tryPlan.spoiled?.()) return undefined;
    let output = "";
    const keepEnd = (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT);
      scriptOptions.onOutput(text);
    };
    try {
      const status = await children.run(check, { ...scriptOptions, onOutput: keepEnd });
      if (children.stoppedBy) return undefined;
      return outcomeOfCheck({ command: check, cwd, status, output }, createRedactor(tryPlan.plan.secrets()));
    } catch (error) {
      fault = error as Error;
    }
  }

  const capture = await startCapture(tryPlan.plan);
  const agentEnv = { ...env, ...tryPlan.env, ...capture.settings };
  const exitCode = await children.run(command, { cwd, env: agentEnv, onOutput }).catch(async (error) => {
    await capture.finish();
    throw error;
  });
  const runs = await capture.finish(judge);
  const spoiled = tryPlan.spoiled?.();
  // An agent that hides a refused call must not pass for one that ran as it was recorded.
  return { runs, exitCode: exitCode || Number(spoiled !== undefined), spoiled, fault };
}
