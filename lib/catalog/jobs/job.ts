import type { Trajectory } from "../../model/trajectory.ts";
import { type Redactor, redactValue } from "../../redact/redact.ts";
import type { UserFile } from "../../store/user_files.ts";

export interface JobContext {
  redact: Redactor;
  /** The number of the run's file in the catalog, if it has one. */
  entry?: number;
}

/**
 * Something to work out for each run. It gets the run as its log has it, so a value must not depend on the run's
 * label, id or source.
 */
export interface Job<Value> {
  map(run: Trajectory, context: JobContext): Value | Promise<Value>;
  /** Called after the last run of each file. */
  flush?(): void;
  /** Set if a value is plain JSON that depends on its run alone. Then workers share the files, and the catalog keeps the values. */
  shared?: {
    /** What the values are kept under. A job that fills several tables has a name for each. */
    names: string[];
    /** Whatever else decides the values. A worker makes the same job from it. */
    settings?: unknown;
    /** What a worker makes the job from instead, if that does not decide the values. */
    handover?: unknown;
    /** Set if `map` removes secrets itself. */
    redacts?: boolean;
    /** Set if a value depends on the task's id. A run whose id comes from a label is then worked on apart. */
    readsTaskId?: boolean;
    /** Whether a value may be kept. By default all may. */
    lasts?(value: Value): boolean;
    /** Receives what the job has to say in a worker. */
    onNote?(note: string): void;
    /** The users' files that it runs in child processes, and which a cluster must be sent. */
    userFiles?: UserFile[];
    /** The URL of the module that serves it in a worker or on an executor. */
    entry: string;
  };
}

/** What a worker or an executor offers its job. */
export interface JobServices {
  /** Is disposed of when the work is done. */
  held: AsyncDisposableStack;
  onNote(note: string): void;
  /** On an executor, gives its copy of one of the job's `userFiles`. */
  shipped?(file: UserFile, place: number): UserFile;
}

/** A worker that makes no job leaves the work to the other threads. */
export type JobMaker<Settings, Value> = (
  settings: Settings,
  services: JobServices,
) => Job<Value> | Promise<Job<Value> | undefined>;

/** A run's value, without secrets if it is one that the catalog could keep. */
export async function valueOf<Value>(job: Job<Value>, run: Trajectory, context: JobContext): Promise<Value> {
  const value = await job.map(run, context);
  return job.shared && !job.shared.redacts ? redactValue(value, context.redact) : value;
}
