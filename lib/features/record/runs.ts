import { withoutUndefined } from "../../model/json.ts";
import type { Outcome } from "../../model/trajectory.ts";
import type { SecretOptions } from "../../redact/find.ts";
import { redactValue } from "../../redact/redact.ts";
import { responseOf } from "../../store/run_file/reader.ts";
import type { RunDetails } from "../../store/run_file/records.ts";
import { type RecordedFile, RunWriter } from "../../store/run_file/writer.ts";
import { BodyCopy } from "./body_copy.ts";
import { CallRecorder, type OpenCall, type SentRequest } from "./exchange.ts";
import { LABEL_HEADERS, readLabels } from "./labels.ts";
import type { PlacedCall, ThreadSplitter } from "./thread_splitter.ts";

/** Only the runs used most lately keep their requests in memory to patch against. */
const MAX_ACTIVE_RUNS = 256;
const CLOSED_AT_ONCE = 16;
const TRACE_ID = /^\w\w-(\w{32})-/;

/** A run that was recorded. */
export interface RecordedRun extends RecordedFile {
  /** How many calls it holds, of any API. */
  calls: number;
  /** The task that it belongs to. */
  taskId?: string;
  /** What the check said. */
  outcome?: Outcome;
}

/** Where calls are stored, and how they are divided into runs. */
export interface RunsPlan {
  store: string;
  secrets: SecretOptions;
  details: RunDetails;
  split?: "trace" | "thread";
  onNote(message: string): void;
}

interface OpenRun {
  writer: RunWriter;
  calls: number;
  taskId?: string;
  /** Whether a call has named the task. Only the first one counts. */
  hasStatedTask?: boolean;
}

/** The runs of one process. Each call goes to the run that its headers, its trace or its thread names. */
export class OpenRuns {
  #recorder: CallRecorder;
  #runs = new Map<string, OpenRun>();
  #active = new Set<OpenRun>();
  #hasFailed = false;

  /** `splitter` is given to split by thread. */
  constructor(private readonly plan: RunsPlan, private readonly splitter?: ThreadSplitter) {
    this.#recorder = new CallRecorder(plan.secrets);
  }

  record({ headers: all, ...request }: SentRequest): OpenCall {
    const { agent, run: named, task, metadata } = readLabels(all);
    const headers = Object.fromEntries(Object.entries(all).filter(([name]) => !LABEL_HEADERS.includes(name)));
    const trace = this.plan.split === "trace" ? TRACE_ID.exec(headers.traceparent ?? "")?.[1] : undefined;
    const placed = named ? undefined : this.#placeInThread({ ...request, headers });
    const name = named ?? trace ?? placed?.name;
    // A named run is one run, whichever of its calls say what its task is.
    const run = this.#run(named ? `run ${named}` : JSON.stringify([name, task]), name, task);
    if (task && !run.hasStatedTask && run.calls > 0) {
      run.writer.write({ type: "task", taskId: run.taskId = this.#recorder.redact(task) });
    }
    run.hasStatedTask ||= Boolean(task);
    run.calls++;
    const call = this.#recorder.open(run.writer, { ...request, headers, agent, metadata });
    return placed ? reportingReply(call, placed) : call;
  }

  /** Writes what is batched, so that a check can read it, and gives the files so far. */
  flush(): string[] {
    return [...this.#runs.values()].flatMap(({ writer }) => (writer.flush(), writer.path ?? []));
  }

  /** An outcome is kept even where no call was, since a try that never reached the model still failed. */
  async close(given?: Outcome): Promise<RecordedRun[]> {
    const outcome = given && redactValue(given, this.#recorder.redact);
    if (outcome && this.#runs.size === 0) this.#run("");
    const runs = [...this.#runs.values()];
    const recorded: RecordedRun[] = [];
    for (const { writer } of runs) {
      if (outcome) writer.write({ type: "outcome", ...outcome });
      writer.flush();
    }
    for (let first = 0; first < runs.length; first += CLOSED_AT_ONCE) {
      const closing = runs.slice(first, first + CLOSED_AT_ONCE)
        .map(async ({ writer, calls, taskId }) =>
          withoutUndefined({ ...await writer.close(), calls, taskId, outcome })
        );
      recorded.push(...await Promise.all(closing));
    }
    return recorded;
  }

  #run(key: string, name?: string, task?: string): OpenRun {
    const run = this.#runs.get(key) ?? this.#newRun(name, task);
    this.#runs.set(key, run);
    this.#active.delete(run);
    this.#active.add(run);
    if (this.#active.size > MAX_ACTIVE_RUNS) {
      const [idlest] = this.#active;
      idlest.writer.forgetRequests();
      this.#active.delete(idlest);
    }
    return run;
  }

  #newRun(name?: string, task = this.plan.details.taskId): OpenRun {
    const { store, details, onNote } = this.plan;
    const { redact } = this.#recorder;
    const taskId = task && redact(task);
    const writer = new RunWriter(store, {
      ...details,
      taskId,
      name: name && redact(name),
      metadata: this.#recorder.redactMetadata(details.metadata),
      command: details.command?.map(redact),
      onFailure: (message) => {
        if (!this.#hasFailed) onNote(message);
        this.#hasFailed = true;
      },
    });
    return { writer, calls: 0, taskId };
  }

  #placeInThread({ url, headers, body }: SentRequest): PlacedCall | undefined {
    if (!this.splitter) return undefined;
    try {
      const bytes = BodyCopy.of(body).decoded(headers["content-encoding"]);
      return this.splitter.place({ url, body: new TextDecoder().decode(bytes) });
    } catch {
      // A body that cannot be read belongs to no thread, and its record says why.
      return undefined;
    }
  }
}

function reportingReply(call: OpenCall, placed: PlacedCall): OpenCall {
  return {
    ...call,
    close(error, end) {
      const reply = call.close(error, end);
      if (reply) placed.replied(responseOf(reply));
      return reply;
    },
  };
}
