// What one line of a log says.

import { asObject, type JsonObject } from "../../../model/json.ts";
import type { Message } from "../../../wire/dialect.ts";
import { anthropic } from "../../../wire/dialects/anthropic.ts";

/** How text starts that stands in the user's place, but that no person typed. */
const HARNESS_TEXT =
  /^\s*(<(command-(name|message)|local-command-\w+|bash-(input|stdout|stderr)|task-notification|user-prompt-submit-hook)>|\[Request interrupted by user)/;

const CONTEXT_TAG = /^\s*<(ide_opened_file|ide_selection|system-reminder)>/;

/** A prompt without the context that an editor or the harness put before it. */
export function typedText(text: string): string {
  let rest = text;
  for (let tag; (tag = rest.match(CONTEXT_TAG)?.[1]);) {
    const end = rest.indexOf(`</${tag}>`);
    if (end < 0) break;
    rest = rest.slice(end + tag.length + 3).trimStart();
  }
  return rest;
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
  const messages = anthropic.readItem({ role, content: asObject(message).content });
  if (role === "user" || !isSynthetic(line)) return messages;
  const [said] = messages;
  if (line.isApiErrorMessage) return [{ ...said, text: "", error: said.text || "The call failed." }];
  return said.text === "No response requested." ? [] : messages;
}
