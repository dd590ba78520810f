// What a person asked for, without the context that an editor or a harness sends along in their name.

import type { Step } from "../model/trajectory.ts";
import { between } from "./values.ts";

const CONTEXT_TAGS =
  /<(ide_\w+|system-reminder|environment_(?:context|details|info)|workspace_info|user_(?:instructions|info)|session_context|additional_data|attached_files|project_layout|editorContext|reminderInstructions|attachments|current_datetime|timestamp)>/
    .source;
const CONTEXT_TAG = new RegExp(`^\\s*${CONTEXT_TAGS}`);
/** Messages that are context from start to end. */
const CONTEXT_MESSAGE =
  /^\s*(# AGENTS\.md instructions|This is the (Gemini CLI|Qwen Code)\.|Here is (the|a summary of changes in the) user's editor context)/;
/** Codex's editors list files and selections, and then the request under a heading. */
const EDITOR_CONTEXT =
  /^\s*# (Context from my IDE setup|Files mentioned by the user|Selected text|[A-Z][\w -]{1,40}):/;
const REQUEST_HEADING = /^#{1,2} My request(?: for Codex)?:[ \t]*\r?\n?/m;
/** Cursor, Copilot and Cline wrap the request in a tag. */
const REQUEST_TAGS = ["user_query", "userRequest", "user_message", "task"];

/** It is empty if the message is all context. */
export function typedText(text: string): string {
  let rest = text;
  for (let tag; (tag = rest.match(CONTEXT_TAG)?.[1]);) {
    const end = rest.indexOf(`</${tag}>`);
    if (end < 0) break;
    rest = rest.slice(end + tag.length + 3).trimStart();
  }
  if (EDITOR_CONTEXT.test(rest) && REQUEST_HEADING.test(rest)) {
    return rest.split(REQUEST_HEADING).at(-1)!.trim();
  }
  if (CONTEXT_MESSAGE.test(rest)) return "";
  if (!rest.startsWith("<")) return rest;
  // A prompt's own template may have a `<task>` too, with more that was typed around it.
  const tags = rest.includes("<environment_details>") ? REQUEST_TAGS : REQUEST_TAGS.slice(0, 2);
  return tags.values().map((tag) => between(rest, `<${tag}>`, `</${tag}>`)).find(Boolean) ?? rest;
}

/** Context that follows the request: whole blocks, or the files that Gemini CLI reads for an `@`. */
const TRAILING_CONTEXT = new RegExp(`\\n(?:${CONTEXT_TAGS}|--- Content from referenced files ---)`);

/** A run's task: what was typed, and none of the context after it. */
export function taskIn(text: string): string {
  const typed = typedText(text);
  const context = TRAILING_CONTEXT.exec(typed);
  const isContextToEnd = context?.index && (!context[1] || /<\/[\w-]+>$/.test(typed.trimEnd().slice(-50)));
  return isContextToEnd ? typed.slice(0, context.index).trimEnd() : typed;
}

/** The first prompt for which `read` gives some text: in the main thread, or else in any. */
export function firstRequest(steps: readonly Step[], read = taskIn): string | undefined {
  const asks = ({ role, injected, text }: Step) => role === "user" && !injected && read(text).trim() !== "";
  const step = steps.find((step) => step.thread === 0 && asks(step)) ?? steps.find(asks);
  return step && read(step.text);
}
