import { withActionsAsText } from "../../load/text_actions/text_actions.ts";
import type { JsonObject } from "../../model/json.ts";
import { focusedSteps, inputText } from "../../model/steps.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";

/** One conversation in OpenAI's chat shape for each thread. Spans, decisions and rewound turns have no place in it. */
export function conversationsOf(run: Trajectory): JsonObject[] {
  const spoken = withActionsAsText(focusedSteps(run))
    .filter(({ role, thread }) => role !== "span" && !run.threads[thread]?.rewound);
  const threads = Map.groupBy(spoken, ({ thread }) => thread);
  const tools = run.tools.map((tool) => ({ type: "function", function: tool }));
  return [...threads.values()].map((steps, position) => ({
    ...position === 0
      ? { id: run.id, task: run.task, taskId: run.taskId, outcome: run.outcome }
      : { id: `${run.id}/thread-${steps[0].thread}` },
    metadata: run.metadata ?? {},
    model: steps.findLast(({ model }) => model)?.model,
    messages: steps.flatMap(messageOf),
    tools: tools.length > 0 ? tools : undefined,
  }));
}

function messageOf({ role, text, toolCalls, toolCallId, reasoning, error }: Step): JsonObject[] {
  // The API takes a tool message only as the answer to a call.
  if (role === "tool") {
    return [toolCallId ? { role, tool_call_id: toolCallId, content: text } : { role: "user", content: text }];
  }
  if (error !== undefined && !text && toolCalls.length === 0) return [];
  const calls = toolCalls.map((call) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: inputText(call) },
  }));
  return [{
    role,
    content: text || (calls.length > 0 ? null : ""),
    reasoning_content: reasoning,
    tool_calls: calls.length > 0 ? calls : undefined,
  }];
}
