import { setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { HindcastError, messageOf } from "../model/error.ts";
import { excerpt } from "../model/text.ts";
import { configOf } from "../store/config.ts";
import { retryDelay } from "../wire/backoff.ts";
import { errorMessageIn, readReply } from "../wire/reply.ts";
import { modelOf, parseRequest } from "../wire/request.ts";
import { authorize, type RequestToSign } from "./authorize.ts";
import { callCapRefusal, Cap, chargeFor, MOST_CALLS_UNDER_MAX_COST, type PriceOf } from "./cap.ts";
import { fetchOnce } from "./fetch_once.ts";
import { DEFAULT_CALL_TIMEOUT, limitedFetch, LimitReached } from "./limited_fetch.ts";
import type { SendingOptions } from "./options.ts";
import { type Target, Targets } from "./targets.ts";

export type { SendingOptions };

const DEFAULT_CONCURRENCY = 4;

/** What came back after any retries. */
export interface Answer {
  /** Absent if no answer came. */
  status?: number;
  headers?: Headers;
  body: Uint8Array;
  /** Set unless the status is 2xx, with the provider's own message. */
  error?: string;
  /** Set if the reply passed a limit on time or size, and is not to be asked for again. */
  isFinal?: boolean;
  start: number;
  end: number;
}

/** Thrown by `send` when it may not send any more. The caller returns what it has. */
export class SendingStopped extends HindcastError {
  constructor(readonly reason: "cap" | "cost" | "aborted", maxCalls: number, message?: string) {
    super(message ?? (reason === "cap" ? callCapRefusal(maxCalls).message : "Stopped."));
  }
}

function chargeForAnswer({ url: { href: url } }: Target, body: string, answer: Answer, priceOf: PriceOf) {
  const request = parseRequest({ url, body });
  if (!request) return chargeFor({ text: "", toolCalls: [] }, body, priceOf);
  const reply = readReply(request.dialect, answer);
  const call = { dialect: request.dialect.name, url };
  return chargeFor({ ...reply, model: reply.model || modelOf(request), call }, body, priceOf);
}

async function describeFailure(
  { url, credential }: Target,
  status: number,
  body: Uint8Array,
): Promise<string> {
  const text = new TextDecoder().decode(body);
  // Providers quote a key that they reject. It is hidden in the body, and again once JSON's escapes are undone.
  const key = await credential?.value();
  const hidden = (text: string) => key ? text.replaceAll(key, "[credential]") : text;
  const safe = hidden(errorMessageIn(hidden(text)));
  const sent = credential ? `The credential came from ${credential.from}` : "No credential was sent";
  const advice = status === 401 || status === 403 ? ` (${sent}; see hindcast auth.)` : "";
  const where = status === 404 ? url.host + url.pathname : url.host;
  return `${where} answered ${status}: ${excerpt(safe, 300)}${advice}`;
}

/** Sends every paid call, within the cap and the limit on concurrency, and retries those that fail. */
export class Sender {
  readonly concurrency: number;
  readonly targets: Targets;
  #limit: LimitFunction;
  /** How many requests may be under way now. It has a fraction, so that it grows slowly. */
  #pace: number;
  /** The origins that have answered, and the failures of those that have only kept silent. */
  #heard = new Set<string>();
  #silent = new Map<string, Answer>();

  readonly cap: Cap;

  /** A number is a cap on calls alone. */
  constructor(private readonly options: SendingOptions, cap: Cap | number) {
    this.cap = typeof cap === "number" ? new Cap(cap) : cap;
    this.#pace = this.concurrency = options.concurrency ?? DEFAULT_CONCURRENCY;
    this.#limit = pLimit(this.concurrency);
    this.targets = new Targets(options);
  }

  /** The requests sent so far, retries included. */
  get calls(): number {
    return this.cap.calls;
  }

  get maxCalls(): number {
    return this.cap.maxCalls;
  }

  /** A sender with options of its own, such as a judge's, whose calls count against the same cap. */
  sharingCap(options: SendingOptions): Sender {
    return new Sender(options, this.cap);
  }

  /**
   * POSTs `body`, or GETs without one. A failed call is an answer with `error`, not a rejection. A cap in dollars
   * needs `priceOf`, unless the provider states the cost.
   */
  async send(
    target: Target,
    body?: string,
    headers: Record<string, string> = {},
    priceOf: PriceOf = () => undefined,
  ): Promise<Answer> {
    if (this.options.dryRun) throw new Error("A dry run must not send.");
    const request = { method: body === undefined ? "GET" : "POST", headers, body };
    return await this.#limit(async () => {
      for (let attempt = 1;; attempt++) {
        // To wait for it again and again would look like a hang.
        const silent = !this.#heard.has(target.url.origin) && this.#silent.get(target.url.origin);
        if (silent) return silent;
        const signed = { ...request, headers: await authorize(target, request) };
        const answer = await this.#underCap(
          () => this.#attempt(target, signed),
          (answer) =>
            body && !answer.error ? () => chargeForAnswer(target, body, answer, priceOf) : undefined,
        );
        // Retries use up the cap, so a 429 halves the pace.
        this.#pace = answer.status === 429
          ? Math.max(1, this.#pace / 2)
          : Math.min(this.concurrency, this.#pace + 1 / 4);
        this.#limit.concurrency = Math.floor(this.#pace);
        const delay = answer.error && !answer.isFinal && retryDelay(attempt, answer.status, answer.headers);
        if (typeof delay !== "number" || this.calls >= this.maxCalls) return answer;
        // An abort ends the wait, and the next attempt reports it.
        await sleep(delay, undefined, { signal: this.options.signal }).catch(() => {});
      }
    });
  }

  /** Does work that counts as one call, such as asking a user's own judge. Without `costOf` it is free. */
  asCall<Result>(work: () => Promise<Result>, costOf?: Parameters<Cap["settle"]>[0]): Promise<Result> {
    return this.#limit(() => this.#underCap(work, () => costOf));
  }

  async #underCap<Result>(
    work: () => Promise<Result>,
    chargeOf?: (result: Result) => Parameters<Cap["settle"]>[0],
  ): Promise<Result> {
    if (this.options.signal?.aborted) throw new SendingStopped("aborted", this.maxCalls);
    const refusal = await this.cap.take();
    if (refusal) throw new SendingStopped(refusal.reason, this.maxCalls, refusal.message);
    let charge;
    try {
      const result = await work();
      charge = chargeOf?.(result);
      return result;
    } finally {
      await this.cap.settle(charge);
    }
  }

  async #attempt(target: Target, request: Omit<RequestToSign, "headers"> & RequestInit): Promise<Answer> {
    const { signal, fetch: send = fetchOnce, callTimeout = DEFAULT_CALL_TIMEOUT } = this.options;
    const start = Date.now();
    try {
      // A redirect would carry the credential to a host that nobody chose.
      const init = { ...request, redirect: "manual", signal } as const;
      const { response: { ok, status, headers }, body } = await limitedFetch(
        send,
        target.url,
        init,
        callTimeout,
      );
      this.#heard.add(target.url.origin);
      const error = ok ? undefined : await describeFailure(target, status, body);
      return { status, headers, body, error, start, end: Date.now() };
    } catch (failure) {
      if (signal?.aborted) throw new SendingStopped("aborted", this.maxCalls);
      if (failure instanceof LimitReached) {
        const answer = {
          body: new Uint8Array(),
          error: failure.message,
          isFinal: true,
          start,
          end: Date.now(),
        };
        if (failure.wasSilent) this.#silent.set(target.url.origin, answer);
        return answer;
      }
      const cause = failure instanceof Error && failure.cause ? failure.cause : failure;
      const error = `No answer from ${target.url.host}: ${messageOf(cause).split(": ").slice(-2).join(": ")}`;
      return { body: new Uint8Array(), error, start, end: Date.now() };
    }
  }
}

/** `defaultMaxCalls` is the cap when the options set none, in calls or dollars, and the config sets no calls. */
export async function openSender(options: SendingOptions, defaultMaxCalls: number): Promise<Sender> {
  const config = await configOf(options);
  const fallback = options.maxCost === undefined
    ? defaultMaxCalls
    : Math.max(defaultMaxCalls, MOST_CALLS_UNDER_MAX_COST);
  const cap = new Cap(options.maxCalls ?? config.maxCalls ?? fallback, options.maxCost ?? config.maxCost);
  return new Sender(options, cap);
}
