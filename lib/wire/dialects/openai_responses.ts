// OpenAI's Responses API. Over a WebSocket, a `response.create` message is the request.

import { asArray, asObject, asObjects, asString, type JsonObject } from "../../model/json.ts";
import type { Tool } from "../../model/trajectory.ts";
import { confidenceFromLogprobs } from "../confidence.ts";
import { editContent, hintPosition } from "../content.ts";
import type { Dialect, Message, Reply, TextEdit } from "../dialect.ts";
import {
  errorText,
  joinPieces,
  otherPiece,
  replyOf,
  roleOf,
  textOf,
  toolCall,
  toolResult,
} from "../message.ts";
import { readToolList, toolOf, type ToolShape, withToolList, writeToolList } from "../tools.ts";
import { readUsage, statedCost, withTier } from "../usage.ts";
import { readContent } from "./openai_chat.ts";

/** Tools that OpenAI defines but the agent runs. Their items are of the type `<tool>_call`. */
const CLIENT_TOOLS = ["local_shell", "shell", "apply_patch", "computer"];

function resultText({ output }: JsonObject): string {
  if (typeof output === "string" || output === undefined) return output ?? "";
  return textOf(readContent([output].flat())) || JSON.stringify(output);
}

function readItem(item: JsonObject): Message[] {
  const type = asString(item.type) ?? (item.role ? "message" : "item_reference");
  if (type === "message") return [joinPieces(roleOf(item.role), readContent(item.content))];
  if (type === "item_reference") return [{ ...joinPieces("assistant", []), reference: asString(item.id) }];
  if (type === "reasoning") {
    const parts = [...asObjects(item.summary), ...asObjects(item.content)];
    return [joinPieces("assistant", parts.map((part) => ({ reasoning: asString(part.text) })))];
  }
  if (type.endsWith("_call_output")) {
    return [toolResult(item.call_id ?? item.id, resultText(item), { failed: item.status === "failed" })];
  }
  const isDefinedByUser = type === "function_call" || type === "custom_tool_call";
  const name = isDefinedByUser ? item.name : CLIENT_TOOLS.find((tool) => type === `${tool}_call`);
  if (name === undefined) return [];
  const input = item.arguments ?? item.input ?? item.action ?? item.actions ?? item.operation;
  return [joinPieces("assistant", [{ call: toolCall(item.call_id ?? item.id, name, input) }])];
}

/** The kind of an item that holds no message, unless it is known to hold none. */
export function unreadItem(item: JsonObject): string | undefined {
  return readItem(item).length === 0 ? otherPiece(item.type, "item").unread : undefined;
}

function editItem(item: JsonObject, edit: TextEdit): JsonObject {
  if (item.role) return { ...item, content: editContent(item.content, roleOf(item.role), edit) };
  const isResult = String(item.type).endsWith("_call_output");
  return isResult ? { ...item, output: editContent(item.output, "tool", edit) } : item;
}

function readReply(body: JsonObject): Reply {
  const output = asObjects(body.output);
  const logprobs = output.flatMap((item) => asObjects(item.content)).flatMap((part) =>
    asArray(part.logprobs)
  );
  const messages = output.flatMap((item) => readItem({ role: "assistant", ...item }));
  const unread = [
    ...output.flatMap((item) => unreadItem(item) ?? []),
    ...messages.flatMap((each) => each.unread ?? []),
  ];
  return replyOf(messages, {
    unread: unread.length > 0 ? unread : undefined,
    ids: [body, ...output].flatMap(({ id }) => asString(id) ?? []),
    model: asString(body.model),
    stopReason: asString(asObject(body.incomplete_details).reason ?? body.status),
    usage: withTier(readUsage(body.usage), body.service_tier),
    cost: statedCost(body.usage),
    provider: asString(body.provider),
    confidence: confidenceFromLogprobs(logprobs, []),
    error: errorText(body.error),
  });
}

/** Adds a delta to an unfinished item. If the stream was cut, the deltas are the only record of that item. */
function extend(item: JsonObject, type: string, delta: string): JsonObject {
  const joined = (parts: unknown) => [{ text: textOf(readContent(parts), "assistant") + delta }];
  if (type.includes("arguments")) return { ...item, arguments: (asString(item.arguments) ?? "") + delta };
  if (type.includes("call_input")) return { ...item, input: (asString(item.input) ?? "") + delta };
  if (type.includes("summary")) return { type: "reasoning", ...item, summary: joined(item.summary) };
  return /text|refusal/.test(type) ? { type: "message", ...item, content: joined(item.content) } : item;
}

/** Some servers give every item the same index. */
function isNextCall(open: JsonObject | undefined, { type, item }: JsonObject): boolean {
  if (!open || !item) return false;
  const { call_id } = asObject(item);
  return String(type).endsWith(".added") || Boolean(open.call_id && call_id && call_id !== open.call_id);
}

function assemble(events: JsonObject[]): JsonObject {
  const response = asObject(events.findLast((event) => event.response)?.response);
  if (asArray(response.output).length) return response;
  // Some servers end with `output: []`, and a cut stream has no end at all.
  const items = new Map<unknown, JsonObject>();
  const earlier: JsonObject[] = [];
  let error = response.error;
  for (const event of events) {
    const key = event.output_index ?? event.item_id ?? asObject(event.item).id;
    if (isNextCall(items.get(key), event)) earlier.push(items.get(key)!);
    if (event.item) items.set(key, asObject(event.item));
    else if (event.type === "error") error = event.error ?? event;
    else if (typeof event.delta === "string") {
      items.set(key, extend(items.get(key) ?? {}, String(event.type), event.delta));
    }
  }
  return { ...response, error, output: [...earlier, ...items.values()] };
}

const definition: ToolShape = {
  read(entry) {
    if (entry.type === "namespace") return undefined;
    const builtIn = CLIENT_TOOLS.find((tool) => String(entry.type).startsWith(tool));
    return toolOf(entry.name ?? builtIn, entry.description, entry.parameters);
  },
  write({ name, description, parameters }, entry) {
    return entry.type && !entry.name ? entry : { type: "function", ...entry, name, description, parameters };
  },
};

function readTools(list: unknown): Tool[] {
  return readToolList(
    asObjects(list).flatMap((entry) => entry.type === "namespace" ? entry.tools : entry),
    definition,
  );
}

const isToolItem = (item: unknown) => asObject(item).type === "additional_tools";

/** Codex offers its tools in an item of the input. */
function toolList({ tools, input }: JsonObject): unknown {
  const added = asArray(input).filter(isToolItem).flatMap((item) => asArray(asObject(item).tools));
  return added.length ? [...asArray(tools), ...added] : tools;
}

/** Those of `tools` that a list had, each in its place and its namespace. `isNew` says which to add. */
function rewrittenList(list: unknown, tools: Tool[], isNew?: (tool: Tool) => boolean): unknown[] {
  const entries = asObjects(list).flatMap((entry) => {
    if (entry.type !== "namespace") return [entry];
    const inside = rewrittenList(entry.tools, tools);
    return inside.length ? [{ ...entry, tools: inside }] : [];
  });
  const names = new Set(readToolList(list, definition).map(({ name }) => name));
  return writeToolList(entries, tools.filter((tool) => names.has(tool.name) || isNew?.(tool)), definition);
}

/** A tool stays in the list, item or namespace that it was in. A new one joins the request's own list. */
function withTools(body: JsonObject, tools: Tool[]): JsonObject {
  const known = new Set(readTools(toolList(body)).map(({ name }) => name));
  const list = rewrittenList(body.tools, tools, ({ name }) => !known.has(name));
  if (!asArray(body.input).some(isToolItem)) return withToolList(body, list);
  const input = asArray(body.input).flatMap((item) => {
    if (!isToolItem(item)) return [item];
    const kept = rewrittenList(asObject(item).tools, tools);
    return kept.length ? [{ ...asObject(item), tools: kept }] : [];
  });
  return tools.length && !list.length
    ? { ...body, input, tools: undefined }
    : withToolList({ ...body, input }, list);
}

function replyItems({ output }: JsonObject): JsonObject[] {
  const items = asObjects(output);
  if (items.every((item) => item.type !== "reasoning" || item.encrypted_content)) return items;
  // Reasoning without its content is a reference that expires too, and an item's id would ask for it.
  const kept = items.filter((item) => item.type === "message" || item.call_id);
  return kept.map((item) => ({ ...item, id: undefined }));
}

export const openaiResponses: Dialect = {
  name: "openai-responses",
  matches: (path, body) =>
    path.endsWith("/responses") && ["input", "prompt", "previous_response_id"].some((field) => field in body),
  items: ({ input }) => typeof input === "string" ? [{ role: "user", content: input }] : asArray(input),
  withItems(body, input) {
    const staysText = typeof body.input === "string" && input.length === 1;
    return { ...body, input: staysText ? asObject(input[0]).content : input };
  },
  readItem,
  editItem,
  addHint: (items, hint) => items.toSpliced(hintPosition(items), 0, { role: "user", content: hint }),
  system: { read: (body) => body.instructions, write: (body, instructions) => ({ ...body, instructions }) },
  systemContent: (text) => text,
  toolList,
  readTools,
  withTools,
  stored: (body) => ({
    previous: asString(body.previous_response_id),
    conversation: asString(body.conversation) ?? asString(asObject(body.conversation).id),
    isWarmUp: body.generate === false,
  }),
  replyItems,
  unstored: (body) => ({ ...body, previous_response_id: undefined, conversation: undefined }),
  readReply,
  readUsage,
  assemble,
  finishes: ({ type }) => /^response\.(completed|done|incomplete|failed)$/.test(String(type)),
};
