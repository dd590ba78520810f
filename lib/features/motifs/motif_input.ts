import type { Role, RunCitation, Step, Tool, ToolCall, Trajectory } from "../../model/trajectory.ts";
import { pastsBefore } from "../../model/past.ts";
import { citationOf } from "../../model/run_name.ts";

/** What `detect` receives at one step, with the answers of `past` written out as data. */
export interface MotifInput extends RunCitation {
  kind: "motif-input";
  /** The first argument. */
  step: Step;
  /** The second argument. Steps within it are given by index. */
  past: {
    task?: string;
    tools: Tool[];
    steps: number[];
    last: Partial<Record<Role, number>>;
    calls: (ToolCall & { step: number; result?: number })[];
    callOf?: ToolCall;
  };
}

export function motifInputAt(run: Trajectory, step: Step): MotifInput {
  const past = pastsBefore(run, step.index).before(step);
  const answered = past.callOf(step);
  return {
    kind: "motif-input",
    ...citationOf(run),
    step,
    past: {
      task: past.task,
      tools: [...past.tools],
      steps: past.steps.map(({ index }) => index),
      last: Object.fromEntries(past.steps.map(({ role, index }) => [role, index])),
      calls: past.calls().map((call) => ({ ...call, step: call.step.index, result: call.result?.index })),
      callOf: answered && { id: answered.id, name: answered.name, input: answered.input },
    },
  };
}
