import { HindcastError } from "../../model/error.ts";
import type { Outcome } from "../../model/trajectory.ts";
import { type CapturePlan, startCapture } from "./start_capture.ts";
import { type ChildOptions, Children } from "./child.ts";
import type { RecordedRun } from "./runs.ts";

export interface TryOptions extends ChildOptions {
  setup?: string | string[];
  check?: string | string[];
  /** Takes the output of the set-up and the check, which must stay out of the agent's stdout. */
  onCheckOutput(text: string): void;
}

/** The plan of one try, and where the try is steered, what came of that. */
export interface TryPlan {
  plan: CapturePlan;
  /** Variables for the agent. */
  env?: Record<string, string>;
  /** Why the try did not go as it was asked to. It then has no outcome. */
  spoiled?(): string | undefined;
  /** Whether another try would be in vain. */
  isLast?(): boolean;
  summary?(): string[];
}

export interface Try {
  runs: RecordedRun[];
  exitCode: number;
  spoiled?: string;
  /** Set if the set-up failed or the check could not start, after which no more tries should be made. */
  fault?: Error;
}

export interface Tries {
  runs: RecordedRun[];
  /** That of the first try that failed, else 0. */
  exitCode: number;
  /** That of the try behind each run, by its id. */
  exitCodes: Record<string, number>;
  stoppedBy?: string;
}

/** Runs the set-up, the command behind a fresh proxy, and the check. */
export async function recordTry(
  children: Children,
  command: string | string[],
  tryPlan: TryPlan,
  options: TryOptions,
): Promise<Try> {
  const { cwd, env, setup, check, onCheckOutput: onOutput } = options;
  const status = setup === undefined ? 0 : await children.run(setup, { cwd, env, onOutput });
  if (children.stoppedBy) return { runs: [], exitCode: status };
  if (status !== 0) {
    return {
      runs: [],
      exitCode: status,
      fault: new HindcastError(`The set-up exited with status ${status}.`),
    };
  }
  let fault: Error | undefined;

  // A try that was interrupted or spoiled has no outcome, and neither has one whose check could not start.
  async function judge(): Promise<Outcome | undefined> {
    if (check === undefined || children.stoppedBy || tryPlan.spoiled?.()) return undefined;
    const status = await children.run(check, { cwd, env, onOutput }).catch((error) => void (fault = error));
    return status === undefined || children.stoppedBy ? undefined : { success: status === 0 };
  }

  const capture = await startCapture(tryPlan.plan);
  const exitCode = await children.run(command, {
    ...options,
    env: { ...env, ...tryPlan.env, ...capture.settings },
  })
    .catch(async (error) => {
      await capture.finish();
      throw error;
    });
  const runs = await capture.finish(judge);
  const spoiled = tryPlan.spoiled?.();
  // An agent that hides a refused call must not pass for one that ran as it was recorded.
  return { runs, exitCode: exitCode || Number(spoiled !== undefined), spoiled, fault };
}

/** Makes `repeat` tries, or fewer if a signal says to stop. */
export async function recordTries(
  command: string | string[],
  nextTry: () => TryPlan,
  options: TryOptions & { repeat: number; onTry(result: Try, tryPlan: TryPlan, number: number): void },
): Promise<Tries> {
  await using children = new Children();
  const tries: Tries = { runs: [], exitCode: 0, exitCodes: {} };
  for (let number = 1; number <= options.repeat && !children.stoppedBy; number++) {
    const tryPlan = nextTry();
    const result = await recordTry(children, command, tryPlan, options);
    tries.runs = tries.runs.concat(result.runs);
    tries.exitCode ||= result.exitCode;
    for (const { id } of result.runs) tries.exitCodes[id] = result.exitCode;
    if (result.fault) throw result.fault;
    options.onTry(result, tryPlan, number);
    if (tryPlan.isLast?.()) break;
  }
  return children.stoppedBy ? { ...tries, stoppedBy: children.stoppedBy } : tries;
}
