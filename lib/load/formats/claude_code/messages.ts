// What one line of a log says.

import { asObject, type JsonObject } from "../../../model/json.ts";
import type { Message } from "../../../wire/dialect.ts";
import { anthropic } from "../../../wire/dialects/anthropic.ts";
import { typedText } from "../../task.ts";

/** How text starts that stands in the user's place, but that no person typed. */
const HARNESS_TEXT =
  /^\s*(<(command-(name|message)|local-command-\w+|bash-(input|stdout|stderr)|task-notification|user-prompt-submit-hook)>|\[Request interrupted by user)/;

/** The types of lines that hold no part of the conversation. */
const BOOKKEEPING =
  /^(summary|system|progress|attachment|queue-operation|(permission-)?mode|tag|pr-link|last-prompt|call-started|launched|tools-used|api-request|fork-context-ref|content-replacement|\w+-title|(agent|api-request|file-history|marble-origami)-.+|.+-(state|snapshot|summary|session|latch|link))$/;

export function isBookkeeping(line: JsonObject): boolean {
  return BOOKKEEPING.test(String(line.type)) || isSynthetic(line);
}

export function isInjectedPrompt({ isMeta, isCompactSummary }: JsonObject, text: string): boolean {
  const typed = typedText(text);
  return Boolean(isMeta || isCompactSummary) || !typed || HARNESS_TEXT.test(typed);
}

/** Whether no model wrote the reply: it reports a failed call, or fills a gap in the turns. */
export function isSynthetic({ message, isApiErrorMessage }: JsonObject): boolean {
  return asObject(message).model === "<synthetic>" || Boolean(isApiErrorMessage);
}

/** The messages in a line of the log. A line of bookkeeping has none. */
export function messagesIn(line: JsonObject): Message[] {
  const { type: role, message, attachment } = line;
  if (role !== "user" && role !== "assistant") {
    // What the user typed while the agent was at work.
    const { type, prompt } = asObject(attachment);
    return type === "queued_command" ? anthropic.readItem({ role: "user", content: prompt }) : [];
  }
  const { content, tool_calls } = asObject(message);
  if (content === undefined) return [];
  const messages = anthropic.readItem({ role, content });
  // Other agents borrow the envelope, and put OpenAI's messages in it.
  if (tool_calls) messages[0].unread = [...messages[0].unread ?? [], 'field "tool_calls"'];
  if (role === "user" || !isSynthetic(line)) return messages;
  const [said] = messages;
  if (line.isApiErrorMessage) return [{ ...said, text: "", error: said.text || "The call failed." }];
  return said.text === "No response requested." ? [] : messages;
}
