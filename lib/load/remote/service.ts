import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import type { ZodType } from "zod";
import { HindcastError, messageOf } from "../../model/error.ts";
import { addressRefusal, type ApprovalOptions } from "../../store/approvals.ts";
import { readDotenv } from "../../store/dotenv.ts";
import { retryDelay } from "../../wire/backoff.ts";
import { isLoopback } from "../../wire/loopback.ts";
import { contentOfStream } from "../content.ts";
import { parseJson } from "../json_text.ts";

/** Rate limits are per minute, and eight attempts wait that long even if the service names no time. */
const ATTEMPTS = 8;
/** A host that cannot be reached is most often mistyped, which waiting will not mend. */
const ATTEMPTS_UNANSWERED = 2;
const TIME_LIMIT_MS = 120_000;
/** How a server says that it has no such thing, or no longer has this version of its API. */
const ABSENT = [404, 405, 410];

export interface FetchOptions extends ApprovalOptions {
  since?: Date;
  limit?: number;
  failed?: boolean;
  score?: string;
}

export type Query = Record<string, string | number | undefined>;

/**
 * Reads a service's variables. An address in `.env` counts only with a key beside it: a cloned project must
 * not be able to send the user's own key elsewhere.
 */
export function variablesOf(
  keyNames: string[],
  options: FetchOptions,
): (...names: string[]) => string | undefined {
  const project = readDotenv(options);
  const hasOwnKey = keyNames.some((name) => process.env[name]);
  const scopes = hasOwnKey ? [process.env] : [process.env, project];
  return (...names) => scopes.flatMap((scope) => names.map((name) => scope[name]?.trim())).find(Boolean);
}

/** Throws for an address that only the project's `.env` names, unless it is approved or the service's own. */
export function checkAddress(address: string, variables: string[], own: RegExp, options: FetchOptions): void {
  const url = URL.parse(address);
  const isUsersChoice = variables.some((name) => process.env[name]?.trim() === address);
  if (!url || isUsersChoice || own.test(url.origin) || isLoopback(url.hostname)) return;
  const refusal = addressRefusal(url.origin, options);
  if (refusal) throw refusal;
}

/** A tracing service's HTTP API. */
export class Service {
  readonly #base: URL;

  constructor(readonly title: string, address: string, private readonly headers: Record<string, string>) {
    const base = URL.parse(address.replace(/\/?$/, "/"));
    if (!base?.protocol.startsWith("http")) {
      throw new HindcastError(`${title}'s address must start with https://.`);
    }
    if (Object.values(headers).some((value) => /[^ -~]/.test(value))) {
      throw new HindcastError(`${title}'s key has a character that no key has. Copy it again.`);
    }
    this.#base = base;
  }

  /** The checked answer, or nothing if the server has no such path. With a `body`, it is a POST. */
  async ask<Answer>(
    path: string,
    schema: ZodType<Answer>,
    { query = {}, body }: { query?: Query; body?: unknown } = {},
  ): Promise<Answer | undefined> {
    const url = new URL(path, this.#base);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const response = await this.#send(url, body);
    if (!response.ok) {
      await response.body?.cancel();
      if (ABSENT.includes(response.status)) return undefined;
      throw new HindcastError(
        `${this.title} answered ${response.status} at ${url.origin}. ${adviceFor(response.status)}`,
      );
    }
    try {
      const content = await contentOfStream(response.body ?? new Blob().stream());
      return schema.parse(parseJson(new TextDecoder().decode(content.whole())));
    } catch (error) {
      if (error instanceof HindcastError) throw error;
      throw new HindcastError(
        `${url.origin}${url.pathname} did not answer as ${this.title} does. Check the address.`,
      );
    }
  }

  async #send(url: URL, body: unknown): Promise<Response> {
    for (let attempt = 1;; attempt++) {
      const answer = await fetch(url, {
        method: body ? "POST" : "GET",
        headers: { ...this.headers, "content-type": "application/json" },
        body: body ? JSON.stringify(body) : undefined,
        // The key must not follow a redirect to another host.
        redirect: "manual",
        signal: AbortSignal.timeout(TIME_LIMIT_MS),
      }).catch((error: Error) => error);
      const delay = answer instanceof Response
        ? retryDelay(attempt, answer.status, answer.headers, answer.status === 429 ? ATTEMPTS : undefined)
        : retryDelay(attempt, undefined, undefined, ATTEMPTS_UNANSWERED);
      if (delay === undefined) {
        if (answer instanceof Response) return answer;
        throw new HindcastError(
          `${this.title} could not be reached at ${url.origin}: ${messageOf(answer.cause ?? answer)}`,
        );
      }
      if (answer instanceof Response) await answer.body?.cancel();
      await sleep(delay);
    }
  }
}

function adviceFor(status: number): string {
  if (status === 401 || status === 403) return "Check the key, and that the address is that of its region.";
  if (status === 429) {
    return "Its rate limit is used up: try again later, or ask for less with --since or --limit.";
  }
  return status < 400 ? "Redirects are not followed: give the final address." : "Try again later.";
}
