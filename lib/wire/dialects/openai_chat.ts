// OpenAI's chat completions, and the many APIs that copy them with small differences.

import { asArray, asObject, asObjects, asString, type JsonObject } from "../../model/json.ts";
import { confidenceFromLogprobs } from "../confidence.ts";
import { editContent, hintPosition } from "../content.ts";
import type { Dialect, Message, Reply } from "../dialect.ts";
import {
  errorText,
  joinPieces,
  mediaPlaceholder,
  otherPiece,
  type Piece,
  replyOf,
  resultOfPieces,
  roleOf,
  textOf,
  toolCall,
} from "../message.ts";
import { isMistral } from "../models.ts";
import { assembleCalls } from "../streamed_calls.ts";
import { readToolList, toolOf, type ToolShape, withToolList, writeToolList } from "../tools.ts";
import { readUsage, statedCost, withTier } from "../usage.ts";

/** The content of a message, in either of OpenAI's APIs. */
export function readContent(content: unknown): Piece[] {
  if (!Array.isArray(content)) return [{ text: asString(content) }];
  return content.map((entry) => {
    const part = asObject(entry);
    if (part.type === "thinking") return { reasoning: textOf(readContent(part.thinking), "assistant") };
    const text = asString(part.text ?? part.refusal ?? entry);
    const isMedia = /image|audio|video|file|document|screenshot/.test(String(part.type));
    if (text === undefined && !isMedia) return /text$/.test(String(part.type)) ? {} : otherPiece(part.type);
    return { text: text ?? mediaPlaceholder(part.type) };
  });
}

function reasoningOf(message: JsonObject): string {
  return asString(message.reasoning_content) || asString(message.reasoning) || asString(message.thinking) ||
    asObjects(message.reasoning_details).map((detail) => asString(detail.text ?? detail.summary) ?? "").join(
      "",
    );
}

function callsOf(message: JsonObject): JsonObject[] {
  return message.function_call && !message.tool_calls
    ? [{ function: message.function_call }]
    : asObjects(message.tool_calls);
}

function readItem(message: JsonObject): Message[] {
  const role = roleOf(message.role);
  const pieces = [
    ...readContent(message.content),
    ...asArray(message.images).map(() => ({ text: "[image]" })),
  ];
  if (role === "tool") {
    return [resultOfPieces(message.tool_call_id, pieces, { name: message.name ?? message.tool_name })];
  }
  const spoken = asString(message.refusal) ?? asString(asObject(message.audio).transcript);
  pieces.push({ text: spoken, reasoning: reasoningOf(message) });
  for (const call of callsOf(message)) {
    const { name, arguments: json, input } = asObject(call.function ?? call.custom);
    pieces.push({ call: toolCall(call.id, name, json ?? input) });
  }
  const name = asString(message.name);
  return [{ ...joinPieces(role, pieces), ...(name && { name }) }];
}

function firstChoice(body: JsonObject): JsonObject {
  return asObjects(body.choices).find((choice) => !choice.index) ?? {};
}

function readReply(body: JsonObject): Reply {
  const choice = firstChoice(body);
  const messages = readItem({ ...asObject(choice.message), role: "assistant" });
  return replyOf(messages, {
    model: asString(body.model),
    stopReason: asString(choice.finish_reason),
    usage: withTier(readUsage(body.usage), body.service_tier),
    cost: statedCost(body.usage),
    provider: asString(body.provider),
    confidence: confidenceFromLogprobs(asObject(choice.logprobs).content, messages[0].toolCalls),
    error: asObjects(body.choices).length ? errorText(choice.error) : "The reply has no choices.",
  });
}

function assemble(chunks: JsonObject[]): JsonObject {
  const body: JsonObject = {};
  const choice: JsonObject = {};
  const [calls, logprobs]: JsonObject[][] = [[], []];
  const [images, others]: unknown[][] = [[], []];
  let [content, reasoning] = ["", ""];
  for (const chunk of chunks) {
    body.model ||= chunk.model;
    body.provider ||= chunk.provider;
    body.service_tier = chunk.service_tier ?? body.service_tier;
    body.usage = chunk.usage ?? asObject(chunk.x_groq).usage ?? firstChoice(chunk).usage ?? body.usage;
    const piece = firstChoice(chunk);
    const delta = asObject(piece.delta);
    for (const part of readContent(delta.content ?? delta.refusal)) {
      content += part.text ?? "";
      reasoning += part.reasoning ?? "";
    }
    content += asString(asObject(delta.audio).transcript) ?? "";
    images.push(...asArray(delta.images));
    others.push(...asArray(delta.content).filter((part) => readContent([part])[0].unread));
    reasoning += reasoningOf(delta);
    calls.push(...callsOf(delta));
    logprobs.push(...asObjects(asObject(piece.logprobs).content));
    choice.finish_reason = piece.finish_reason || choice.finish_reason;
    choice.error ??= piece.error;
  }
  const message = {
    content: others.length > 0 ? [content, ...others] : content,
    images,
    reasoning,
    tool_calls: assembleCalls(calls),
  };
  return { ...body, choices: [{ ...choice, message, logprobs: { content: logprobs } }] };
}

const definition: ToolShape = {
  read: (entry) => toolOf(entry.name, entry.description, entry.parameters),
  write: ({ name, description, parameters }, entry) => ({ ...entry, name, description, parameters }),
};

const wrappedDefinition: ToolShape = {
  read: (entry) => definition.read(asObject(entry.function ?? entry.custom ?? entry)),
  write(tool, entry) {
    const key = entry.custom ? "custom" : "function";
    return { type: key, ...entry, [key]: definition.write(tool, asObject(entry[key])) };
  },
};

function addHint(items: unknown[], hint: string, model?: string): unknown[] {
  const position = hintPosition(items);
  const last = asObject(items[position - 1]);
  // Mistral's models refuse a user's message straight after a tool result.
  if (last.role === "tool" && isMistral(model)) {
    const content = Array.isArray(last.content)
      ? [...last.content, { type: "text", text: hint }]
      : `${last.content ?? ""}\n\n${hint}`;
    return items.with(position - 1, { ...last, content });
  }
  return items.toSpliced(position, 0, { role: "user", content: hint });
}

/** Gateways pass Claude's signed thinking on in fields of their own. */
function withoutSignedReasoning(item: JsonObject): JsonObject {
  const isSigned = item.thinking_blocks ||
    asObjects(item.reasoning_details).some(({ format }) => String(format).startsWith("anthropic"));
  return isSigned ? { ...item, thinking_blocks: undefined, reasoning_details: undefined } : item;
}

export const openaiChat: Dialect = {
  name: "openai-chat",
  matches: (path, body) => path.endsWith("/chat/completions") && Array.isArray(body.messages),
  items: (body) => asArray(body.messages),
  withItems: (body, messages) => ({ ...body, messages }),
  readItem,
  editItem: (item, edit) => ({ ...item, content: editContent(item.content, roleOf(item.role), edit) }),
  addHint,
  withoutSignedReasoning,
  systemContent: (text) => text,
  toolList: (body) => body.tools ?? body.functions,
  readTools: (list) => readToolList(list, wrappedDefinition),
  withTools: (body, tools) =>
    body.functions && !body.tools
      ? { ...body, functions: writeToolList(body.functions, tools, definition) }
      : withToolList(body, writeToolList(body.tools, tools, wrappedDefinition)),
  modelInUrl: /(?<=\/deployments\/)[^/?]+/,
  readReply,
  readUsage,
  assemble,
  finishes: (chunk) => Boolean(firstChoice(chunk).finish_reason),
};
