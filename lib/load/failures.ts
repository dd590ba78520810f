// Decides which tool results failed. Motifs, hints, tables and views all read the answer from `Step.error`.

import type { Step, ToolCall, Trajectory } from "../model/trajectory.ts";
import { ActionReader } from "../signals/action.ts";
import { failureInText } from "../signals/failure.ts";

/** These formats and APIs have no flag for a failure, so their tools start the result with `ERROR_PREFIX`. */
const FORMATS = new Set(["hindcast", "tensile", "openai-messages", "swe-agent", "atif", "agent-alibi"]);
const DIALECTS = /^(openai|ollama)/;
const ERROR_PREFIX = /^(Error(:| [A-Z]| executing)|Traceback \(most recent call last\))/;

/** Takes a run's steps in order. It returns each one, or a copy with `error` if only its text shows a failure. */
export function failureMarker(format: string): (step: Step) => Step {
  const actions = new ActionReader();
  const threads: { dialect?: string; calls: Map<string, ToolCall> }[] = [];
  return (step) => {
    const thread = threads[step.thread] ??= { calls: new Map() };
    for (const call of step.toolCalls) thread.calls.set(call.id, call);
    if (step.role === "assistant") thread.dialect = step.call?.dialect;
    if (step.role !== "tool" || step.error !== undefined) return step;
    if (ERROR_PREFIX.test(step.text) && FORMATS.has(format) && DIALECTS.test(thread.dialect ?? "openai")) {
      return { ...step, error: step.text };
    }
    const call = thread.calls.get(step.toolCallId ?? "");
    const error = failureInText(step.text, call, actions);
    return error === undefined ? step : { ...step, error };
  };
}

/** The run with `error` on each result that failed. It is the same object if no step changed. */
export function withFailures(run: Trajectory): Trajectory {
  const steps = run.steps.map(failureMarker(run.format));
  return steps.every((step, index) => step === run.steps[index]) ? run : { ...run, steps };
}
