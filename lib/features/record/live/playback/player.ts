// Gives one try of an agent the replies of a recording: all of them, or for a fork, those before a step.

import { Buffer, isUtf8 } from "node:buffer";
import type { Trajectory } from "../../../../model/trajectory.ts";
import type { Redactor } from "../../../../redact/redact.ts";
import type { EditableRequest } from "../../../../wire/request.ts";
import { errorAnswer } from "../../proxy/headers.ts";
import type { Answer, HeldRequest } from "../../proxy/proxied_request.ts";
import type { Applied } from "../fixer.ts";
import { differenceOf } from "./difference.ts";
import { describeMiss } from "./miss.ts";
import { comparedBody, type ComparedRequest, comparedRequest, type RecordedCall } from "./recorded_calls.ts";
import type { Volatile } from "./volatile.ts";

/** How many calls of each kind are compared in full to explain a miss. */
const MOST_NEAR = 16;
const MISSES_TOLD = 5;

export interface Played {
  answer: Answer;
  applied: Applied;
}

/** What every try of a playback or a fork shares. */
export interface PlaybackSource {
  run: Trajectory;
  recordedCalls: RecordedCall[];
  volatile: Volatile;
  redact: Redactor;
}

function textOf(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString(isUtf8(bytes) ? "utf8" : "latin1");
}

function answerOf({ step, exchange }: RecordedCall): Answer {
  const response = exchange.response();
  if (!response?.status) return errorAnswer(response?.error ?? "No reply was recorded.", 502);
  const { status, headers, body, error } = response;
  // An agent that hung up once it had the last event had a whole reply.
  return { status, headers, body, isCut: Boolean(error && step.error) && status < 400 };
}

export class Player {
  /** How many requests matched nothing. */
  misses = 0;
  #byShape: Map<string, RecordedCall[]>;
  #unplayed: Set<RecordedCall>;
  /** The model calls that lead to the fork. */
  #ahead: Set<RecordedCall>;
  #parsed = new Map<RecordedCall, unknown>();
  #isLive = false;
  #recording: PlaybackSource;
  #onNote: (message: string) => void;
  #until: number;

  /** Calls from step `until` on go live. */
  constructor(recording: PlaybackSource, onNote: (message: string) => void, until = Infinity) {
    this.#recording = recording;
    this.#onNote = onNote;
    this.#until = until;
    const { run, recordedCalls } = recording;
    this.#byShape = Map.groupBy(recordedCalls, ({ shape }) => shape);
    this.#unplayed = new Set(recordedCalls);
    const earlier = recordedCalls.filter(({ step, isModelCall }) => isModelCall && step.index < until);
    // Calls on the side, such as for a title, may come later or never.
    const own = earlier.filter(({ step }) => step.thread === run.steps[until]?.thread);
    this.#ahead = new Set(own.length > 0 ? own : earlier);
  }

  get played(): number {
    return this.#recording.recordedCalls.length - this.#unplayed.size;
  }

  /** Why the agent did not follow the recording. */
  get fault(): string | undefined {
    if (this.misses > 0) return "The agent sent a request that is not in the recording.";
    if (this.#until === Infinity && this.played === 0) {
      return "The agent asked for none of the recorded calls.";
    }
    const isShort = this.#until < Infinity && !this.#isLive && this.#ahead.size > 0;
    return isShort ? `The agent ended before it reached step ${this.#until}.` : undefined;
  }

  /** Nothing for a call that goes live. */
  replyTo(
    { method, url, body }: HeldRequest,
    request?: EditableRequest,
  ): Played | { miss: string } | undefined {
    if (this.#isLive && this.#unplayed.values().every(({ step }) => step.index >= this.#until)) return;
    const text = request?.text ?? textOf(body());
    const asked = comparedRequest(method, { url, body: text }, request?.body);
    const recorded = this.#match(asked);
    if (recorded && recorded.step.index < this.#until) return this.#play(recorded);
    if (this.#until === Infinity) return { miss: this.#miss(asked) };
    if (!asked.isModelCall || this.#isLive) return;
    if (!recorded && this.#ahead.size > 0) return { miss: this.#miss(asked) };
    this.#isLive = true;
    if (!recorded && this.#unplayed.values().some(({ isModelCall }) => isModelCall)) {
      this.#onNote(`The first live request is not as it was recorded. ${this.#nearest(asked)}`);
    }
  }

  /** Counts a request that could not even be compared. */
  missUnread(why: string): void {
    const { id } = this.#recording.run;
    this.#countMiss(`A request could not be matched with run ${id}, and was not sent: ${why}.`);
  }

  #play(recorded: RecordedCall): Played {
    for (const recordedCalls of [this.#unplayed, this.#ahead, this.#parsed]) recordedCalls.delete(recorded);
    const applied = { fixes: recorded.step.call?.fixes, hints: recorded.exchange.hints };
    return { answer: { ...answerOf(recorded), played: true }, applied };
  }

  /** Of the calls that asked the same, the one with the most dates and ids in common, and then the earliest. */
  #match({ shape, digest, body, isModelCall }: ComparedRequest): RecordedCall | undefined {
    const alike = this.#byShape.get(shape) ?? [];
    const unplayed = alike.filter((recorded) => this.#unplayed.has(recorded));
    // A list of models or a count of tokens may be asked for any number of times.
    const candidates = isModelCall ? unplayed : [...unplayed, ...alike.toReversed()];
    let best = { recorded: candidates.find((recorded) => recorded.digest === digest), loose: Infinity };
    if (best.recorded) return best.recorded;
    for (const recorded of candidates) {
      if (!this.#parsed.has(recorded)) this.#parsed.set(recorded, comparedBody(recorded.request()));
      const { loose, mismatches } = differenceOf(
        this.#parsed.get(recorded),
        body,
        this.#recording.volatile,
        1,
      );
      if (mismatches.length === 0 && loose < best.loose) best = { recorded, loose };
    }
    return best.recorded;
  }

  #miss(asked: ComparedRequest): string {
    const { id } = this.#recording.run;
    return this.#countMiss(`This request is not in run ${id}, and was not sent. ${this.#nearest(asked)}`);
  }

  #countMiss(message: string): string {
    if (this.misses++ < MISSES_TOLD) this.#onNote(message);
    return message;
  }

  #nearest(asked: ComparedRequest): string {
    const { recordedCalls, volatile, redact } = this.#recording;
    const alike = this.#byShape.get(asked.shape) ?? [];
    const near = new Set([
      ...alike.filter((recorded) => this.#unplayed.has(recorded)).slice(0, MOST_NEAR),
      ...this.#unplayed.values().take(MOST_NEAR),
      ...alike.slice(-MOST_NEAR),
      ...recordedCalls.slice(-1),
    ]);
    return describeMiss(asked, [...near], volatile, redact);
  }
}
