import { setTimeout as sleep } from "node:timers/promises";
import { HindcastError } from "../../model/error.ts";
import { count } from "../../model/text.ts";
import type { Alert } from "./types.ts";

const ANSWER_MS = 10_000;
const RETRY_AFTER_MS = [1000, 5000, 30_000, 120_000] as const;
/** An incident is tried again and again until it is this old. */
const STALE_MS = 24 * 3_600_000;
const MAX_WAITING = 1000;
/** How long a stop waits for the alerts that are left. */
const LAST_CHANCE_MS = 2000;

/** Slack reads these three as markup, with which a run could mention a channel or fake a link. */
function escapeForSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Posts alerts one after another, in the background. Its URL is a secret, so no note has more than its host. */
export class Webhook implements AsyncDisposable {
  readonly #url: URL;
  readonly #stopped = new AbortController();
  #waiting: { alert: Alert; onDone(): void }[] = [];
  #sending?: Promise<void>;
  #isFailing = false;
  #lost = 0;

  constructor(url: string, private readonly onNote: (message: string) => void) {
    const parsed = URL.parse(url);
    if (!/^https?:$/.test(parsed?.protocol ?? "")) {
      throw new HindcastError("The webhook must be an http or https URL.");
    }
    this.#url = parsed!;
  }

  /** `onDone` is called once the alert is delivered or given up, but not if a stop comes first. */
  send(alert: Alert, onDone: () => void): void {
    // Incidents go ahead of single hits, which are also the first to be dropped.
    const firstHit = alert.state === "hit"
      ? -1
      : this.#waiting.findIndex((next) => next.alert.state === "hit");
    this.#waiting.splice(firstHit < 0 ? this.#waiting.length : firstHit, 0, { alert, onDone });
    if (this.#waiting.length > MAX_WAITING) {
      this.#waiting.pop();
      this.#lost++;
    }
    this.#sending ??= this.#sendAll();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const timer = setTimeout(() => this.#stopped.abort(), LAST_CHANCE_MS);
    await this.#sending;
    clearTimeout(timer);
    this.#tellOfLost();
  }

  async #sendAll(): Promise<void> {
    for (let next; (next = this.#waiting.shift());) {
      const isDelivered = await this.#deliver(next.alert);
      if (isDelivered) this.#tellOfLost();
      else this.#lost++;
      if (isDelivered || !this.#stopped.signal.aborted) next.onDone();
    }
    this.#sending = undefined;
  }

  #tellOfLost(): void {
    if (this.#lost > 0) {
      this.onNote(`${count(this.#lost, "alert")} did not reach the webhook at ${this.#url.host}.`);
    }
    this.#lost = 0;
  }

  async #deliver(alert: Alert): Promise<boolean> {
    const { signal } = this.#stopped;
    const longestWait = RETRY_AFTER_MS.at(-1)!;
    for (let tries = 0; Date.now() - alert.time < STALE_MS; tries++) {
      const wait = RETRY_AFTER_MS.at(tries) ?? (alert.state === "hit" ? undefined : longestWait);
      const reply = await this.#post(alert).catch(() => undefined);
      if (reply?.ok) {
        this.#isFailing = false;
        return true;
      }
      if (signal.aborted) return false;
      if (!this.#isFailing) {
        this.onNote(
          `The webhook at ${this.#url.host} ${reply ? `answered ${reply.status}` : "gave no answer"}.`,
        );
      }
      this.#isFailing = true;
      if (wait === undefined || (reply && reply.status !== 429 && reply.status < 500)) break;
      const asked = Math.min(1000 * Number(reply?.headers.get("retry-after")), longestWait);
      await sleep(asked > 0 ? asked : wait, undefined, { signal }).catch(() => {});
    }
    return false;
  }

  async #post({ text, ...details }: Alert): Promise<Response> {
    const reply = await fetch(this.#url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ text: escapeForSlack(text), hindcast: details }),
      redirect: "manual",
      signal: AbortSignal.any([this.#stopped.signal, AbortSignal.timeout(ANSWER_MS)]),
    });
    await reply.body?.cancel();
    return reply;
  }
}
