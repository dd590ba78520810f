// Writes a conversation from any source as OpenAI chat messages, which nearly every server accepts.

import type { JsonObject } from "../model/json.ts";
import { inputText, resultsOf } from "../model/steps.ts";
import type { Tool } from "../model/trajectory.ts";
import type { Message } from "./dialect.ts";
import { openaiChat } from "./dialects.ts";
import { schemaOf } from "./tools.ts";

const NO_RESULT = "[no result was recorded]";

/** Providers refuse a call whose result does not follow at once, and a result with no call. */
function chatMessages(messages: Message[]): JsonObject[] {
  const results = resultsOf(messages);
  const paired = new Set(results.values());
  return messages.flatMap((message): JsonObject[] => {
    const { role, text, toolCalls } = message;
    if (role === "span" || paired.has(message) || (!text && !toolCalls.length)) return [];
    if (role !== "assistant" || !toolCalls.length) {
      return [{ role: role === "tool" ? "user" : role, content: text }];
    }
    const tool_calls = toolCalls.map((call) => ({
      id: call.id,
      type: "function",
      function: { name: call.name, arguments: inputText(call) },
    }));
    const answers = toolCalls.map((call) => ({
      role: "tool",
      tool_call_id: call.id,
      content: results.get(call)?.text ?? NO_RESULT,
    }));
    return [{ role, content: text || null, tool_calls }, ...answers];
  });
}

/** The model saw such a call as its own text, and the result as a user's message. */
function withoutCallsInText(message: Message): Message {
  return { ...message, toolCalls: message.toolCalls.filter(({ inText }) => !inText) };
}

export function chatBody(
  model: string,
  system: string,
  messages: Message[],
  tools: readonly Tool[],
): JsonObject {
  const opening = system ? [{ role: "system", content: system }] : [];
  const body = { model, messages: [...opening, ...chatMessages(messages.map(withoutCallsInText))] };
  return openaiChat.withTools(body, tools.map((tool) => ({ ...tool, parameters: schemaOf(tool) })));
}
