// For `--split thread`: which conversation a request continues, decided as it passes.

import { continuationOf, History } from "../../load/threads/continuation.ts";
import { type ModelCall, ReplyMatcher } from "../../load/threads/reply_matcher.ts";
import { digestOf } from "../../model/digest.ts";
import type { WireRequest } from "../../wire/dialect.ts";
import { readReply, type WireResponse } from "../../wire/reply.ts";
import { parseRequest, systemOf } from "../../wire/request.ts";

/** A proxy may run for months, so it remembers only the latest one or two batches of this many calls. */
const BATCH = 20_000;

/** A call's thread, and how to tell of its reply so that later requests can be matched to it. */
export interface PlacedCall {
  name: string;
  replied(response: WireResponse): void;
}

const shorten = (text: string) => digestOf(text, 24);
const newBatch = () => ({
  size: 0,
  replies: new ReplyMatcher<ModelCall>("latest"),
  failed: new Map<string, number>(),
});

export class ThreadSplitter {
  #batches = [newBatch()];
  #threads = 0;

  /** Undefined for a request that is not a model call. */
  place(sent: WireRequest): PlacedCall | undefined {
    const request = parseRequest(sent);
    if (!request) return undefined;
    const history = new History(request, shorten);
    const clues = { opening: history.opening, system: shorten(systemOf(request)) };
    const digest = shorten(sent.body);
    const retried = this.#batches.find(({ failed }) => failed.has(digest))?.failed;
    const continued = this.#batches.values().map(({ replies }) =>
      continuationOf(history, replies, clues).continued
    ).find(Boolean);
    const thread = retried?.get(digest) ?? continued?.step.thread ?? ++this.#threads;
    retried?.delete(digest);
    const { conversation } = request.dialect.stored?.(request.body) ?? {};
    const call: ModelCall = { ...clues, step: { thread }, prompt: history.textAt(0), conversation };
    if (continued) (continued.followers ??= []).push(call);
    const replied = (response: WireResponse) => {
      const reply = readReply(request.dialect, response);
      if (++this.#batches[0].size > BATCH) this.#batches = [newBatch(), this.#batches[0]];
      const [{ replies, failed }] = this.#batches;
      call.step.error = reply.error;
      replies.add(call, reply, reply.ids);
      if (reply.error) failed.set(digest, thread);
    };
    return { name: `thread-${thread}`, replied };
  }
}
