// For `--split thread`: which conversation a request continues, decided as it passes.

import { hash } from "node:crypto";
import { asObject, canonicalJson } from "../../model/json.ts";
import type { Message, WireRequest } from "../../wire/dialect.ts";
import { readReply, type WireResponse } from "../../wire/reply.ts";
import { parseRequest } from "../../wire/request.ts";

const MAX_KEYS = 200_000;

/** A call's conversation, and how to tell of its reply so that later requests can be matched to it. */
export interface Turn {
  conversation: string;
  replied(response: WireResponse): void;
}

/** Replies such as "Done." recur, so what is quoted counts together with what it answered. */
function quoteKey(prompt: Message | undefined, said: Pick<Message, "text" | "toolCalls">[]): string {
  const calls = said.flatMap(({ toolCalls }) => toolCalls).map(({ name, input }) => [name, input]);
  const content = calls.length > 0 ? canonicalJson(calls) : said.map(({ text }) => text).join("").trim();
  return hash("sha1", JSON.stringify([prompt?.text, content]));
}

/** The key that also names the conversation's opening is the surer, so it comes first. */
function quoteKeys(opening: Message | undefined, quote: string): string[] {
  return [`${opening?.text.slice(0, 200)} ${quote}`, quote];
}

function callIds(said: Pick<Message, "toolCalls">[]): string[] {
  // Some servers number their calls `call_0`, `call_1` in every conversation.
  return said.flatMap(({ toolCalls }) => toolCalls).map(({ id }) => id).filter((id) => id.length >= 12);
}

export class Conversations {
  #byKey = new Map<string, string>();
  #count = 0;

  /** Undefined for a request that is not a model call. */
  place(sent: WireRequest): Turn | undefined {
    const request = parseRequest(sent);
    if (!request) return undefined;
    const { dialect, body } = request;
    const messages = dialect.items(body).flatMap((item) => dialect.readItem(asObject(item)));
    const stored = dialect.stored?.(body);
    const last = messages.findLastIndex(({ role }) => role === "assistant");
    const before = messages.findLastIndex(({ role }, index) => index < last && role !== "assistant");
    const quoted = messages.slice(before + 1, last + 1);
    const opening = messages.find(({ role }) => role === "user");
    const retryKey = `failed ${hash("sha1", sent.body)}`;
    const keys = [
      retryKey,
      stored?.previous,
      stored?.conversation,
      ...callIds(quoted),
      ...quoted.map(({ reference }) => reference),
      ...(last < 0 ? [] : quoteKeys(opening, quoteKey(messages[before], quoted))),
    ];
    const known = keys.map((key) => key && this.#byKey.get(key)).find(Boolean);
    const conversation = known ?? `thread-${++this.#count}`;
    this.#byKey.delete(retryKey);
    const replied = (response: WireResponse) => {
      const reply = readReply(dialect, response);
      const keys = [
        ...quoteKeys(opening, quoteKey(messages.at(-1), [reply])),
        ...reply.ids ?? [],
        ...callIds([reply]),
      ];
      for (const key of [...keys, stored?.conversation, reply.error && retryKey]) {
        if (key) this.#remember(key, conversation);
      }
    };
    return { conversation, replied };
  }

  #remember(key: string, conversation: string): void {
    this.#byKey.set(key, conversation);
    if (this.#byKey.size > MAX_KEYS) this.#byKey = new Map([...this.#byKey].slice(-MAX_KEYS / 2));
  }
}
