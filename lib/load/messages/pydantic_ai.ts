// Pydantic AI stores a run as requests and responses, whose parts say who spoke.

import { asObject, asObjects, type JsonObject } from "../../model/json.ts";
import { mediaPlaceholder } from "../../wire/message.ts";

/** Tools that the provider ran, and notes on how the agent was set up. */
const NOT_SAID = /^(builtin-tool-|instruction)|-delta$/;

export function isPydanticMessage({ kind, parts }: JsonObject): boolean {
  return (kind === "request" || kind === "response") && asObjects(parts).some((part) => part.part_kind);
}

/** A request or a response as plain messages. */
export function fromPydantic(message: JsonObject): JsonObject[] {
  const parts = asObjects(message.parts).filter(({ part_kind }) => !NOT_SAID.test(String(part_kind)));
  if (message.kind === "request") return parts.map(requestMessage);
  const { model_name, usage, finish_reason, provider_details } = message;
  // `details` repeats the provider's own counts, which follow other rules.
  const { details: _details, ...counts } = asObject(usage);
  const { service_tier } = asObject(provider_details);
  const content = parts.map(responsePart);
  return [{ role: "assistant", content, model: model_name, usage: counts, finish_reason, service_tier }];
}

function responsePart({ part_kind: type, content, tool_name, args, tool_call_id }: JsonObject): JsonObject {
  if (type === "tool-call") return { type: "tool_call", id: tool_call_id, name: tool_name, args };
  return type === "file" ? promptPart(content) : { type, content };
}

function promptPart(value: unknown): JsonObject {
  const { kind, media_type, content } = asObject(value);
  if (typeof value === "string" || kind === "text-content") return { type: "text", text: content ?? value };
  return { type: "text", text: kind === "cache-point" ? "" : mediaPlaceholder(media_type ?? kind) };
}

function requestMessage(
  { part_kind: type, content, tool_name, tool_call_id, outcome }: JsonObject,
): JsonObject {
  if (type === "system-prompt") return { role: "system", content };
  if (type === "user-prompt") return { role: "user", content: [content].flat().map(promptPart) };
  const isRetry = String(type).startsWith("retry-");
  if (tool_name) {
    const is_error = isRetry || (outcome !== undefined && outcome !== "success");
    return { role: "tool", name: tool_name, tool_call_id, content, is_error };
  }
  return { role: "user", content: [{ type: isRetry ? "text" : type, content }], injected: true };
}
