import { setTimeout as sleep } from "node:timers/promises";
import { HindcastError, messageOf } from "../model/error.ts";
import { asObject, asString, parseIfJson } from "../model/json.ts";
import { count, excerpt } from "../model/text.ts";
import { readConfig } from "../store/config.ts";
import { type ProjectOptions, storeFolder } from "../store/project.ts";
import { authorize } from "./authorize.ts";
import { retryDelay } from "../wire/backoff.ts";
import { Keyring } from "./credentials.ts";
import { fetchOnce } from "./fetch_once.ts";
import type { Provider } from "./providers.ts";
import { Slots } from "./slots.ts";
import { chatTarget, providerTarget, recordedTarget, type Target } from "./targets.ts";

const DEFAULT_CONCURRENCY = 4;
const ATTEMPT_TIMEOUT_MS = 600_000;

/** Options of every function that can make paid calls. */
export interface SendingOptions extends ProjectOptions {
  /** The model, as `provider:model`. */
  model?: string;
  /** Where to send in place of the provider, with its `/v1`. */
  baseUrl?: string;
  /** The key, in place of the provider's variable. It goes only to the provider's own host or to `baseUrl`. */
  apiKey?: string;
  /** Sends the requests, in place of the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Response | Promise<Response>;
  /** The most requests to send, retries included. */
  maxCalls?: number;
  /** The most requests under way at once. Defaults to 4. */
  concurrency?: number;
  /** Sends nothing, and reports the calls, tokens and cost that it would take. */
  dryRun?: boolean;
  /** Stops the work, which then returns what it has learned. */
  signal?: AbortSignal;
}

/** What came back after any retries. */
export interface Answer {
  /** Absent if no answer came. */
  status?: number;
  headers: Record<string, string>;
  body: Uint8Array;
  /** Set unless the status is 2xx, with the provider's own message. */
  error?: string;
  start: number;
  end: number;
}

/** Thrown by `send` when it may not send any more. The caller returns what it has. */
export class SendingStopped extends HindcastError {
  constructor(readonly reason: "cap" | "aborted", maxCalls: number) {
    super(
      reason === "cap"
        ? `Reached the cap of ${count(maxCalls, "call")}. Raise it with --max-calls.`
        : "Stopped.",
    );
  }
}

async function describeFailure(
  { url, credential }: Target,
  status: number,
  body: Uint8Array,
): Promise<string> {
  const text = new TextDecoder().decode(body);
  const json = asObject([parseIfJson(text)].flat()[0]);
  const said = asString(asObject(json.error).message) ?? asString(json.error) ?? asString(json.message) ??
    text;
  // Providers quote a key that they reject.
  const safe = credential ? said.replaceAll(await credential.value(), "[credential]") : said;
  const sent = credential ? `The credential came from ${credential.from}` : "No credential was sent";
  const advice = status === 401 || status === 403 ? ` (${sent}; see hindcast auth.)` : "";
  return `${url.host}${status === 404 ? url.pathname : ""} answered ${status}: ${
    excerpt(safe, 300)
  }${advice}`;
}

/** The one way out for paid calls: it holds the cap, the limit on concurrency and the back-off. */
export class Sender {
  readonly maxCalls: number;
  readonly concurrency: number;
  #tally = { calls: 0 };
  #slots: Slots;
  /** The one origin that `apiKey` goes to. */
  #keyOrigin?: string;
  #options: SendingOptions;
  #keyring: Keyring;

  constructor(options: SendingOptions, maxCalls: number) {
    this.maxCalls = maxCalls;
    this.concurrency = options.concurrency ?? DEFAULT_CONCURRENCY;
    this.#slots = new Slots(this.concurrency);
    this.#options = options;
    this.#keyring = new Keyring(options);
  }

  /** The requests sent so far, retries included. */
  get calls(): number {
    return this.#tally.calls;
  }

  /** A sender with options of its own, such as a judge's, whose calls count against the same cap. */
  sharingCap(options: SendingOptions): Sender {
    const other = new Sender(options, this.maxCalls);
    other.#tally = this.#tally;
    return other;
  }

  /** `apiKey` is one provider's, so of several hosts only the first gets it. */
  #target<Found extends Target>(find: (options: SendingOptions) => Found): Found {
    const target = find(this.#options);
    if (target.credential?.from !== "apiKey") return target;
    this.#keyOrigin ??= target.url.origin;
    return target.url.origin === this.#keyOrigin ? target : find({ ...this.#options, apiKey: undefined });
  }

  chatTarget(model: string): Target & { model: string } {
    return this.#target((options) => chatTarget(model, this.#keyring, options));
  }

  providerTarget(provider: Provider, path: string): Target {
    return this.#target((options) => providerTarget(provider, path, this.#keyring, options));
  }

  recordedTarget(url: string, dialect: string): Target {
    return this.#target((options) => recordedTarget(url, dialect, this.#keyring, options));
  }

  /** POSTs `body`, or GETs without one. A failed call is an answer with `error`, not a rejection. */
  async send(target: Target, body?: string, headers: Record<string, string> = {}): Promise<Answer> {
    if (this.#options.dryRun) throw new Error("A dry run must not send.");
    await this.#slots.take();
    try {
      for (let attempt = 1;; attempt++) {
        const answer = await this.#attempt(target, body, headers);
        this.#slots.adaptTo(answer.status);
        const delay = answer.error && retryDelay(attempt, answer.status, new Headers(answer.headers));
        if (typeof delay !== "number" || this.calls >= this.maxCalls) return answer;
        // An abort ends the wait, and the next attempt reports it.
        await sleep(delay, undefined, { signal: this.#options.signal }).catch(() => {});
      }
    } finally {
      this.#slots.release();
    }
  }

  /** Does work that counts as one call, such as asking a user's own judge. */
  async asCall<Result>(work: () => Promise<Result>): Promise<Result> {
    await this.#slots.take();
    try {
      this.#countCall();
      return await work();
    } finally {
      this.#slots.release();
    }
  }

  #countCall(): void {
    if (this.#options.signal?.aborted) throw new SendingStopped("aborted", this.maxCalls);
    if (this.calls >= this.maxCalls) throw new SendingStopped("cap", this.maxCalls);
    this.#tally.calls++;
  }

  async #attempt(
    target: Target,
    body: string | undefined,
    recorded: Record<string, string>,
  ): Promise<Answer> {
    const { signal, fetch: send = fetchOnce } = this.#options;
    const method = body === undefined ? "GET" : "POST";
    const headers = await authorize(
      target.url,
      target.dialect,
      { method, headers: recorded, body },
      target.credential,
    );
    this.#countCall();
    const start = Date.now();
    try {
      const response = await send(target.url.href, {
        method,
        headers,
        body,
        // A redirect would carry the credential to a host that nobody chose.
        redirect: "manual",
        signal: AbortSignal.any([AbortSignal.timeout(ATTEMPT_TIMEOUT_MS), ...signal ? [signal] : []]),
      });
      const { ok, status } = response;
      const bytes = await response.bytes();
      const error = ok ? undefined : await describeFailure(target, status, bytes);
      return {
        status,
        headers: Object.fromEntries(response.headers),
        body: bytes,
        error,
        start,
        end: Date.now(),
      };
    } catch (failure) {
      if (signal?.aborted) throw new SendingStopped("aborted", this.maxCalls);
      const cause = failure instanceof Error && failure.cause ? failure.cause : failure;
      const error = `No answer from ${target.url.host}: ${messageOf(cause).split(": ").slice(-2).join(": ")}`;
      return { headers: {}, body: new Uint8Array(), error, start, end: Date.now() };
    }
  }
}

/** `defaultMaxCalls` is the cap when neither the options nor the config set one. */
export async function openSender(options: SendingOptions, defaultMaxCalls: number): Promise<Sender> {
  const maxCalls = options.maxCalls ?? (await readConfig(storeFolder(options))).maxCalls ?? defaultMaxCalls;
  return new Sender(options, maxCalls);
}
