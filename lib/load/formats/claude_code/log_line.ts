import { asObject, asObjects, asString, type JsonObject } from "../../../model/json.ts";
import type { Usage } from "../../../model/trajectory.ts";
import type { Message } from "../../../wire/dialect.ts";
import { anthropic } from "../../../wire/dialects/anthropic.ts";
import { asTime } from "../../values.ts";

/** A model call that is no reply of the agent's. */
export interface SideCall {
  name: string;
  model?: string;
  usage?: Usage;
}

/** What a line says of the model call that it is a part of. */
export interface ReplyFacts {
  usage?: Usage;
  stopReason?: string;
  /** The advisors that the provider asked meanwhile. Their tokens are not in `usage`. */
  advisors?: SideCall[];
}

/** What is used of one line of a log. Bookkeeping has no messages. */
export class LogLine {
  messages: Message[] = [];
  uuid?: string;
  parentUuid?: string;
  time?: number;
  sidechain = false;
  /** The session and sub-agent that wrote it. They are read only from prompts, which are always parsed whole. */
  sessionId?: string;
  agentId?: string;
  injected = false;
  /** Lines of one reply share this. */
  messageId?: string;
  model?: string;
  reply?: ReplyFacts;
  /** On a tool result, the sub-agent that did the work. */
  spawned?: string;
}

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

function advisorsIn(iterations: unknown): SideCall[] {
  return asObjects(iterations).filter(({ type }) => type === "advisor_message")
    .map((turn) => ({ name: "advisor", model: asString(turn.model), usage: anthropic.readUsage(turn) }));
}

export function replyFactsOf({ usage, stop_reason }: JsonObject): ReplyFacts {
  const { iterations } = asObject(usage);
  return {
    usage: anthropic.readUsage(usage),
    stopReason: asString(stop_reason),
    advisors: iterations ? advisorsIn(iterations) : undefined,
  };
}

export function messagesOf(role: "user" | "assistant", content: unknown): Message[] {
  return anthropic.readItem({ role, content });
}

function readReply(line: LogLine, record: JsonObject, message: JsonObject): void {
  line.messages = messagesOf("assistant", message.content);
  line.messageId = asString(message.id);
  if (message.model !== "<synthetic>" && !record.isApiErrorMessage) {
    line.model = asString(message.model);
    line.reply = replyFactsOf(message);
    return;
  }
  // No model wrote it: it reports a failed call, or fills a gap in the turns.
  const [said] = line.messages;
  if (record.isApiErrorMessage) {
    line.messages = [{ ...said, text: "", error: said.text || "The call failed." }];
  } else if (said.text === "No response requested.") line.messages = [];
  else line.injected = true;
}

function readUser(line: LogLine, record: JsonObject, content: unknown): void {
  line.messages = messagesOf("user", content);
  line.spawned = asString(asObject(record.toolUseResult).agentId);
  const prompt = line.messages.find(({ role }) => role === "user");
  if (!prompt) return;
  line.sessionId = asString(record.sessionId);
  line.agentId = asString(record.agentId);
  const typed = typedText(prompt.text);
  line.injected = Boolean(record.isMeta || record.isCompactSummary) || !typed || HARNESS_TEXT.test(typed);
}

export function logLineOf(value: unknown): LogLine {
  const record = asObject(value);
  const line = new LogLine();
  line.uuid = asString(record.uuid);
  line.parentUuid = asString(record.parentUuid ?? record.logicalParentUuid);
  line.time = asTime(record.timestamp);
  line.sidechain = record.isSidechain === true;
  const message = asObject(record.message);
  const attachment = asObject(record.attachment);
  if (record.type === "assistant") readReply(line, record, message);
  else if (record.type === "user") readUser(line, record, message.content);
  // What the user typed while the agent was at work.
  else if (attachment.type === "queued_command") readUser(line, record, attachment.prompt);
  return line;
}

/** A piece of a line keeps the text around it in memory, until it is copied. */
export function copied(piece: string): string {
  return ` ${piece}`.slice(1);
}
