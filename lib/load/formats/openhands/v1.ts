import { asObject, asObjects, asString, isObject, type JsonObject } from "../../../model/json.ts";
import type { Tool } from "../../../model/trajectory.ts";
import { ofType, toolCall, toolResult } from "../../../wire/message.ts";
import { toolOf } from "../../../wire/tools.ts";
import { parseMessage } from "../../messages/message.ts";
import { outputText } from "../../messages/parts.ts";
import { parseTools } from "../../messages/tools.ts";
import type { RunBuilder, StepDraft } from "../../run_builder.ts";
import { asText, asTime, exitError } from "../../values.ts";
import { paidByResponse } from "./metrics.ts";

const BOOKKEEPING =
  /^(ConversationStateUpdate|SystemPromptUpdate|Pause|Interrupt|Token|StreamingDelta|LLMCompletionLog|HookExecution)Event$|^Condensation/;

export function isV1Event(value: unknown): value is JsonObject {
  return isObject(value) && "source" in value &&
    /(Event|Observation|^Condensation\w*)$/.test(asString(value.kind) ?? "");
}

export function stepsOfV1(
  events: JsonObject[],
  stats: unknown,
  model: string | undefined,
  run: RunBuilder,
): StepDraft[] {
  const paid = paidByResponse(stats);
  const replies = new Map<unknown, StepDraft>();
  const steps: StepDraft[] = [];
  for (const [place, event] of events.entries()) {
    if (event.kind === "SystemPromptEvent") run.addTools(asObjects(event.tools).flatMap(toolsOf));
    const id = event.llm_response_id;
    const drafts = draftsOf(event);
    if (drafts.length === 0 && !BOOKKEEPING.test(String(event.kind))) {
      run.skip(ofType("event", event.kind), `event ${place}`);
    }
    for (const draft of drafts) {
      const reply = replies.get(id);
      if (reply && event.kind === "ActionEvent") {
        reply.toolCalls?.push(...draft.toolCalls ?? []);
        continue;
      }
      const modelIfReply = draft.role === "assistant" && { model };
      const step = { ...draft, ...modelIfReply, ...paid.get(id), end: asTime(event.timestamp) };
      steps.push(step);
      paid.delete(id);
      if (id && step.role === "assistant") replies.set(id, step);
    }
  }
  return steps;
}

function draftsOf(event: JsonObject): StepDraft[] {
  const { tool_call_id: id, tool_name: name } = event;
  switch (event.kind) {
    case "SystemPromptEvent":
      return [{ role: "system", text: textOf([event.system_prompt, event.dynamic_context]) }];
    case "MessageEvent":
      return parseMessage(event.llm_message).map((draft) => ({
        ...draft,
        injected: event.source === "environment",
      }));
    case "ActionEvent": {
      const { arguments: input } = asObject(asObject(event.tool_call).function ?? event.tool_call);
      const reasoning = asString(event.reasoning_content) ||
        asObjects(event.thinking_blocks).map(({ thinking }) => asText(thinking)).join("");
      const toolCalls = [toolCall(id, name, input ?? event.action)];
      return [{ role: "assistant", text: textOf(event.thought), reasoning, toolCalls }];
    }
    case "ObservationEvent": {
      const { content, output, is_error, error, exit_code, ...rest } = asObject(event.observation);
      const text = content === undefined ? asText(output ?? rest) : asString(content) ?? textOf(content);
      const result = toolResult(id, text, { name, failed: Boolean(is_error || error) });
      return [{ ...result, error: result.error ?? exitError(exit_code) }];
    }
    case "AgentErrorEvent":
    case "UserRejectObservation":
      return [toolResult(id, asText(event.error ?? event.rejection_reason), { name, failed: true })];
    case "Condensation":
      return [{ role: "user", text: asText(event.summary), injected: true }];
    case "ConversationErrorEvent":
      return [{ role: "span", name: asString(event.code), error: asText(event.detail) || "failed" }];
    default:
      return [];
  }
}

function textOf(content: unknown): string {
  const parts = asObjects(content);
  return parts.map((part) => asString(part.text) ?? (part.type === "image" ? "[image]" : outputText([part])))
    .join("\n");
}

/** The SDK saves a tool's title and description, and leaves its schema in the code. */
function toolsOf(tool: JsonObject): Tool[] {
  if (tool.function) return parseTools([tool]);
  const { name, inputSchema } = asObject(tool.mcp_tool);
  const defined = toolOf(name ?? tool.name ?? tool.title, tool.description, inputSchema);
  return defined ? [defined] : [];
}
