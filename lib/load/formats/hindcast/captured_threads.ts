// Decides which thread a captured call belongs to, once the reply that it continues is known.

import { append } from "../../../model/append.ts";
import type { Step, Tool } from "../../../model/trajectory.ts";
import type { RunBuilder } from "../../run_builder.ts";
import { type Clues, latest, type ModelCall } from "../../threads/reply_matcher.ts";

/** What a request's thread depends on. */
export interface RequestFacts extends Clues {
  system: string;
  tools: Tool[];
  start?: number;
  /** The content of each of its new messages. */
  added: string[];
}

export interface ThreadedCall extends ModelCall, RequestFacts {
  system: string;
  step: Step;
}

/** A client that gives up can retry before the proxy has seen it hang up. */
const HANG_UP_SLACK_MS = 100;

export interface Placement {
  thread: number;
  /** The call whose system prompt and tools were in force until now. */
  previous?: ThreadedCall;
  /** How many of the added messages are steps already, since an earlier attempt sent them. */
  known: number;
  isHandoff?: boolean;
}

/** The agent that the reply handed over to. One that still has its own prompt and the same tool did not hand over. */
function handoffIn(continued: ThreadedCall, { system, tools }: RequestFacts): string | undefined {
  const call = continued.step.toolCalls.find(({ name }) => name.startsWith("transfer_to_"));
  const isSameAgent = system === continued.system && tools.some(({ name }) => name === call?.name);
  return isSameAgent ? undefined : call?.name.slice("transfer_to_".length);
}

/** A retry starts after the attempt ended, and has the same messages. It may add more if the attempt failed. */
function isRetry(attempt: ThreadedCall, request: RequestFacts): boolean {
  const { end, error, call } = attempt.step;
  const slack = error && (call?.status ?? 0) < 400 ? HANG_UP_SLACK_MS : 0;
  const wasOver = request.start === undefined || (end !== undefined && end <= request.start + slack);
  return wasOver && attempt.agent === request.agent &&
    (Boolean(error) || attempt.added.length === request.added.length) &&
    attempt.added.every((key, index) => key === request.added[index]);
}

function withoutClock(system: string): string {
  return system.replace(/\d+/g, "");
}

export class CapturedThreads {
  #lastCalls: (ThreadedCall | undefined)[] = [];
  #byLabel = new Map<string | undefined, number>();
  #openers = new Map<string | undefined, ThreadedCall[]>();
  #isEmpty = true;
  #builder: RunBuilder;

  constructor(builder: RunBuilder) {
    this.#builder = builder;
  }

  /** The thread for what is no part of a conversation, such as a span. `enclosing` is its parent span's thread. */
  ofAgent(label: string | undefined, enclosing?: number): number {
    if (enclosing !== undefined && this.#builder.threads[enclosing].label === label) return enclosing;
    return this.#byLabel.get(label) ?? this.#start(label, enclosing);
  }

  placeOpener(request: RequestFacts, enclosing?: number): Placement {
    const attempts = latest(this.#openers.get(request.added[0])).filter((attempt) =>
      attempt.step.error && withoutClock(attempt.system) === withoutClock(request.system)
    );
    const retry = this.#placeRetry(attempts, request);
    if (retry) return retry;
    const { agent } = request;
    const home = this.ofAgent(agent, enclosing);
    // A thread that holds only spans so far is the one that this conversation runs in.
    const thread = this.#lastCalls[home] ? this.#start(agent, this.#builder.threads[home].parent) : home;
    return { thread, known: 0 };
  }

  placeAfter(continued: ThreadedCall, request: RequestFacts): Placement {
    const retry = this.#placeRetry(latest(continued.followers), request);
    if (retry) return retry;
    const { thread } = continued.step;
    const handoff = handoffIn(continued, request);
    const newLabel = request.agent === continued.agent ? undefined : request.agent;
    if (!continued.followers && handoff === undefined && newLabel === undefined) {
      return { thread, previous: this.#lastCalls[thread], known: 0 };
    }
    const child = this.#start(newLabel ?? handoff ?? request.agent, thread);
    return { thread: child, previous: continued, known: 0, isHandoff: !continued.followers };
  }

  hasCalls(thread: number): boolean {
    return this.#lastCalls[thread] !== undefined;
  }

  add(call: ThreadedCall, continued: ThreadedCall | undefined): void {
    this.#lastCalls[call.step.thread] = call;
    if (continued) (continued.followers ??= []).push(call);
    else append(this.#openers, call.added[0], call);
  }

  #placeRetry(attempts: ThreadedCall[], request: RequestFacts): Placement | undefined {
    const previous = attempts.findLast((attempt) =>
      this.#lastCalls[attempt.step.thread] === attempt && isRetry(attempt, request)
    );
    return previous && { thread: previous.step.thread, previous, known: previous.added.length };
  }

  #start(label: string | undefined, parent: number | undefined): number {
    // The builder comes with a first thread.
    if (this.#isEmpty) this.#builder.threads.length = 0;
    this.#isEmpty = false;
    const thread = this.#builder.addThread({ label, parent });
    if (label !== undefined || !this.#byLabel.has(label)) this.#byLabel.set(label, thread);
    return thread;
  }
}
