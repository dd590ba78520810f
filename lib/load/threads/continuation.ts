// Splits a request into the recorded reply that it continues and the messages that are new.

import { asObject } from "../../model/json.ts";
import type { ToolCall } from "../../model/trajectory.ts";
import type { Message } from "../../wire/dialect.ts";
import { joinReplies } from "../../wire/message.ts";
import { type ModelRequest, systemItemCount } from "../../wire/request.ts";
import type { Clues, ModelCall, ReplyMatcher } from "./reply_matcher.ts";

export interface Continuation<Call> {
  /** Absent if the request starts a conversation. */
  continued?: Call;
  /** Whether the provider holds the conversation up to there, so that the request leaves it out. */
  isStored?: boolean;
  /** The tool calls of the continued reply, as the request quotes them. */
  quotedCalls?: ToolCall[];
  /** How many messages at the request's end are new. */
  fresh: number;
}

/** A request's conversation, which is read from its end, only as far as is asked. Message 0 is the last. */
export class History {
  #read: Message[] = [];
  #items: unknown[];
  #first: number;
  #unread: number;
  readonly request: ModelRequest;
  #shorten: (text: string) => string;

  /** `shorten` stands in for the texts that are only compared, where keeping them would take too much memory. */
  constructor(request: ModelRequest, shorten = (text: string) => text) {
    this.request = request;
    this.#shorten = shorten;
    this.#items = request.dialect.items(request.body);
    this.#first = systemItemCount(this.#items);
    this.#unread = this.#items.length;
  }

  get opening(): string | undefined {
    const [first] = this.#messagesOf(this.#first);
    return first && this.#shorten(first.text);
  }

  textAt(back: number): string | undefined {
    const message = this.at(back);
    return message && this.#shorten(message.text);
  }

  at(back: number): Message | undefined {
    while (back >= this.#read.length && this.#unread > this.#first) {
      this.#read.push(...this.#messagesOf(--this.#unread).reverse());
    }
    return this.#read[back];
  }

  /** The messages from `back` up to `end`, oldest first, with the items of each reply joined. */
  joined(back: number, end: number): Message[] {
    this.at(end - 1);
    return joinReplies(this.#read.slice(back, end).reverse());
  }

  #messagesOf(item: number): Message[] {
    return item < this.#items.length ? this.request.dialect.readItem(asObject(this.#items[item])) : [];
  }
}

export function continuationOf<Call extends ModelCall>(
  history: History,
  replies: ReplyMatcher<Call>,
  clues: Clues,
): Continuation<Call> {
  const { dialect, body } = history.request;
  const stored = replies.stored(dialect.stored?.(body) ?? {}, clues);
  if (stored) return { continued: stored, isStored: true, fresh: Infinity };
  for (let back = 0; history.at(back); back++) {
    if (history.at(back)?.role !== "assistant") continue;
    let end = back + 1;
    while (history.at(end)?.role === "assistant") end++;
    // Assistant messages in a row are the items of one reply, or else several replies with nothing between.
    const readings = [...new Set([end, back + 1])]
      .map((end) => ({ message: history.joined(back, end)[0], prompt: history.textAt(end) }));
    const matches = readings.map((quote) => ({ quote, calls: replies.matching(quote, clues) }));
    const { quote, calls } = matches.find(({ calls }) => calls.length) ??
      { quote: readings[0], calls: replies.overlapping(readings[0]) };
    const continued = replies.choose(calls, clues, quote);
    if (continued) return { continued, quotedCalls: quote.message.toolCalls, fresh: back };
    if (calls.length) break;
    back = end - 1;
  }
  return { fresh: Infinity };
}
