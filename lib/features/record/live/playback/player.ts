// Gives one try of an agent the replies of a recording: all of them, or for a fork, those before a step.

import { Buffer, isUtf8 } from "node:buffer";
import type { Trajectory } from "../../../../model/trajectory.ts";
import type { Redactor } from "../../../../redact/redact.ts";
import type { EditableRequest } from "../../../../wire/request.ts";
import { errorAnswer } from "../../proxy/headers.ts";
import type { Answer, HeldRequest } from "../../proxy/passage.ts";
import type { Applied } from "../fixer.ts";
import { differenceOf } from "./difference.ts";
import { describeMiss } from "./miss.ts";
import { type Asked, askedOf, comparedBody, type Track } from "./tape.ts";
import type { Volatile } from "./volatile.ts";

/** How many calls of each kind are compared in full to explain a miss. */
const MOST_NEAR = 16;
const MISSES_TOLD = 5;

export interface Played {
  answer: Answer;
  applied: Applied;
}

/** What every try of a playback or a fork shares. */
export interface Recording {
  run: Trajectory;
  tracks: Track[];
  volatile: Volatile;
  redact: Redactor;
}

function textOf(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString(isUtf8(bytes) ? "utf8" : "latin1");
}

function answerOf({ step, exchange }: Track): Answer {
  const response = exchange.response();
  if (!response?.status) return errorAnswer(response?.error ?? "No reply was recorded.", 502);
  const { status, headers, body, error } = response;
  // An agent that hung up once it had the last event had a whole reply.
  return { status, headers, body, isCut: Boolean(error && step.error) && status < 400 };
}

export class Player {
  /** How many requests matched nothing. */
  misses = 0;
  #recording: Recording;
  #until: number;
  #onNote: (message: string) => void;
  #byShape: Map<string, Track[]>;
  #unplayed: Set<Track>;
  /** The model calls that lead to the fork. */
  #ahead: Set<Track>;
  #parsed = new Map<Track, unknown>();
  #isLive = false;

  /** Calls from step `until` on go live. */
  constructor(recording: Recording, onNote: (message: string) => void, until = Infinity) {
    const { run, tracks } = this.#recording = recording;
    this.#until = until;
    this.#onNote = onNote;
    this.#byShape = Map.groupBy(tracks, ({ shape }) => shape);
    this.#unplayed = new Set(tracks);
    const earlier = tracks.filter(({ step, isModelCall }) => isModelCall && step.index < until);
    // Calls on the side, such as for a title, may come later or never.
    const own = earlier.filter(({ step }) => step.thread === run.steps[until]?.thread);
    this.#ahead = new Set(own.length > 0 ? own : earlier);
  }

  get played(): number {
    return this.#recording.tracks.length - this.#unplayed.size;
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
  cue({ method, url, body }: HeldRequest, request?: EditableRequest): Played | { miss: string } | undefined {
    if (this.#isLive && this.#unplayed.values().every(({ step }) => step.index >= this.#until)) return;
    const text = request?.text ?? textOf(body());
    const asked = askedOf(method, { url, body: text }, request?.body);
    const track = this.#match(asked);
    if (track && track.step.index < this.#until) return this.#play(track);
    if (this.#until === Infinity) return { miss: this.#miss(asked) };
    if (!asked.isModelCall || this.#isLive) return;
    if (!track && this.#ahead.size > 0) return { miss: this.#miss(asked) };
    this.#isLive = true;
    if (!track && this.#unplayed.values().some(({ isModelCall }) => isModelCall)) {
      this.#onNote(`The first live request is not as it was recorded. ${this.#nearest(asked)}`);
    }
  }

  /** Counts a request that could not even be compared. */
  missUnread(why: string): void {
    this.#countMiss(
      `A request could not be matched with run ${this.#recording.run.id}, and was not sent: ${why}.`,
    );
  }

  #play(track: Track): Played {
    for (const tracks of [this.#unplayed, this.#ahead, this.#parsed]) tracks.delete(track);
    const applied = { fixes: track.step.call?.fixes, hints: track.exchange.hints };
    return { answer: { ...answerOf(track), played: true }, applied };
  }

  /** Of the calls that asked the same, the one with the most dates and ids in common, and then the earliest. */
  #match({ shape, digest, body, isModelCall }: Asked): Track | undefined {
    const alike = this.#byShape.get(shape) ?? [];
    const unplayed = alike.filter((track) => this.#unplayed.has(track));
    // A list of models or a count of tokens may be asked for any number of times.
    const candidates = isModelCall ? unplayed : [...unplayed, ...alike.toReversed()];
    let best = { track: candidates.find((track) => track.digest === digest), loose: Infinity };
    if (best.track) return best.track;
    for (const track of candidates) {
      if (!this.#parsed.has(track)) this.#parsed.set(track, comparedBody(track.request()));
      const { loose, mismatches } = differenceOf(this.#parsed.get(track), body, this.#recording.volatile, 1);
      if (mismatches.length === 0 && loose < best.loose) best = { track, loose };
    }
    return best.track;
  }

  #miss(asked: Asked): string {
    const nearest = this.#nearest(asked);
    return this.#countMiss(
      `This request is not in run ${this.#recording.run.id}, and was not sent. ${nearest}`,
    );
  }

  #countMiss(message: string): string {
    if (this.misses++ < MISSES_TOLD) this.#onNote(message);
    return message;
  }

  #nearest(asked: Asked): string {
    const { tracks, volatile, redact } = this.#recording;
    const alike = this.#byShape.get(asked.shape) ?? [];
    const near = new Set([
      ...alike.filter((track) => this.#unplayed.has(track)).slice(0, MOST_NEAR),
      ...this.#unplayed.values().take(MOST_NEAR),
      ...alike.slice(-MOST_NEAR),
      ...tracks.slice(-1),
    ]);
    return describeMiss(asked, [...near], volatile, redact);
  }
}
