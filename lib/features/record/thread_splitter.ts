// For `--split thread`: which conversation a request continues, decided as it passes.

import { continuationOf, History } from "../../load/threads/continuation.ts";
import { type Clues, type ModelCall, type Quote, ReplyMatcher } from "../../load/threads/reply_matcher.ts";
import { digestOf } from "../../model/digest.ts";
import { asObject } from "../../model/json.ts";
import type { Metadata } from "../../model/trajectory.ts";
import type { WireRequest } from "../../wire/dialect.ts";
import { readReply, type WireResponse } from "../../wire/reply.ts";
import { type ModelRequest, parseRequest, systemOf } from "../../wire/request.ts";

/** A proxy may run for months, so it remembers only the latest one or two batches of this many calls. */
const BATCH = 8000;
/** A reply counts as one more call for each stretch of this length. */
const CHARACTERS_PER_CALL = 2000;
const COMPARED_MESSAGES = 32;

/** A call's thread, and how to tell of its reply so that later requests can be matched to it. */
export interface PlacedCall {
  name: string;
  replied(response: WireResponse): void;
}

interface Speaker {
  /** Who the request says that it is for. */
  user?: string;
  /** A digest of what was said before the reply. */
  past?: string;
}

interface ThreadCall extends ModelCall, Speaker {
  /** Whether its request quoted no reply. */
  isFirst: boolean;
}

/** Many users say the same things and get the same replies, so an equal reply alone does not make one thread. */
class ConversationMatcher extends ReplyMatcher<ThreadCall> {
  override choose(all: ThreadCall[], clues: Clues & Speaker, quote?: Quote): ThreadCall | undefined {
    if (!quote) return super.choose(all, clues);
    const possible = all.filter(({ user }) => !user || !clues.user || user === clues.user);
    const samePast = possible.filter(({ past }) => past === clues.past);
    const hasId = Boolean(quote.message.reference || quote.message.toolCalls?.length);
    const isFree = ({ followers = [] }: ThreadCall) => followers.every(({ step }) => step.error);
    // A reply that was continued already is continued again only by a conversation that is surely the same.
    const isOwn = (call: ThreadCall) =>
      hasId || (call.user && call.user === clues.user) || (call.past === clues.past && !call.isFirst);
    const candidates = (samePast.length > 0 ? samePast : possible).filter((call) =>
      isFree(call) || isOwn(call)
    );
    return super.choose(candidates, clues, quote);
  }
}

const shorten = (text: string) => digestOf(text, 16);
const newBatch = () => ({
  size: 0,
  replies: new ConversationMatcher("latest"),
  failed: new Map<string, number>(),
});

/** A digest of the latest messages that were not the model's, counted back from a place in the history. */
function pastOf(history: History, back: number): string {
  const texts = [];
  for (let message; texts.length < COMPARED_MESSAGES && (message = history.at(back++));) {
    if (message.role !== "assistant") texts.push(message.text.slice(0, CHARACTERS_PER_CALL));
  }
  return shorten(texts.join("\0"));
}

function lastReplyIn(history: History): number | undefined {
  for (let back = 0; history.at(back); back++) if (history.at(back)!.role === "assistant") return back;
}

function userOf({ body }: ModelRequest, metadata?: Metadata): string | undefined {
  const user = metadata?.user ?? body.user ?? body.safety_identifier ?? asObject(body.metadata).user_id;
  return user ? shorten(String(user)) : undefined;
}

export class ThreadSplitter {
  #batches = [newBatch()];
  #threads = 0;

  /** Undefined for a request that is not a model call. `metadata` is that of its header. */
  place(sent: WireRequest, metadata?: Metadata): PlacedCall | undefined {
    const request = parseRequest(sent);
    if (!request) return undefined;
    const history = new History(request, shorten);
    const quoted = lastReplyIn(history);
    const clues = {
      opening: history.opening,
      system: shorten(systemOf(request)),
      agent: metadata && shorten(JSON.stringify(metadata)),
      user: userOf(request, metadata),
      past: quoted === undefined ? undefined : pastOf(history, quoted),
    };
    const digest = shorten(sent.body) + clues.user;
    const retried = this.#batches.find(({ failed }) => failed.has(digest))?.failed;
    const continued = this.#batches.values().map(({ replies }) =>
      continuationOf(history, replies, clues).continued
    ).find(Boolean);
    const thread = retried?.get(digest) ?? continued?.step.thread ?? ++this.#threads;
    retried?.delete(digest);
    const call: ThreadCall = {
      ...clues,
      past: pastOf(history, 0),
      isFirst: quoted === undefined,
      step: { thread },
      prompt: history.textAt(0),
      conversation: request.dialect.stored?.(request.body)?.conversation,
    };
    if (continued) (continued.followers ??= []).push(call);
    const replied = (response: WireResponse) => {
      const reply = readReply(request.dialect, response);
      if (this.#batches[0].size >= BATCH) this.#batches = [newBatch(), this.#batches[0]];
      const [batch] = this.#batches;
      call.step.error = reply.error;
      batch.replies.add(call, reply, reply.ids);
      batch.size += 1 + Math.floor(call.content!.length / CHARACTERS_PER_CALL);
      if (reply.error) batch.failed.set(digest, thread);
    };
    return { name: `thread-${thread}`, replied };
  }
}
