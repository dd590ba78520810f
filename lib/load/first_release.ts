// A run as release 0.1 read it, by which the annotations and baselines that it stored are still matched.

import { inputText } from "../model/steps.ts";
import type { Step, Trajectory } from "../model/trajectory.ts";
import { firstRequest, typedText } from "./task.ts";
import { opensWithResult, withActionsAsText } from "./text_actions/text_actions.ts";

/** A message with several results was one step. So was the AI SDK's stored turn, with its text and none of its calls. */
function wholeTurn(steps: readonly Step[], last: Step, previous: number): Step {
  const earlier = steps.slice(previous + 1, last.index).filter(({ origin }) => origin === last.origin);
  if (earlier.length > 0 && opensWithResult(last.text)) {
    return { ...last, text: [...earlier, last].map(({ text }) => text).join("") };
  }
  if (last.role !== "assistant" || last.origin === undefined) return last;
  const results = steps[last.index + 1]?.origin === last.origin;
  if (earlier.length === 0 && !results) return last;
  const text = [...earlier, last].map(({ role, text }) => role === "assistant" ? text : "").join("");
  return { ...last, text, toolCalls: [] };
}

/** The steps under the numbers that they had. */
function formerStepsOf({ format, steps: now, threads, formerSteps }: Trajectory): Step[] {
  const steps = format === "mini-swe-agent" ? now : withActionsAsText(now);
  const system = steps.find(({ role }) => role === "system");
  const former = formerSteps?.map((index, at) =>
    index < 0 ? system ?? steps[0] : wholeTurn(steps, steps[index], formerSteps[at - 1] ?? -1)
  );
  return (former ?? steps).map((step, index) => {
    const { rewound, parent = 0 } = threads[step.thread] ?? {};
    return index === step.index && !rewound
      ? step
      : { ...step, index, thread: rewound ? parent : step.thread };
  });
}

/** tau-bench's task ids had no domain. */
export function formerTaskId(format: string, taskId: string | undefined): string | undefined {
  return format === "tau-bench" ? taskId?.replace(/^[\w-]+\//, "") : taskId;
}

export function asFirstRelease(run: Trajectory): Trajectory {
  const steps = formerStepsOf(run);
  // Only a Claude Code log's task was cleared of an editor's context.
  const isFirstPrompt = run.task === firstRequest(run.steps);
  const task = isFirstPrompt
    ? firstRequest(steps, run.format === "claude-code" ? typedText : String)
    : run.task;
  return { ...run, steps, task, taskId: formerTaskId(run.format, run.taskId), formerSteps: undefined };
}

/** What else release 0.1 may have made of a step: any unknown role was the assistant, a result in plain text was the user's, and streamed calls were fused. */
export function formerReadings(step: Step, format: string): Step[] {
  const fused = step.toolCalls.slice(0, 1).map((call) => ({
    ...call,
    input: step.toolCalls.map(inputText).join(""),
  }));
  // In Cline's sessions a prompt kept its tag, and most results were empty.
  const texts = format !== "cline"
    ? []
    : step.role === "tool"
    ? [""]
    : ["act", "plan", "yolo"].map((mode) => `<user_input mode="${mode}">${step.text}</user_input>`);
  return [
    step,
    { ...step, role: "assistant" },
    { ...step, role: "user" },
    { ...step, toolCalls: fused },
    ...texts.map((text) => ({ ...step, text })),
  ];
}
