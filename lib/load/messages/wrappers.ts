// Takes a message out of what a framework or a store has put around it.

import {
  asArray,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../model/json.ts";

export function unwrapped(message: JsonObject): JsonObject {
  if (isWholeAnswer(message)) return messageInBody(message);
  // Mastra keeps the AI SDK's message inside `content`, and a database's row has the parts as JSON text.
  if (asObject(message.content).format === 2) {
    return { ...message, content: null, ...asObject(message.content) };
  }
  if (typeof message.parts === "string") return { ...message, parts: parseIfJson(message.parts) };
  // Koog writes a reply's calls as the JSON text of its content, under any role.
  if (asString(message.content)?.startsWith('[{"function":{"name":')) {
    const calls = asObjects(parseIfJson(message.content));
    if (calls[0]?.id) return { role: "assistant", tool_calls: calls };
  }
  // OpenAI's Agents SDK for JavaScript spells the Responses API's items in its own way.
  if (message.callId) {
    return {
      ...message,
      call_id: message.callId,
      type: asString(message.type)?.replace(/_result$/, "_output"),
    };
  }
  // LangChain wraps a message in its constructor, or in `data`.
  if (message.lc && isObject(message.kwargs)) return { type: asArray(message.id).at(-1), ...message.kwargs };
  return !message.role && isObject(message.data) && "content" in message.data
    ? { type: message.type, ...message.data }
    : message;
}

/** A script may list the provider's whole answer as the assistant's message. */
export function isWholeAnswer(value: unknown): boolean {
  return isObject(value) && !value.role &&
    Boolean(value.choices ?? value.candidates ?? value.object === "response");
}

function messageInBody(
  { choices, candidates, modelVersion, model_version, ...body }: JsonObject,
): JsonObject {
  const { message, content, finish_reason, finishReason } = asObjects(choices ?? candidates)[0] ?? {};
  const facts = { model: modelVersion ?? model_version, finish_reason: finish_reason ?? finishReason };
  return { ...facts, ...body, ...asObject(message ?? content) };
}
