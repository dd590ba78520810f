// The events that Cursor's CLI prints beside the envelope that it shares with Claude Code.

import { asObject, asString, isObject, type JsonObject } from "../../../model/json.ts";
import { asText, exitError } from "../../values.ts";

/** Of a shell call's many arguments, the rest is how Cursor parsed and sandboxed it. */
function inputOf(name: string, args: unknown): unknown {
  const { toolCallId: _id, ...input } = asObject(args);
  return name === "shell" ? { command: input.command } : input;
}

/** A tool's result is one field, named for how it went: `success`, `failure`, `rejected`, `error` and so on. */
function resultOf(result: unknown): JsonObject {
  const [outcome, body] = Object.entries(asObject(result)).find(([, value]) => isObject(value)) ??
    ["success", result];
  const { stdout, stderr, exitCode, content, errorMessage, error, reason, message } = asObject(body);
  const text = stdout !== undefined || stderr !== undefined || exitCode !== undefined
    ? [stdout, stderr, exitError(exitCode)].filter(Boolean).join("\n")
    : asString(content ?? errorMessage ?? error ?? reason ?? message) ?? asText(body);
  return { content: text, is_error: outcome !== "success" || exitError(exitCode) !== undefined };
}

/** The event as a line of Claude Code's. */
export function fromCursorEvent(event: JsonObject): JsonObject {
  const lineOf = (type: string, ...content: JsonObject[]) => ({ ...event, type, message: { content } });
  if (event.type === "thinking") {
    return lineOf("assistant", { type: "thinking", thinking: asText(event.text) });
  }
  if (event.type !== "tool_call") return event;
  const calls = Object.entries(asObject(event.tool_call));
  const [kind = "", call] = calls.find(([key]) => key.endsWith("ToolCall")) ?? calls[0] ?? [];
  const { name = kind.replace(/ToolCall$/, ""), args, arguments: written, result } = asObject(call);
  // Some ids have a second line, which only one of a call's two events may have.
  const [id] = asText(event.call_id).split("\n");
  return event.subtype === "started"
    ? lineOf("assistant", { type: "tool_use", id, name, input: written ?? inputOf(String(name), args) })
    : lineOf("user", { type: "tool_result", tool_use_id: id, ...resultOf(result) });
}
