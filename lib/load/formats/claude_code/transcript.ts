import type { Role, Step } from "../../../model/trajectory.ts";
import type { Message } from "../../../wire/dialect.ts";
import type { FirstMessage } from "../../unique_id.ts";
import { IdMap } from "./id_map.ts";
import type { LogLine, SideCall } from "./log_line.ts";

/** The main agent's conversation, or a sub-agent's. */
export class Conversation {
  /** The first thing that it was told. */
  prompt?: string;
  /** When its latest step ended. */
  time?: number;
  latestReply?: Entry;

  constructor(public agentId?: string) {}
}

/** A step in the making. All have the same fields, which keeps the code that handles them fast. */
export interface Entry extends Step {
  conversation: Conversation;
  /** Never falls within one file, so that sorting by it interleaves files and reorders none. */
  order: number;
}

function earlier(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || (b !== undefined && b < a) ? b : a;
}

/** Gathers the lines of a session's files into steps. */
export class Transcript {
  readonly main = new Conversation();
  readonly entries: Entry[] = [];
  /** The call that each sub-agent answered, by the agent's id. */
  readonly spawningCalls = new Map<string, string | undefined>();
  /** A resumed log starts with lines of the session that it continues, so the last word counts. */
  sessionId?: string;
  firstMessage?: FirstMessage;
  /** Resuming, and a sub-agent, write earlier lines again. */
  readonly #seen = new IdMap<boolean>();
  readonly #sidechains = new Map<string | undefined, Conversation>();
  readonly #replies = new IdMap<Entry>();
  readonly #calls = new IdMap<{ reply: Entry; time?: number }>();
  /** How many of a reply's advisors have a step. */
  readonly #advised = new Map<Entry, number>();
  #own?: Conversation;
  #inline?: Conversation;
  #order = -Infinity;

  /** `own` is the conversation of a sub-agent's file. Without it, sidechains are told apart line by line. */
  startFile(own?: Conversation): void {
    this.#own = own;
    this.#order = -Infinity;
  }

  /** Whether the file is one conversation, so that no line's parent matters. */
  get isOneConversation(): boolean {
    return this.#own !== undefined;
  }

  add(line: LogLine): void {
    const isInline = line.sidechain && !this.#own;
    if (line.messages.length === 0 && !isInline) return;
    if (line.uuid !== undefined && this.#seen.set(line.uuid, true)) return;
    const conversation = isInline ? this.#sidechainOf(line) : this.#own ?? this.main;
    if (conversation === this.main) this.sessionId = line.sessionId ?? this.sessionId;
    conversation.agentId ??= line.agentId;
    if (!this.firstMessage && line.messages.length > 0) {
      this.firstMessage = { id: line.uuid, time: line.time, text: line.messages[0].text };
    }
    if (line.time !== undefined && line.time > this.#order) this.#order = line.time;
    for (const message of line.messages) {
      if (message.role === "assistant") this.#addToReply(message, line, conversation);
      else this.#addOther(message, line, conversation);
    }
    conversation.time = line.time ?? conversation.time;
  }

  /** Adds a call that Claude Code made for itself, as a span of the main conversation. */
  addSideCall(call: SideCall, start: number | undefined, end: number | undefined): void {
    if (end !== undefined && end > this.#order) this.#order = end;
    this.#pushSpan(call, this.main, start).end = end;
  }

  /** A sidechain starts with a line that has no parent. One whose parent is lost goes on with the latest. */
  #sidechainOf({ uuid, parentUuid }: LogLine): Conversation {
    const continued = parentUuid === undefined ? undefined : this.#sidechains.get(parentUuid) ?? this.#inline;
    this.#inline = continued ?? new Conversation();
    this.#sidechains.set(uuid, this.#inline);
    return this.#inline;
  }

  #push(role: Role, conversation: Conversation, start: number | undefined): Entry {
    const entry: Entry = {
      index: 0,
      thread: 0,
      role,
      name: undefined,
      text: "",
      reasoning: undefined,
      toolCalls: [],
      toolCallId: undefined,
      usage: undefined,
      messageId: undefined,
      model: undefined,
      stopReason: undefined,
      cost: undefined,
      start,
      end: undefined,
      error: undefined,
      injected: false,
      conversation,
      order: this.#order,
    };
    this.entries.push(entry);
    return entry;
  }

  #pushSpan(call: SideCall, conversation: Conversation, start: number | undefined): Entry {
    return Object.assign(this.#push("span", conversation, start), call);
  }

  /** The reply that the line is a part of, which it may begin. */
  #replyOf(line: LogLine, conversation: Conversation): Entry {
    const { messageId } = line;
    const { latestReply } = conversation;
    if (latestReply && messageId !== undefined && latestReply.messageId === messageId) return latestReply;
    const begun = messageId && this.#replies.get(messageId);
    if (begun) return begun;
    const reply = this.#push("assistant", conversation, earlier(conversation.time, line.time));
    reply.model = line.model;
    reply.messageId = messageId;
    reply.injected = line.injected;
    if (messageId) this.#replies.set(messageId, reply);
    return conversation.latestReply = reply;
  }

  #addToReply(
    { text, reasoning, toolCalls, error }: Message,
    line: LogLine,
    conversation: Conversation,
  ): void {
    const reply = this.#replyOf(line, conversation);
    if (reply.conversation !== conversation) return;
    if (text) reply.text += text;
    if (reasoning) reply.reasoning = reply.reasoning ? `${reply.reasoning}\n\n${reasoning}` : reasoning;
    if (error) reply.error = error;
    for (const call of toolCalls) {
      const isRepeated = reply.toolCalls.length > 0 && call.id && this.#calls.get(call.id)?.reply === reply;
      if (isRepeated) continue;
      reply.toolCalls.push(call);
      this.#calls.set(call.id, { reply, time: line.time });
    }
    // Every line repeats the usage, and only the last has the whole output.
    reply.usage = line.reply?.usage ?? reply.usage;
    reply.stopReason = line.reply?.stopReason ?? reply.stopReason;
    reply.end = line.time ?? reply.end;
    if (line.reply?.advisors?.length) this.#addAdvisors(line.reply.advisors, reply);
  }

  #addAdvisors(advisors: SideCall[], reply: Entry): void {
    for (const advisor of advisors.slice(this.#advised.get(reply))) {
      const span = this.#pushSpan(advisor, reply.conversation, reply.end);
      span.end = reply.end;
      // A log that copies the reply copies these too.
      span.messageId = reply.messageId;
      this.#advised.set(reply, advisors.length);
    }
  }

  #addOther({ role, text, toolCallId, error }: Message, line: LogLine, conversation: Conversation): void {
    const isResult = role === "tool";
    if (!isResult) conversation.prompt ??= text;
    else if (line.spawned) this.spawningCalls.getOrInsert(line.spawned, toolCallId);
    const asked = toolCallId ? this.#calls.get(toolCallId)?.time : undefined;
    const entry = this.#push(role, conversation, earlier(asked, line.time));
    entry.text = text;
    entry.toolCallId = toolCallId;
    entry.error = error;
    entry.injected = !isResult && line.injected;
    entry.end = line.time;
  }
}
