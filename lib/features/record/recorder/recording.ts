import { AsyncLocalStorage } from "node:async_hooks";
import { clearTimeout, setTimeout } from "node:timers";
import { messageOf } from "../../../model/error.ts";
import { isObject, withoutUndefined } from "../../../model/json.ts";
import type { Outcome } from "../../../model/trajectory.ts";
import type { SecretOptions } from "../../../redact/find.ts";
import { redactValue } from "../../../redact/redact.ts";
import type { Place, RunDetails } from "../../../store/run_file/records.ts";
import { RunWriter } from "../../../store/run_file/writer.ts";
import { CallRecorder, type OpenCall, type SentRequest } from "../exchange.ts";
import { checkedDecision } from "./checked_decision.ts";
import { onExit } from "./on_exit.ts";
import type { RecordedFile } from "./types.ts";

const REMEMBERED_NAMES = 4096;
/** The fields of a record whose text is Hindcast's own. */
const STRUCTURE = ["format", "id", "type", "kind"];
const LAST_REPLIES_MS = 1000;
/**
 * Records go to the disk at once, so that an agent which hangs and is killed leaves the span that it hung in.
 * Past a burst of this many, only one write a millisecond does, and the rest are batched.
 */
const IMMEDIATE_WRITES = 64;

/** The kind of what was thrown. Its message is text, and could hold anything. */
function errorType(error: unknown): string {
  if (!(error instanceof Error)) return typeof error;
  const name = error.name === "Error" ? error.constructor?.name : error.name;
  return typeof name === "string" && /^[\w.$]{1,64}$/.test(name) ? name : "Error";
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

/** One run being recorded from inside its process. */
export class Recording {
  readonly id: string;
  /** Set while the config's patterns load. Records wait in memory meanwhile, and calls must wait for it. */
  loading?: Promise<void>;
  #writer: RunWriter;
  #calls: CallRecorder;
  #place = new AsyncLocalStorage<Place>();
  #names = new Map<string, string>();
  #openCalls = new Set<OpenCall>();
  #stopWatchingExit: () => void;
  #onIdle?: () => void;
  #origin = Date.now() - performance.now();
  #nextWriteAt = 0;
  #closing?: Promise<RecordedFile>;
  #secrets: SecretOptions;
  #tell: (message: string) => void;

  constructor(
    store: string,
    secrets: SecretOptions,
    { taskId, metadata }: RunDetails,
    tell: (message: string) => void,
  ) {
    this.#secrets = secrets;
    this.#tell = tell;
    this.#calls = new CallRecorder(() => this.#secrets);
    const kept = this.#calls.redactMetadata(metadata);
    const details = { taskId: taskId && this.#redact(taskId), metadata: kept };
    this.#writer = new RunWriter(store, { ...details, onFailure: tell });
    this.id = this.#writer.id;
    if (Object.keys(kept ?? {}).length < Object.keys(withoutUndefined(metadata ?? {})).length) {
      tell("Some metadata was left out: a value must be a string, a number or a boolean.");
    }
    this.#stopWatchingExit = onExit(() => {
      if (this.loading) this.#withholdText("The process ended before its secretPatterns were read.");
      this.#writer.flush();
    });
  }

  addSecrets(added: string[]): void {
    const { secrets = [], patterns } = this.#secrets;
    this.#useSecrets({ secrets: [...new Set([...secrets, ...added])], patterns });
  }

  waitFor(patterns: Promise<RegExp[]>): void {
    this.#writer.hold();
    this.loading = patterns.then(this.#usePatterns, (error) => this.#withholdText(messageOf(error)));
  }

  span<Result>(name: string, work: () => Result): Result {
    if (this.#closing) return work();
    const { parent, agent } = this.#place.getStore() ?? {};
    const start = this.#now();
    const id = this.#writer.openSpan({ name: this.#nameOf(name, "span"), start, parent, agent });
    this.#written(start);
    let result: Result;
    try {
      result = this.#place.run({ parent: id, agent }, work);
    } catch (error) {
      this.#fail(id, error);
    }
    if (!isThenable(result)) return this.#finish(id, result);
    return result.then((value) => this.#finish(id, value), (error) => this.#fail(id, error)) as Result;
  }

  branch<Result>(name: string, work: () => Result): Result {
    if (this.#closing) return work();
    const agent = this.#nameOf(name, "branch");
    return this.#place.run({ parent: this.#place.getStore()?.parent, agent }, work);
  }

  decision(given: unknown): void {
    if (this.#closing) return this.#tell(`Run ${this.id} is closed, so a decision was not recorded.`);
    const decision = checkedDecision(given, this.#redact, this.#warn);
    const time = this.#now();
    if (decision) this.#writer.write({ type: "decision", ...decision, time, ...this.#place.getStore() });
    this.#written(time);
  }

  openCall(sent: SentRequest): OpenCall {
    if (this.#closing) this.#tell(`Run ${this.id} is closed, so a call was not recorded.`);
    const { parent, agent } = this.#place.getStore() ?? {};
    this.#calls.learnFrom(sent);
    const call = this.#calls.open(this.#writer, { ...sent, parent, agent: sent.agent ?? agent });
    this.#openCalls.add(call);
    const close = (error?: string) => {
      const end = call.close(error);
      this.#written(this.#now());
      this.#openCalls.delete(call);
      if (this.#openCalls.size === 0) this.#onIdle?.();
      return end;
    };
    return { ...call, close };
  }

  close(outcome?: Outcome): Promise<RecordedFile> {
    return this.#closing ??= this.#save(outcome);
  }

  #useSecrets(secrets: SecretOptions): void {
    this.#secrets = secrets;
    this.#calls.refresh();
    this.#names.clear();
  }

  #usePatterns = (patterns: RegExp[]): void => {
    this.loading = undefined;
    this.#useSecrets({ ...this.#secrets, patterns });
    this.#writer.release((key, value) => {
      if (key === "metadata" && isObject(value)) return redactValue(value, this.#redact);
      return typeof value === "string" && !STRUCTURE.includes(key) ? this.#redact(value) : value;
    });
    this.#writer.flush();
  };

  /** With the patterns unknown, any text may be a secret. */
  #withholdText(cause: string): void {
    this.#usePatterns([/.+/s]);
    this.#warn(`${cause} So the run keeps its shape and times, and none of its text.`);
  }

  async #save(outcome?: Outcome): Promise<RecordedFile> {
    if (this.loading) await this.loading;
    if (typeof outcome?.success === "boolean") {
      const { success, reward } = outcome;
      this.#writer.write({ type: "outcome", success, reward: Number.isFinite(reward) ? reward : undefined });
    } else if (outcome !== undefined) {
      this.#warn("The outcome was left out: its success must be true or false.");
    }
    if (this.#openCalls.size > 0) await this.#lastReplies();
    for (const call of this.#openCalls) call.close("The recorder was closed before the reply ended.");
    this.#place.disable();
    this.#stopWatchingExit();
    return this.#writer.close();
  }

  async #lastReplies(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, LAST_REPLIES_MS);
    this.#onIdle = resolve;
    await promise;
    clearTimeout(timer);
  }

  #finish<Value>(id: number, value: Value, error?: string): Value {
    const end = this.#now();
    this.#writer.write({ type: "close", id, end, error });
    this.#written(end);
    return value;
  }

  #fail(id: number, error: unknown): never {
    throw this.#finish(id, error, this.#redact(errorType(error)));
  }

  /** The time to the microsecond, from a clock that never goes back. */
  #now(): number {
    return Math.round((this.#origin + performance.now()) * 1000) / 1000;
  }

  #written(now: number): void {
    if (now < this.#nextWriteAt) return;
    this.#nextWriteAt = Math.max(this.#nextWriteAt, now - IMMEDIATE_WRITES) + 1;
    this.#writer.flush();
  }

  #nameOf(name: unknown, kind: string): string {
    if (typeof name === "string" && name) return this.#redact(name);
    this.#warn(`A ${kind} needs a name, and was recorded as "unnamed".`);
    return "unnamed";
  }

  #warn = (message: string): void => {
    this.#writer.write({ type: "warning", message });
    this.#tell(message);
  };

  #redact = (name: string): string => {
    let redacted = this.#names.get(name);
    if (redacted !== undefined) return redacted;
    if (this.#names.size >= REMEMBERED_NAMES) this.#names.clear();
    this.#names.set(name, redacted = this.#calls.redact(name));
    return redacted;
  };
}
