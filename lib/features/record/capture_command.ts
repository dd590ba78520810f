import { HindcastError } from "../../model/error.ts";
import { liveIfAsked, planCapture } from "./capture_plan.ts";
import { Children } from "./child.ts";
import type { RecordOptions } from "./options.ts";
import type { RecordedRun } from "./runs.ts";
import type { CapturePlan } from "./start_capture.ts";
import { adviceOnNoCalls, describeRuns } from "./summary.ts";
import { recordTry } from "./tries.ts";

interface Tries {
  runs: RecordedRun[];
  /** The exit status of the first try that failed, else 0. */
  exitCode: number;
  /** The exit status of the try that made each run, by the run's id. */
  exitCodes: Record<string, number>;
  stoppedBy?: string;
}

/** Checks the command and its options, and plans its capture. */
export function planCommand(command: string | string[], options: RecordOptions): Promise<CapturePlan> {
  const { check, setup } = options;
  if (!command[0]) {
    throw new HindcastError("There is no command to record. Give one such as: python agent.py");
  }
  for (const [name, given] of Object.entries({ check, "set-up": setup })) {
    if (given !== undefined && !given[0]) throw new HindcastError(`The ${name} is empty. Give a command.`);
  }
  return planCapture(options, typeof command === "string" ? command.split(/\s+/) : command);
}

/** Records `repeat` tries of a command, or fewer if a signal stops it. `run` and `record` both use it. */
export async function recordCommand(command: string | string[], options: RecordOptions): Promise<Tries> {
  const { repeat = 1, setup } = options;
  const plan = await planCommand(command, options);
  await using live = await liveIfAsked(options, plan);
  live?.announce(setup !== undefined);
  await using children = new Children();
  const tries: Tries = { runs: [], exitCode: 0, exitCodes: {} };
  for (let number = 1; number <= repeat && !children.stoppedBy; number++) {
    const liveTry = live?.nextTry();
    const tryPlan = liveTry ?? { plan };
    const { runs, exitCode, spoiled, fault } = await recordTry(children, command, tryPlan, options);
    if (fault) throw fault;
    tries.runs = tries.runs.concat(runs);
    tries.exitCode ||= exitCode;
    for (const { id } of runs) tries.exitCodes[id] = exitCode;
    const recorded = repeat > 1 &&
      `Try ${number} of ${repeat}: ${runs.length ? describeRuns(runs) : "No calls."}`;
    const sentences = [recorded, ...liveTry?.summary() ?? [], spoiled].filter(Boolean);
    if (sentences.length > 0) plan.onNote(sentences.join(" "));
    if (liveTry?.isLast()) break;
  }
  for (const note of live?.idleEdits() ?? []) plan.onNote(note);
  if (tries.runs.every(({ calls }) => calls === 0)) plan.onNote(adviceOnNoCalls(plan));
  return { ...tries, stoppedBy: children.stoppedBy };
}
