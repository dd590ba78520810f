// Logs hold messages in any provider's or framework's shape, and often in a blend of two.

import {
  asArray,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../model/json.ts";
import type { Role } from "../../model/trajectory.ts";
import type { Message } from "../../wire/dialect.ts";
import { anthropic, bedrock, gemini, openaiChat, openaiResponses } from "../../wire/dialects.ts";
import { errorText, joinReplies, messagesOf, roleOf, toolResult } from "../../wire/message.ts";
import { unreadItem } from "../../wire/dialects/openai_responses.ts";
import type { StepDraft } from "../run_builder.ts";
import { withResultsApart } from "../text_actions/text_actions.ts";
import { asText } from "../values.ts";
import { outputText, readPart } from "./parts.ts";
import { fromPydantic, isPydanticMessage } from "./pydantic_ai.ts";
import { readUiParts, uiPartsOf } from "./ui_parts.ts";
import { spendingIn } from "./usage.ts";
import { isWholeAnswer, unwrapped } from "./wrappers.ts";

/** Other names for roles, among them LangChain's classes in lower case. */
const ROLES = new Map<string, Role>([
  ...["system", "developer", "user", "assistant", "model", "tool", "function"].map((name) =>
    [name, roleOf(name)] as const
  ),
  ["human", "user"],
  ["ai", "assistant"],
  ["gpt", "assistant"],
  ["agent", "assistant"],
  ["observation", "tool"],
  ["ipython", "tool"],
]);
/** Roles that are understood, but are too plain a word to tell by a `type` that a value is a message. */
const OTHER_ROLES: [RegExp, Role][] = [
  [/^(chat)?bot$|^(function|tool)[_ -]?call$|^aimessage(chunk)?$/, "assistant"],
  [/^customer$|^humanmessage$/, "user"],
  [/^(tool|function)[_ -]?(result|response|output|return|message)s?$|^env(ironment)?$/, "tool"],
];
const CALLS_FIELD = /^(tool|function)_?(call|use|request|invocation|execution)s?$/i;
const CONTENT_FIELD = /^(message|text|body|blocks|chunks|contents|items|output|(tool_?)?results?|response)$/i;
const RESPONSES_ITEM = /^(reasoning|item_reference|\w+_call(_output|_result)?)$/;

export function isMessage(value: unknown): boolean {
  const message = messageIn(value);
  return isResponsesItem(message) || message.object === "response" || isPydanticMessage(message) ||
    (speakerOf(message) !== undefined && hasContent(message));
}

/** The steps of one message: one, or one for each tool result in it. Nothing if it is no message. */
export function parseMessage(value: unknown): StepDraft[] {
  const message = messageIn(value);
  if (isResponsesItem(message)) return openaiResponses.readItem(message);
  if (message.object === "response") return [{ ...openaiResponses.readReply(message), role: "assistant" }];
  if (isPydanticMessage(message)) {
    return fromPydantic(message).flatMap((plain) =>
      parseMessage(plain).map((draft) => ({ ...draft, injected: plain.injected === true }))
    );
  }
  const speaker = speakerOf(message);
  if (speaker === undefined) return [];
  const known = roleNamed(speaker, message);
  const role = known ?? "assistant";
  const uiParts = role === "assistant" && uiPartsOf(message);
  if (uiParts) return readTurn(message, uiParts);
  const drafts: StepDraft[] = readBody(message, role);
  const said = drafts.at(-1);
  const unread = said && unreadField(message, said);
  if (unread) said.unread = [...said.unread ?? [], unread];
  if (said?.role !== role || role === "tool") return drafts;
  said.name = asString(message.name) ?? (known ? undefined : speaker);
  if (!known) said.hasUnknownRole = true;
  if (role === "assistant") addReplyFacts(said, message);
  return drafts;
}

/** A field that seems to hold a message's calls or its content, where none were read. */
function unreadField(message: JsonObject, { role, text, toolCalls = [] }: StepDraft): string | undefined {
  const lacksCalls = role === "assistant" && toolCalls.length === 0;
  const lacksContent = !text && toolCalls.length === 0;
  if (!lacksCalls && !lacksContent) return undefined;
  const name = Object.keys(message).find((key) =>
    ((lacksCalls && CALLS_FIELD.test(key)) || (lacksContent && CONTENT_FIELD.test(key))) &&
    Object.keys(message[key] ?? {}).length > 0
  );
  return name && `field "${name}"`;
}

function roleNamed(speaker: string, { tool_call_id }: JsonObject): Role | undefined {
  const name = speaker.toLowerCase();
  return ROLES.get(name) ?? OTHER_ROLES.find(([pattern]) => pattern.test(name))?.[1] ??
    (tool_call_id ? "tool" : undefined);
}

/** The message's facts are those of the whole turn, and go to its last reply. */
function readTurn(message: JsonObject, parts: JsonObject[]): StepDraft[] {
  const drafts: StepDraft[] = readUiParts(parts);
  const last = drafts.findLast(({ role }) => role === "assistant")!;
  addReplyFacts(last, message);
  return drafts.map((draft) => draft === last ? draft : { ...draft, isNewlyRead: true });
}

/** The steps of a message list, each with its position in it. */
export function parseMessages(messages: readonly unknown[], warn?: (message: string) => void): StepDraft[] {
  const steps: StepDraft[] = [];
  let inItems = false;
  messages.forEach((message, origin) => {
    const isItem = isResponsesItem(asObject(message));
    const drafts = parseMessage(message);
    if (drafts.length === 0 && !isItem) warn?.(`message ${origin}: not a message; skipped`);
    const unread = isItem && drafts.length === 0 && unreadItem(asObject(message));
    if (unread) warn?.(`message ${origin}: unknown ${unread}; skipped`);
    for (const draft of drafts.length === 1 ? withResultsApart(drafts[0]) : drafts) {
      const last = steps.at(-1);
      if (last?.role === "assistant" && draft.role === "assistant" && (isItem || inItems)) {
        steps[steps.length - 1] = joinReplies([last, draft] as Message[])[0];
        continue;
      }
      if (isInjected(draft, last)) draft.injected = true;
      if (isWholeAnswer(message)) draft.isNewlyRead = true;
      draft.origin = origin;
      steps.push(draft);
    }
    inItems = isItem;
  });
  return steps;
}

/** Where a tool message cannot hold an image, harnesses send it on in the user's name. */
function isInjected({ role, text = "" }: StepDraft, last: StepDraft | undefined): boolean {
  if (role !== "user") return false;
  const isReminder = text.startsWith("<system-reminder>") && text.trimEnd().endsWith("</system-reminder>");
  return isReminder || (last?.role === "tool" && text.includes("[image]"));
}

/** LangChain may write a message as a pair. */
function messageIn(value: unknown): JsonObject {
  if (!Array.isArray(value)) return unwrapped(asObject(value));
  return value.length === 2 && ROLES.has(value[0]) ? { role: value[0], content: value[1] } : {};
}

function speakerOf({ role, type, from }: JsonObject): string | undefined {
  if (typeof role === "string") return role;
  const named = asString(type ?? from)?.replace(/Message(Chunk)?$/, "").toLowerCase();
  return named !== undefined && (ROLES.has(named) || (from && named === "function_call")) ? named : undefined;
}

function hasContent(message: JsonObject): boolean {
  return "content" in message || "parts" in message || "tool_calls" in message ||
    "function_call" in message ||
    ("from" in message && "value" in message);
}

function isResponsesItem(item: JsonObject): boolean {
  return item.role === undefined && typeof item.type === "string" && RESPONSES_ITEM.test(item.type) &&
    ("call_id" in item || "id" in item || "summary" in item);
}

function readBody(message: JsonObject, role: Role): Message[] {
  const content = (message.content || message.parts) ?? message.content ?? message.value;
  const calls = callsOf(message);
  if (message.from === "function_call" && calls) return openaiChat.readItem({ role, tool_calls: calls });
  if (role === "tool" && !asObjects(content).some(isResultPart)) return [readResult(message, content)];
  const [plain] = openaiChat.readItem({ ...message, role, content: asString(content), tool_calls: calls });
  if (typeof content === "string" || content === undefined || content === null) return [plain];

  const messages = readParts(Array.isArray(content) ? content : [content], role, "parts" in message);
  const said = messages[messages.length - 1];
  // LangChain has each call twice: as the provider's block, and in a list of its own.
  if (plain.toolCalls.length > 0) said.toolCalls = plain.toolCalls;
  said.reasoning ||= plain.reasoning;
  if (plain.toolCalls.length > 0) said.unread = said.unread?.filter((kind) => !/call|tool_use/.test(kind));
  if (isObject(content) && content.type === undefined && !said.text) {
    Object.assign(said, { text: asText(content), unread: undefined });
  }
  return messages;
}

function readParts(parts: unknown[], role: Role, isGeminiField: boolean): Message[] {
  const blocks = asObjects(parts);
  const isUntyped = blocks.length > 0 && blocks.every(({ type }) => type === undefined);
  if (isUntyped) {
    return isGeminiField ? gemini.readItem({ role, parts }) : bedrock.readItem({ role, content: parts });
  }
  // Inspect calls a tool that the provider ran `tool_use` too, and gives it a `tool_type`.
  const isAnthropic = blocks.some(({ type, tool_type }) =>
    type === "tool_result" || (type === "tool_use" && !tool_type)
  );
  return isAnthropic ? anthropic.readItem({ role, content: parts }) : messagesOf(role, parts.map(readPart));
}

function isResultPart(part: JsonObject): boolean {
  return /^(tool|function)[-_](result|call_response)$/.test(String(part.type)) ||
    "functionResponse" in part ||
    "function_response" in part || "toolResult" in part;
}

function readResult(message: JsonObject, content: unknown): Message {
  const reason = message.error === true ? undefined : errorText(message.error);
  const id = message.tool_call_id ?? message.toolCallId ?? asArray(message.tool_call_ids)[0];
  const result = toolResult(id, outputText(content) || reason || "", {
    name: message.name ?? message.tool_name ?? message.function,
    failed: message.status === "error" || message.is_error === true || message.error === true,
  });
  return reason ? { ...result, error: reason } : result;
}

/** The message's calls in OpenAI's shape. Frameworks flatten it, each in its own way. */
function callsOf(message: JsonObject): JsonObject[] | undefined {
  // ShareGPT has them as the JSON text of a message of their own.
  const written = message.from === "function_call" ? [parseIfJson(message.value)].flat() : undefined;
  const listed = [
    ...asObjects(message.tool_calls ?? message.toolCalls ?? written),
    ...asObjects(message.invalid_tool_calls),
  ];
  const { tool_calls, function_call } = asObject(message.additional_kwargs);
  const calls = listed.length > 0 ? listed : asObjects(tool_calls ?? [function_call]);
  if (calls.length === 0) return;
  return calls.map((call) => {
    if (isObject(call.function) || isObject(call.custom)) return call;
    const name = call.name ?? call.function ?? call.toolName;
    return {
      id: call.id ?? call.toolCallId,
      function: { name, arguments: call.arguments ?? call.args ?? call.input ?? call.parameters },
    };
  });
}

function addReplyFacts(reply: StepDraft, message: JsonObject): void {
  const [meta, own] = [asObject(message.response_metadata), asObject(message.metadata)];
  reply.model = asString(message.model ?? meta.model_name ?? meta.model ?? own.model ?? own.modelId);
  reply.stopReason = asString(
    message.finish_reason ?? message.stop_reason ?? message.stopReason ?? meta.finish_reason ??
      meta.stop_reason,
  );
  reply.error = errorText(message.error);
  reply.reasoning ||= asString(asObject(message.additional_kwargs).reasoning_content);
  Object.assign(reply, spendingIn(message, own, meta));
}
