import { resolve } from "node:path";
import process from "node:process";
import { HindcastError } from "../../model/error.ts";
import { liveIfAsked, planCapture } from "./capture_plan.ts";
import type { RecordOptions } from "./options.ts";
import type { CapturePlan } from "./start_capture.ts";
import { adviceOnNoCalls, describeRuns } from "./summary.ts";
import { recordTries, type Tries } from "./tries.ts";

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

/** What `run` and `record` share. */
export async function recordCommand(command: string | string[], options: RecordOptions): Promise<Tries> {
  const { repeat = 1, setup, check, env = {}, onOutput } = options;
  const plan = await planCommand(command, options);
  await using live = await liveIfAsked(options, plan);
  live?.announce(setup !== undefined);
  const tries = await recordTries(command, () => live?.nextTry() ?? { plan }, {
    cwd: resolve(options.cwd ?? "."),
    env,
    repeat,
    setup,
    check,
    onOutput,
    onCheckOutput: onOutput ?? ((text) => process.stderr.write(text)),
    onTry({ runs, spoiled }, { summary }, number) {
      const recorded = repeat > 1 &&
        `Try ${number} of ${repeat}: ${runs.length ? describeRuns(runs) : "No calls."}`;
      const sentences = [recorded, ...summary?.() ?? [], spoiled].filter(Boolean);
      if (sentences.length > 0) plan.onNote(sentences.join(" "));
    },
  });
  for (const note of live?.idleEdits() ?? []) plan.onNote(note);
  if (tries.runs.every(({ calls }) => calls === 0)) plan.onNote(adviceOnNoCalls(plan));
  return tries;
}
