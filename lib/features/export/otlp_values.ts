// OTLP's JSON encoding, and the GenAI conventions' shape for a message.

import type { JsonObject } from "../../model/json.ts";
import type { Step } from "../../model/trajectory.ts";

/** A number is an integer unless it is wrapped as a `Real`, so that a key keeps one type. */
export type Real = { real: number | undefined };
export type Attributes = Record<string, string | number | boolean | string[] | Real | undefined>;

export function encodeAttributes(attributes: Attributes): JsonObject[] {
  return Object.entries(attributes).flatMap(([key, given]) => {
    const value = encodeValue(given);
    return value ? [{ key, value }] : [];
  });
}

function encodeValue(value: Attributes[string]): JsonObject | undefined {
  if (value === undefined) return;
  // Protobuf refuses half of a surrogate pair.
  if (typeof value === "string") return { stringValue: value.toWellFormed() };
  if (typeof value === "number") return { intValue: String(Math.round(value)) };
  if (typeof value === "boolean") return { boolValue: value };
  if (Array.isArray(value)) return { arrayValue: { values: value.map(encodeValue) } };
  return value.real === undefined ? undefined : { doubleValue: value.real };
}

export function nanoseconds(microseconds: number): string {
  return String(BigInt(microseconds) * 1000n);
}

export function genAiMessage({ role, name, text, reasoning, toolCalls, toolCallId }: Step): JsonObject {
  if (role === "tool") {
    return { role, parts: [{ type: "tool_call_response", id: toolCallId, name, response: text }] };
  }
  const parts = [
    ...reasoning ? [{ type: "reasoning", content: reasoning }] : [],
    ...text ? [{ type: "text", content: text }] : [],
    ...toolCalls.map(({ id, name, input }) => ({ type: "tool_call", id, name, arguments: input })),
  ];
  return { role, name, parts };
}
