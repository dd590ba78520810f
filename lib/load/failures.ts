// Decides which tool results failed. Motifs, hints, tables and views all read the answer from `Step.error`.

import { CallIndex } from "../model/call_index.ts";
import type { Step, ToolCall, Trajectory } from "../model/trajectory.ts";
import { ActionReader } from "../signals/action.ts";
import { failureInText } from "../signals/failure.ts";

/** These formats and APIs have no flag for a failure, so their tools start the result with `ERROR_PREFIX`. */
const FORMATS = new Set([
  "hindcast",
  "tensile",
  "openai-messages",
  "swe-agent",
  "atif",
  "agent-alibi",
  "tau-bench",
]);
const DIALECTS = /^(openai|ollama)/;
const ERROR_PREFIX = /^(Error(:| [A-Z]| executing)|Traceback \(most recent call last\))/;

const TIMED_OUT =
  /^(OBSERVATION:\s)?(EXECUTION TIMED OUT|The command '.*' was cancelled because it took more than|<exception>.* timed out after)/s;
const TIMED_OUT_AT_END = /^\[The command timed out after \d/m;
/** What a harness puts before the result of an action in text. */
const RESULT_LABEL =
  /^(Observation \d+:|API output:|<tool_response>|EXECUTION RESULT of \[.{1,80}\]:|\[.{1,300}\] Result:)\s*/;
const CLINE_FAILED = /\] Result:\s+The tool execution failed with the following error:\s+<error>\s*(.+)/;

/** Why a tool failed, if the harness says so in words of its own. Such a result has no exit code. */
function harnessFailure(text: string): string | undefined {
  const timedOut = text.startsWith("The last command <command>")
    ? text.includes("</command> timed out and has been killed")
    : TIMED_OUT.test(text.slice(0, 2000)) || TIMED_OUT_AT_END.test(text.slice(-500));
  return timedOut ? "timed out" : text[0] === "[" ? text.slice(0, 3000).match(CLINE_FAILED)?.[1] : undefined;
}

/** Takes a run's steps in order. It returns each one, or a copy with `error` if only its text shows a failure. */
export function failureMarker(format: string): (step: Step) => Step {
  const actions = new ActionReader();
  const threads: { dialect?: string; calls: CallIndex<ToolCall> }[] = [];
  return (step) => {
    const thread = threads[step.thread] ??= { calls: new CallIndex() };
    for (const call of step.toolCalls) thread.calls.set(call.id, call);
    if (step.role === "assistant") thread.dialect = step.call?.dialect;
    if (step.role !== "tool" || step.error !== undefined || step.text === "") return step;
    if (ERROR_PREFIX.test(step.text) && FORMATS.has(format) && DIALECTS.test(thread.dialect ?? "openai")) {
      return { ...step, error: step.text };
    }
    const call = thread.calls.get(step.toolCallId ?? "");
    const said = call?.inText ? step.text.replace(RESULT_LABEL, "") : step.text;
    const error = harnessFailure(step.text) ?? failureInText(said, call, actions);
    return error === undefined ? step : { ...step, error };
  };
}

/** The run with `error` on each result that failed. It is the same object if no step changed. */
export function withFailures(run: Trajectory): Trajectory {
  const steps = run.steps.map(failureMarker(run.format));
  return steps.every((step, index) => step === run.steps[index]) ? run : { ...run, steps };
}
