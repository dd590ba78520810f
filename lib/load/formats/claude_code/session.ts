import { asObject, asObjects, asString, type JsonObject } from "../../../model/json.ts";
import type { Role, Step } from "../../../model/trajectory.ts";
import type { Message } from "../../../wire/dialect.ts";
import { anthropic } from "../../../wire/dialects/anthropic.ts";
import type { StepDraft } from "../../run_builder.ts";
import type { FirstMessage } from "../../unique_id.ts";
import { asTime } from "../../values.ts";
import { isInjectedPrompt, isSynthetic, messagesIn } from "./messages.ts";
import { PromptQueue } from "./queue.ts";
import { type Turn, Turns } from "./turns.ts";

/** The main agent's conversation, or a sub-agent's. */
export class Conversation {
  /** The first thing that it was told. */
  prompt?: string;
  /** When its latest step ended. */
  time?: number;

  constructor(public agentId?: string) {}
}

/** A step before it has its number and its thread. */
export interface Entry extends Omit<Step, "index">, Pick<StepDraft, "unread" | "isNewlyRead"> {
  conversation: Conversation;
  /** Set in the main conversation. */
  turn?: Turn;
  /** A time that never decreases within a file, so sorting by it merges the files and keeps the order of each. */
  order: number;
}

/** A model call that is not one of the agent's replies. */
type SideCall = Pick<Step, "name" | "model" | "usage" | "start" | "end" | "messageId">;

function earlier(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || (b !== undefined && b < a) ? b : a;
}

/** Gathers the lines of a session's files into steps. */
export class Session {
  readonly main = new Conversation();
  readonly entries: Entry[] = [];
  /** The call that each sub-agent answered, by the agent's id. */
  readonly spawningCalls = new Map<string, string | undefined>();
  /** A resumed log starts with lines of the session that it continues, so its last prompt says which it is. */
  lastPrompt?: JsonObject;
  firstMessage?: FirstMessage;
  /** The ids of the lines so far. Resumed sessions and sub-agents repeat earlier lines. */
  readonly #seen = new Set<string>();
  readonly #sidechains = new Map<string | undefined, Conversation>();
  readonly #replies = new Map<string, Entry>();
  readonly #calls = new Map<string, { reply: Entry; time?: number }>();
  /** How many of a reply's advisors have a step. */
  readonly #advised = new Map<Entry, number>();
  readonly turns = new Turns();
  readonly #queue = new PromptQueue();
  #turn?: Turn;
  #own?: Conversation;
  #inline?: Conversation;
  #order = -Infinity;

  /** `own` is the conversation of a sub-agent's file. Without it, sidechains are told apart line by line. */
  startFile(own?: Conversation): void {
    this.#own = own;
    this.#order = -Infinity;
  }

  /** Says whether the line holds a message. */
  add(line: JsonObject): boolean {
    const messages = messagesIn(line);
    const isInline = line.isSidechain === true && !this.#own;
    if (messages.length > 0 || isInline) this.#addMessages(line, messages, isInline);
    else if (line.type === "queue-operation") this.#queue.add(line);
    else if (!this.#own) this.turns.addLink(line);
    return messages.length > 0;
  }

  /** Adds the prompts that the turn took from the queue, and that have no line of their own. */
  addQueuedPrompts(turnWentOn: boolean): void {
    for (const { text, line } of this.#queue.drain(turnWentOn)) {
      const time = asTime(line.timestamp);
      const prompt = { text, end: time, injected: isInjectedPrompt(line, text), isNewlyRead: true };
      Object.assign(this.#push("user", this.main, time), prompt);
    }
  }

  /** Places a line of the main conversation in its turn, and says whether it only repeats a queued prompt. */
  #follow(line: JsonObject, { role, text }: Message): boolean {
    const isPrompt = line.type === "user" && role === "user" && !isInjectedPrompt(line, text);
    const isRepeat = role === "user" && this.#queue.isRepeat(text, line.type !== "user");
    const isReply = role === "assistant" && !this.#replies.has(String(asObject(line.message).id));
    if (isPrompt || isReply) this.addQueuedPrompts(isReply);
    this.#turn = this.turns.addMessage(line, isPrompt);
    return isRepeat;
  }

  #addMessages(line: JsonObject, messages: Message[], isInline: boolean): void {
    const id = asString(line.uuid);
    if (id !== undefined && this.#seen.has(id)) return;
    if (id !== undefined) this.#seen.add(id);
    const conversation = isInline ? this.#sidechainOf(line) : this.#own ?? this.main;
    if (conversation === this.main && this.#follow(line, messages[0])) return;
    const time = asTime(line.timestamp);
    if (time !== undefined && time > this.#order) this.#order = time;
    for (const message of messages) {
      this.firstMessage ??= { id, time, text: message.text };
      if (message.role === "assistant") this.#addToReply(message, line, conversation, time);
      else this.#addOther(message, line, conversation, time);
    }
    conversation.time = time ?? conversation.time;
  }

  /** Adds a call that Claude Code or the provider made for itself, as a span. */
  addSideCall(call: SideCall, conversation = this.main): void {
    if (call.end !== undefined && call.end > this.#order) this.#order = call.end;
    Object.assign(this.#push("span", conversation, call.start), call);
  }

  /** A sidechain starts with a line that has no parent. A line whose parent is missing joins the latest one. */
  #sidechainOf({ uuid, parentUuid, logicalParentUuid }: JsonObject): Conversation {
    const parent = asString(parentUuid ?? logicalParentUuid);
    const continued = parent === undefined ? undefined : this.#sidechains.get(parent) ?? this.#inline;
    this.#inline = continued ?? new Conversation();
    this.#sidechains.set(asString(uuid), this.#inline);
    return this.#inline;
  }

  /** Every entry starts with all of its fields, since V8 is much faster on objects of one layout. */
  #push(role: Role, conversation: Conversation, start: number | undefined): Entry {
    const entry: Entry = {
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
      start,
      end: undefined,
      error: undefined,
      injected: false,
      unread: undefined,
      isNewlyRead: false,
      conversation,
      turn: conversation === this.main ? this.#turn : undefined,
      order: this.#order,
    };
    this.entries.push(entry);
    return entry;
  }

  /** The reply that the line belongs to. Its first line creates it. */
  #replyOf(line: JsonObject, conversation: Conversation, time?: number): Entry {
    const { id, model } = asObject(line.message);
    const messageId = asString(id);
    const begun = messageId && this.#replies.get(messageId);
    if (begun) return begun;
    const reply = this.#push("assistant", conversation, earlier(conversation.time, time));
    reply.messageId = messageId;
    if (isSynthetic(line)) reply.injected = !line.isApiErrorMessage;
    else reply.model = asString(model);
    if (messageId) this.#replies.set(messageId, reply);
    return reply;
  }

  #addToReply(message: Message, line: JsonObject, conversation: Conversation, time?: number): void {
    const { text, reasoning, toolCalls, error } = message;
    const reply = this.#replyOf(line, conversation, time);
    if (reply.conversation !== conversation) return;
    if (text) reply.text += text;
    if (reasoning) reply.reasoning = reply.reasoning ? `${reply.reasoning}\n\n${reasoning}` : reasoning;
    if (error) reply.error = error;
    if (message.unread) reply.unread = [...reply.unread ?? [], ...message.unread];
    for (const call of toolCalls) {
      const isRepeated = reply.toolCalls.length > 0 && call.id && this.#calls.get(call.id)?.reply === reply;
      if (isRepeated) continue;
      reply.toolCalls.push(call);
      this.#calls.set(call.id, { reply, time });
    }
    reply.end = time ?? reply.end;
    if (isSynthetic(line)) return;
    // Every line repeats the usage, and only the last has the whole output.
    const { usage, stop_reason } = asObject(line.message);
    const { advisors, others } = Object.groupBy(
      asObjects(asObject(usage).iterations),
      ({ type }) => type === "advisor_message" ? "advisors" : "others",
    );
    reply.usage = anthropic.readUsage(advisors ? { ...asObject(usage), iterations: others } : usage) ??
      reply.usage;
    reply.stopReason = asString(stop_reason) ?? reply.stopReason;
    if (advisors) this.#addAdvisors(advisors, reply);
  }

  /** The advisors that the provider asked during a reply. Their tokens are not in the reply's own. */
  #addAdvisors(advisors: JsonObject[], reply: Entry): void {
    // They have the reply's id, since a log that copies the reply copies them too.
    const { end, messageId, conversation } = reply;
    for (const advisor of advisors.slice(this.#advised.get(reply))) {
      const [model, usage] = [asString(advisor.model), anthropic.readUsage(advisor)];
      this.addSideCall({ name: "advisor", model, usage, start: end, end, messageId }, conversation);
      this.#advised.set(reply, advisors.length);
    }
  }

  #addOther(message: Message, line: JsonObject, conversation: Conversation, time?: number): void {
    const { role, text, toolCallId, error } = message;
    const asked = toolCallId ? this.#calls.get(toolCallId)?.time : undefined;
    const entry = this.#push(role, conversation, earlier(asked, time));
    entry.text = text;
    entry.toolCallId = toolCallId;
    entry.error = error;
    entry.unread = message.unread;
    entry.end = time;
    if (role === "tool") {
      const spawned = asString(asObject(line.toolUseResult).agentId);
      if (spawned) this.spawningCalls.getOrInsert(spawned, toolCallId);
      return;
    }
    entry.injected = isInjectedPrompt(line, text);
    conversation.prompt ??= text;
    conversation.agentId ??= asString(line.agentId);
    if (conversation === this.main && typeof line.sessionId === "string") this.lastPrompt = line;
  }
}
