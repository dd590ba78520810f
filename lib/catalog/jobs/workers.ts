// Every thread, the main one too, claims the next bundle from one shared counter, so that none waits while work is left.

import type { Bundle } from "../../load/format.ts";
import { type BundleResult, type Job, type JobOptions, JobRunner } from "./job.ts";

/** How long a thread works before it reports, and lets its event loop turn. */
const BATCH_MS = 25;

interface Assignment {
  bundles: Bundle[];
  options: JobOptions;
  settings: unknown;
  counter: Int32Array;
}

/** A batch, a note of the job's, or `null` once the worker has cleaned up. */
type Report = string | { note: string } | null;

type Batch<Value> = [place: number, result: BundleResult<Value>][];

/** A batch is JSON text. That crosses threads faster than objects, and keeps no piece of a run's text in memory. */
async function* claimBatches<Value>(
  runner: JobRunner<Value>,
  { bundles, counter }: Assignment,
): AsyncGenerator<string> {
  let batch: string[] = [];
  let due = performance.now() + BATCH_MS;
  for (let place; (place = Atomics.add(counter, 0, 1)) < bundles.length;) {
    batch.push(JSON.stringify([place, await runner.mapBundle(bundles[place])]));
    if (performance.now() < due) continue;
    yield `[${batch}]`;
    batch = [];
    due = performance.now() + BATCH_MS;
  }
  yield `[${batch}]`;
}

/** What a worker offers its job. */
export interface WorkerServices {
  /** Is disposed of when the work is done. */
  held: AsyncDisposableStack;
  onNote(note: string): void;
}

/**
 * Serves a job in a worker, or with no job leaves the work to the other threads. A job's own file is the entry,
 * since `deno pack` compiles only what is imported.
 */
export function serveJob<Settings, Value>(
  jobOf: (settings: Settings, services: WorkerServices) => Job<Value> | Promise<Job<Value> | undefined>,
): void {
  const scope = globalThis as unknown as Worker;
  const post = (report: Report) => scope.postMessage(report);
  const work = async (assignment: Assignment) => {
    await using held = new AsyncDisposableStack();
    const job = await jobOf(assignment.settings as Settings, { held, onNote: (note) => post({ note }) });
    if (!job) return;
    for await (const batch of claimBatches(new JobRunner(job, assignment.options), assignment)) post(batch);
  };
  scope.onmessage = async ({ data }: MessageEvent<Assignment>) => {
    await work(data);
    post(null);
  };
}

/** The result of each bundle, in order. If a worker fails, this thread does what it left. */
export async function shareBundles<Value>(
  runner: JobRunner<Value>,
  bundles: Bundle[],
  workerCount: number,
  onDone: (done: number) => void,
): Promise<BundleResult<Value>[]> {
  const { pure } = runner.job;
  const counter = new Int32Array(new SharedArrayBuffer(4));
  const assignment = { bundles, options: runner.options, settings: pure?.settings, counter };
  const results = new Array<BundleResult<Value>>(bundles.length);
  const settled = Promise.withResolvers<void>();
  let done = 0;
  const accept = (text: string) => {
    const batch: Batch<Value> = JSON.parse(text);
    for (const [place, result] of batch) results[place] = result;
    onDone(done += batch.length);
    if (done === bundles.length) settled.resolve();
  };
  await using workers = new AsyncDisposableStack();
  for (let started = 0; pure && started < workerCount; started++) {
    const ended = Promise.withResolvers<void>();
    const worker = workers.adopt(pure.startWorker(), async (worker) => {
      // After a fault here, bundles may be left to claim.
      Atomics.store(counter, 0, bundles.length);
      if (pure.startsProcesses) await ended.promise;
      worker.terminate();
    });
    worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if (data === null) ended.resolve();
      else if (typeof data === "string") accept(data);
      else pure.onNote?.(data.note);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      ended.resolve();
      settled.resolve();
    };
    worker.postMessage(assignment);
  }
  for await (const batch of claimBatches(runner, assignment)) {
    accept(batch);
    if (done < bundles.length) await new Promise((resolve) => setImmediate(resolve));
  }
  await settled.promise;
  for (const [place, bundle] of bundles.entries()) results[place] ??= await runner.mapBundle(bundle);
  return results;
}
