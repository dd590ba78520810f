import { hash } from "node:crypto";
import { join } from "node:path";
import { HindcastError } from "../../model/error.ts";
import { estimateTokens } from "../../model/text.ts";
import type { Usage } from "../../model/trajectory.ts";
import { readTextIfExists, writeAtomically } from "../../store/files.ts";
import { ensureFolder } from "../../store/project.ts";
import { retryDelay } from "../../wire/backoff.ts";
import { type Answer, type Sender, SendingStopped } from "../sender.ts";
import type { Target } from "../targets.ts";
import type { Checked, Spending } from "./judge.ts";

/** Statuses that say the key, the address or the model is wrong, so that no later call can do better. */
const FATAL_STATUSES = new Set([401, 402, 403, 404]);
/** After this many requests in a row have failed through all their retries, the server is down. */
const OUTAGE_FAILURES = 3;

/** Stops the calls as the cap does, so that the answers so far are still returned. */
export class Outage extends SendingStopped {
  constructor(error: string) {
    super("aborted", 0);
    this.message = `Stopped, since the judge takes no calls for now; try again later. ${error}`;
  }
}

/** What a back end got: the text to check, or why there is none. */
export type JudgeReply = { text: string; usage: Partial<Usage> } | { error: string };

/** The first answer and its faults, which a second try is told of. */
export type Rejected = { text: string; faults: string[] };

export interface JudgeCall<Value> {
  /** All that decides the answer. */
  request: string;
  /** The size of a usual answer, for dry runs. */
  outputTokens: number;
  send(rejected?: Rejected): Promise<JudgeReply>;
  check(text: string): Checked<Value>;
}

export interface CallerSettings {
  sender: Sender;
  target: Target & { model: string };
  /** The store that keeps answers; absent if none are kept. */
  store?: string;
  dryRun: boolean;
  price(usage: Usage): number | undefined | Promise<number | undefined>;
}

/** Makes a named judge's calls: it caches answers, retries a faulty one once, and adds up the cost. */
export class Caller {
  /** Whether an answer that is sound in part is asked for again. */
  protected readonly retriesPartAnswers: boolean = true;
  #usage: Usage = { input: 0, output: 0 };
  #cost: number | undefined = 0;
  #cached = 0;
  #planned = 0;
  #reached = false;
  #failures = 0;
  #outage?: Outage;

  constructor(protected readonly settings: CallerSettings) {}

  async call<Value>(call: JudgeCall<Value>): Promise<Checked<Value>> {
    const { store, dryRun, target } = this.settings;
    // One file for each answer, so that two processes never collide.
    const file = `${hash("sha256", `${target.url}\n${call.request}`)}.txt`;
    const stored = store && readTextIfExists(join(store, "cache", "judge", file));
    const known = stored === undefined ? undefined : call.check(stored);
    if (known?.value !== undefined) {
      this.#cached++;
      return known;
    }
    if (dryRun) {
      this.#planned++;
      await this.#charge({ input: estimateTokens(call.request), output: call.outputTokens });
      return { faults: [] };
    }
    const first = await this.#try(call, file);
    if (first.text === undefined || first.faults.length === 0) return first;
    if (first.value !== undefined && !this.retriesPartAnswers) return first;
    const second = await this.#try(call, file, { text: first.text, faults: first.faults }).catch((error) => {
      if (error instanceof SendingStopped && first.value !== undefined) return first;
      throw error;
    });
    return second.value === undefined && first.value !== undefined ? first : second;
  }

  /** One request, with the sender's own back-off. */
  async post(body: string): Promise<Answer> {
    if (this.#outage) throw this.#outage;
    const { sender, target, price } = this.settings;
    const answer = await sender.send(target, body, {}, ({ usage }) => price(usage));
    const { status, error } = answer;
    if (status === undefined ? !this.#reached : FATAL_STATUSES.has(status)) throw new HindcastError(error);
    this.#reached = true;
    this.#watchForOutage(answer);
    return answer;
  }

  spending(): Spending {
    const calls = this.settings.sender.calls + this.#planned;
    const cost = this.#cost === undefined ? {} : { cost: this.#cost };
    return { calls, cached: this.#cached, usage: { ...this.#usage }, ...cost };
  }

  /** Stops sending to a server that is down, or that asks for a longer wait than retries allow. */
  #watchForOutage({ status, headers, error }: Answer): void {
    const isTemporary = error !== undefined && retryDelay(1, status) !== undefined;
    this.#failures = isTemporary ? this.#failures + 1 : 0;
    if (!isTemporary) return;
    const waitsLong = retryDelay(1, status, headers) === undefined;
    if (waitsLong || this.#failures >= OUTAGE_FAILURES) this.#outage ??= new Outage(error);
  }

  async #try<Value>(
    call: JudgeCall<Value>,
    file: string,
    rejected?: Rejected,
  ): Promise<Checked<Value> & { text?: string }> {
    const reply = await call.send(rejected);
    if ("error" in reply) return { faults: [...rejected?.faults ?? [], reply.error] };
    const { input = estimateTokens(call.request), output = estimateTokens(reply.text) } = reply.usage;
    await this.#charge({ input, output });
    const checked = call.check(reply.text);
    if (checked.value !== undefined) this.#keep(file, reply.text);
    return { ...checked, text: reply.text };
  }

  #keep(file: string, answer: string): void {
    const { store } = this.settings;
    try {
      if (store) writeAtomically(join(ensureFolder(store, "cache", "judge"), file), answer);
    } catch {
      // A read-only folder or a full disk must not lose an answer that was just paid for.
    }
  }

  // Priced call by call, because some prices rise with the size of one request.
  async #charge(usage: Usage): Promise<void> {
    this.#usage.input += usage.input;
    this.#usage.output += usage.output;
    const cost = await this.settings.price(usage);
    this.#cost = cost === undefined || this.#cost === undefined ? undefined : this.#cost + cost;
  }
}
