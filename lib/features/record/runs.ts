import { clearInterval, setInterval } from "node:timers";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Outcome } from "../../model/trajectory.ts";
import type { SecretOptions } from "../../redact/find.ts";
import { redactValue } from "../../redact/redact.ts";
import type { RunDetails } from "../../store/run_file/records.ts";
import { type RecordedFile, RunWriter } from "../../store/run_file/writer.ts";
import type { Shelf } from "../../store/run_index.ts";
import type { CallRecorder, OpenCall, SentRequest } from "./exchange.ts";
import { type CallPlace, CallPlacer } from "./placing.ts";
import { RUN_ID, type RunKeeper } from "./run_keeper.ts";
import type { ThreadSplitter } from "./thread_splitter.ts";

/** Only the runs used most lately keep their requests in memory to patch against. */
const MAX_ACTIVE_RUNS = 256;
/** Past this many, the idlest run is closed early. */
const MAX_OPEN_RUNS = 4000;
export const DEFAULT_IDLE_MS = 5 * 60_000;

/** A run that was recorded. */
export interface RecordedRun extends RecordedFile {
  /** How many calls it holds, of any API. */
  calls: number;
  /** The task that it belongs to. */
  taskId?: string;
  /** What the check said, or what was posted. */
  outcome?: Outcome;
}

/** Where calls are stored, and how they are divided into runs. */
export interface RunsPlan {
  store: string;
  /** Gives the same object until the secrets change. */
  secrets(): SecretOptions;
  details: RunDetails;
  split?: "trace" | "thread";
  /** How long a run may be silent before it is closed. */
  idleMs?: number;
  onNote(message: string): void;
}

/** All that is kept of a closed run, to list it and to go on with it. */
interface RunState extends Omit<RecordedRun, "path"> {
  key: string;
  name?: string;
  number: number;
  nextId?: number;
  /** Whether a call has named the task. Only the first one counts. */
  hasStatedTask?: boolean;
  /** Set by its outcome. A later call of the same name starts a new run. */
  isOver?: boolean;
}

interface OpenRun extends Pick<CallPlace, "isEndless" | "trace"> {
  state: RunState;
  writer: RunWriter;
  openCalls: number;
  lastUsed: number;
}

/** Calls `sweep` often enough to notice soon what has been idle for `idleMs`. Gives the function that stops it. */
export function startIdleSweep(idleMs: number, sweep: () => void): () => void {
  const timer = setInterval(sweep, Math.min(Math.max(idleMs / 4, 10), 1000)).unref();
  return () => clearInterval(timer);
}

/** The runs of one process. A run that is closed for being idle goes on in the same file if another call comes. */
export class OpenRuns {
  #placer: CallPlacer;
  /** By id, the idlest first. */
  #open = new Map<string, OpenRun>();
  #byKey = new Map<string, OpenRun>();
  #active = new Set<OpenRun>();
  #closed: Shelf<RunState>;
  #closedKeys: Shelf<string>;
  #count = 0;
  #hasFailed = false;
  #stopSweeping: () => void;

  /** `splitter` is given to split by thread. */
  constructor(
    private readonly plan: RunsPlan,
    private readonly recorder: CallRecorder,
    private readonly keeper: RunKeeper,
    splitter?: ThreadSplitter,
  ) {
    const { idleMs = DEFAULT_IDLE_MS } = plan;
    const session = crypto.randomUUID().slice(0, 8);
    this.#placer = new CallPlacer(plan.split, splitter);
    this.#closed = keeper.index.shelf(`runs ${session}`);
    this.#closedKeys = keeper.index.shelf(`keys ${session}`);
    this.#stopSweeping = startIdleSweep(idleMs, () => this.#closeIdle(Date.now() - idleMs));
  }

  get size(): number {
    return this.#open.size;
  }

  record(sent: SentRequest): OpenCall {
    const { request, place } = this.#placer.place(sent);
    this.recorder.learnFrom(request);
    const run = this.#runFor(place);
    const { state, writer } = run;
    if (place.task && !state.hasStatedTask && state.calls > 0) {
      writer.write({ type: "task", taskId: state.taskId = this.recorder.redact(place.task) });
    }
    state.hasStatedTask ||= Boolean(place.task);
    const call = this.recorder.open(writer, request);
    if (state.calls++ === 0 && place.isNamed) this.#registerName(place.name!, run);
    if (place.trace && place.trace !== run.trace) this.#registerName(run.trace = place.trace, run);
    run.openCalls++;
    this.#closeIdle(0);
    const close: OpenCall["close"] = (error, end) => {
      const reply = call.close(error, end);
      if (!reply) return undefined;
      place.replied?.(reply);
      run.openCalls--;
      if (state.isOver) this.#close(run);
      else this.#touch(run);
      return reply;
    };
    return { ...call, runId: state.id, close };
  }

  /** Gives a run of this process its outcome, and ends it. False if it is not open: the caller then stores that. */
  end(id: string, outcome: Outcome): boolean {
    const run = this.#open.get(id);
    if (!run) {
      const state = this.#closed.get(id);
      if (state) this.#closed.set(id, { ...state, outcome, isOver: true });
      return false;
    }
    run.writer.write({ type: "outcome", ...outcome });
    const { failure } = run.writer.flush();
    if (failure) throw new HindcastError(`Run ${id} cannot be written: ${failure}.`);
    Object.assign(run.state, { outcome, isOver: true });
    this.#close(run);
    return true;
  }

  /** Writes what is batched, so that a check can read it, and gives the files so far. */
  async flush(): Promise<string[]> {
    this.#stopSweeping();
    await this.keeper.settle();
    for (const { writer } of this.#open.values()) writer.flush();
    const ids = new Set([...this.#closed.values().map(({ id }) => id), ...this.#open.keys()]);
    return [...ids].flatMap((id) => this.keeper.fileOf(id) ?? []);
  }

  /** An outcome is kept even where no call was, since a try that never reached the model still failed. */
  async close(given?: Outcome): Promise<RecordedRun[]> {
    this.#stopSweeping();
    const outcome = given && redactValue(given, this.recorder.refresh().text);
    if (outcome && this.#count === 0) this.#runFor({ key: "" });
    if (outcome) { for (const state of this.#closed.values()) this.#runOf(state); }
    for (const run of this.#open.values()) {
      if (outcome) run.writer.write({ type: "outcome", ...run.state.outcome = outcome });
      this.#close(run, { isLastChance: true });
    }
    await this.keeper.settle();
    if (this.#count === 0) return [];
    const states = this.#closed.values().sort((a, b) => a.number - b.number);
    for (const shelf of [this.#closed, this.#closedKeys]) shelf.clear();
    return states.map(({ id, failure, calls, taskId, outcome }) =>
      withoutUndefined({
        id,
        path: failure ? undefined : this.keeper.fileOf(id),
        failure,
        calls,
        taskId,
        outcome,
      })
    );
  }

  /** Lets an outcome find the run by this name, now or later. */
  #registerName(name: string, { state, writer }: OpenRun): void {
    this.keeper.names.set(name, state.id);
    this.keeper.takeWaiting(name, (outcome) => {
      writer.write({ type: "outcome", ...state.outcome = outcome });
      writer.flush();
    });
  }

  #runFor({ key, name, task = this.plan.details.taskId, isNamed, isEndless }: CallPlace): OpenRun {
    // An agent may send back the id that a reply carried.
    const id = isNamed && RUN_ID.test(name!) && this.#stateOf(name!)?.isOver === false
      ? name
      : this.#byKey.get(key)?.state.id ??
        (this.#count > this.#open.size ? this.#closedKeys.get(key) : undefined);
    const known = id === undefined ? undefined : this.#stateOf(id);
    const { redact } = this.recorder;
    const run = this.#runOf(
      known && !known.isOver ? known : {
        id: "",
        key,
        number: this.#count++,
        name: name && redact(name),
        taskId: task && redact(task),
        calls: 0,
        isOver: false,
      },
    );
    run.isEndless ??= isEndless;
    this.#touch(run);
    return run;
  }

  #stateOf(id: string): RunState | undefined {
    return this.#open.get(id)?.state ?? this.#closed.get(id);
  }

  /** The open run with this state, which is opened again if it was closed, and begun if it has no id yet. */
  #runOf(state: RunState): OpenRun {
    const { id, name, taskId, nextId = 0 } = state;
    if (this.#open.has(id)) return this.#open.get(id)!;
    const { store, details, onNote } = this.plan;
    const writer = new RunWriter(store, {
      ...details,
      taskId,
      name,
      metadata: this.recorder.redactMetadata(details.metadata),
      command: details.command?.map(this.recorder.redact),
      resume: id ? { id, nextId } : undefined,
      onFailure: (message) => {
        if (!this.#hasFailed) onNote(message);
        this.#hasFailed = true;
      },
    });
    const run = { state: { ...state, id: writer.id }, writer, openCalls: 0, lastUsed: Date.now() };
    this.#open.set(writer.id, run);
    this.#byKey.set(state.key, run);
    this.keeper.keepOpen(writer.id);
    return run;
  }

  #touch(run: OpenRun): void {
    if (!this.#open.delete(run.state.id)) return;
    this.#open.set(run.state.id, run);
    run.lastUsed = Date.now();
    this.#active.delete(run);
    if (this.#active.add(run).size <= MAX_ACTIVE_RUNS) return;
    const [idlest] = this.#active;
    idlest.writer.forgetRequests();
    this.#active.delete(idlest);
  }

  /** Closes the runs that were last used before a time, and those that there is no room for. */
  #closeIdle(before: number): void {
    for (const run of this.#open.values()) {
      if (run.lastUsed >= before && this.#open.size <= MAX_OPEN_RUNS) return;
      // While the disk refuses, trying each run again at each call would slow the agent.
      if (!run.isEndless && run.openCalls === 0 && !this.#close(run)) return;
    }
  }

  /** A run stays open while a call of it is, and while the disk refuses its lines. */
  #close(run: OpenRun, { isLastChance = false } = {}): boolean {
    const { state, writer } = run;
    if (run.openCalls > 0 && !isLastChance) return false;
    const { failure } = writer.flush();
    if (writer.isRefused && !isLastChance) return false;
    this.#closed.set(state.id, { ...state, failure, nextId: writer.nextId });
    this.#open.delete(state.id);
    this.#active.delete(run);
    if (this.#byKey.get(state.key) === run) {
      this.#byKey.delete(state.key);
      if (!isLastChance) this.#closedKeys.set(state.key, state.id);
    }
    if (!failure) this.keeper.close(state.id);
    return true;
  }
}
