import { asObject, asString, parseIfJson, withoutUndefined } from "../model/json.ts";
import { excerpt } from "../model/text.ts";
import type { Role, ToolCall } from "../model/trajectory.ts";
import type { Message, Reply } from "./dialect.ts";

/** What one content block holds. A block that holds nothing for a step, such as a cache marker, is `{}`. */
export interface Piece {
  text?: string;
  reasoning?: string;
  call?: ToolCall;
  result?: Message;
  /** The kind of a block that was not understood. */
  unread?: string;
}

/** Names a kind of part by its `type`, as in `part of type "hologram"`. */
export function ofType(noun: string, type: unknown): string {
  return typeof type === "string" ? `${noun} of type "${excerpt(type, 40)}"` : `${noun} with no type`;
}

/** Parts that hold nothing for a step: markers, sources, hidden reasoning and the tools that a provider runs. */
const NOT_FOR_STEPS =
  /^(redacted_?(thinking|reasoning)|encrypted_content|server_tool_\w+|mcp_\w+|\w+_tool_result|(web_search|file_search|code_interpreter|image_generation|tool_search)_(call|output)|tool_(reference|addition|removal)|tool-approval-\w+|container_upload|fallback|cache_?point|step-start|source(-\w+)?|data(-.+)?|reference|citations?|\w*compaction\w*|additional_tools|ghost_snapshot)$/i;

/** A block that its reader has no case for. `type` is its type, or the key that stands for one. */
export function otherPiece(type: unknown, noun = "part"): Piece {
  return NOT_FOR_STEPS.test(String(type)) ? {} : { unread: ofType(noun, type) };
}

/** What stands in a step's text for an image, audio, video or a file. `kind` may be a MIME or block type. */
export function mediaPlaceholder(kind: unknown): string {
  return `[${asString(kind)?.match(/image|audio|video/)?.[0] ?? "file"}]`;
}

export function roleOf(role: unknown): Role {
  if (role === "assistant" || role === "model") return "assistant";
  if (role === "system" || role === "developer") return "system";
  return role === "tool" || role === "function" ? "tool" : "user";
}

/** A model's blocks are one text cut into pieces; anyone else's are separate paragraphs. */
export function separatorFor(role: Role): string {
  return role === "assistant" ? "" : "\n";
}

export function toolCall(id: unknown, name: unknown, input: unknown): ToolCall {
  return { id: asString(id) ?? "", name: asString(name) ?? "", input: parseIfJson(input || {}) };
}

export function toolResult(id: unknown, text: string, { name, failed }: ResultFacts = {}): Message {
  const result: Message = { role: "tool", text, toolCalls: [] };
  if (id && typeof id === "string") result.toolCallId = id;
  if (typeof name === "string") result.name = name;
  if (failed) result.error = text || "The tool failed.";
  return result;
}

/** A result whose content is blocks. */
export function resultOfPieces(id: unknown, pieces: Piece[], facts?: ResultFacts): Message {
  const { text, unread } = joinPieces("tool", pieces);
  const result = toolResult(id, text, facts);
  if (unread) result.unread = unread;
  return result;
}

type ResultFacts = { name?: unknown; failed?: boolean };

export function textOf(pieces: Piece[], role: Role = "user"): string {
  return joinPieces(role, pieces).text;
}

/** The pieces, other than tool results, as one message. It runs for every message of every log, so it is one loop. */
export function joinPieces(role: Role, pieces: Piece[]): Message {
  const message: Message = { role, text: "", toolCalls: [] };
  for (const { text, reasoning, call, unread } of pieces) {
    if (text) message.text = message.text ? message.text + separatorFor(role) + text : text;
    if (reasoning) message.reasoning = message.reasoning ? `${message.reasoning}\n\n${reasoning}` : reasoning;
    if (call) message.toolCalls.push(call);
    if (unread) (message.unread ??= []).push(unread);
  }
  return message;
}

/** The tool results among the pieces, then the rest, if there is any. */
export function messagesOf(role: Role, pieces: Piece[]): Message[] {
  const messages: Message[] = [];
  for (const { result } of pieces) if (result) messages.push(result);
  const rest = joinPieces(role, pieces);
  if (!messages.length || rest.text || rest.toolCalls.length) messages.push(rest);
  else if (rest.unread) messages[0].unread = [...messages[0].unread ?? [], ...rest.unread];
  return messages;
}

/** Joins the assistant's messages that follow each other: they are the items of one reply. */
export function joinReplies(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role !== "assistant" || message.role !== "assistant") joined.push(message);
    else {
      joined[joined.length - 1] = withoutUndefined({
        ...last,
        ...message,
        text: last.text + message.text,
        reasoning: [last.reasoning, message.reasoning].filter(Boolean).join("\n\n") || undefined,
        toolCalls: [...last.toolCalls, ...message.toolCalls],
        unread: last.unread && message.unread
          ? [...last.unread, ...message.unread]
          : last.unread ?? message.unread,
      });
    }
  }
  return joined;
}

/** A reply that says what `messages` say. */
export function replyOf(messages: Message[], facts: Omit<Reply, "text" | "toolCalls">): Reply {
  const said = joinReplies(messages.filter((message) => message.role === "assistant")).at(0);
  return withoutUndefined({
    text: said?.text ?? "",
    reasoning: said?.reasoning,
    toolCalls: said?.toolCalls ?? [],
    unread: said?.unread,
    ...facts,
  });
}

/** The message of a provider's `error` field, which may be a string or an object. */
export function errorText(error: unknown): string | undefined {
  if (!error) return undefined;
  return asString(error) ?? (asString(asObject(error).message) || JSON.stringify(error));
}
