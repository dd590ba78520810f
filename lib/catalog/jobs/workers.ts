// Every thread, the main one too, claims the next file from one shared counter, so that none waits while work is left.

import type { ProjectSecrets } from "../../load/project.ts";
import type { LogFiles } from "../member.ts";
import type { Job, JobMaker } from "./job.ts";
import { type FileResult, type Reading, RunReader } from "./reader.ts";

/** How long a thread works before it reports, and lets its event loop turn. */
const BATCH_MS = 25;

interface Assignment {
  files: LogFiles[];
  reading: Reading;
  secrets: ProjectSecrets;
  settings: unknown;
  counter: Int32Array;
}

type Batch = [place: number, result: FileResult][];

/** A batch, a note of the job's, or `null` once the worker has cleaned up. */
type Report = Batch | string | null;

function* claimPlaces({ files, counter }: Assignment): Generator<number> {
  for (let place; (place = Atomics.add(counter, 0, 1)) < files.length;) yield place;
}

async function* claimBatches(reader: RunReader, job: Job<unknown>, assignment: Assignment) {
  const { files } = assignment;
  let batch: Batch = [];
  let due = performance.now() + BATCH_MS;
  for (const place of reader.downloads.ahead(claimPlaces(assignment), (place) => files[place])) {
    batch.push([place, await reader.resultOf(files[place], job)]);
    if (performance.now() < due) continue;
    yield batch;
    batch = [];
    due = performance.now() + BATCH_MS;
  }
  yield batch;
}

/**
 * Serves a job in a worker, or as a process on one of Spark's executors. A job's own file is the entry, since
 * `deno pack` compiles only what is imported.
 */
export function serveJob<Settings, Value>(jobOf: JobMaker<Settings, Value>): void {
  if (!("postMessage" in globalThis)) {
    return void import("./executor.ts").then(({ serveOnExecutor }) => serveOnExecutor(jobOf));
  }
  const scope = globalThis as unknown as Worker;
  const post = (report: Report) => scope.postMessage(report);
  const work = async (assignment: Assignment) => {
    const { settings, reading, secrets } = assignment;
    await using held = new AsyncDisposableStack();
    const job = await jobOf(settings as Settings, { held, onNote: post });
    if (!job) return;
    for await (const batch of claimBatches(new RunReader(reading, () => secrets), job, assignment)) {
      post(batch);
    }
  };
  scope.onmessage = async ({ data }: MessageEvent<Assignment>) => {
    await work(data);
    post(null);
  };
}

/** The result of each file, in order. If a worker fails, this thread does what it left. */
export async function shareFiles(
  reader: RunReader,
  job: Job<unknown>,
  files: LogFiles[],
  workerCount: number,
  onDone: (done: number) => void,
): Promise<FileResult[]> {
  const { shared } = job;
  const counter = new Int32Array(new SharedArrayBuffer(4));
  const assignment = {
    files,
    reading: reader.reading,
    secrets: reader.secrets(),
    settings: shared?.handover ?? shared?.settings,
    counter,
  };
  const results = new Array<FileResult>(files.length);
  const settled = Promise.withResolvers<void>();
  let done = 0;
  const accept = (batch: Batch) => {
    for (const [place, result] of batch) results[place] = result;
    onDone(done += batch.length);
    if (done === files.length) settled.resolve();
  };

  await using workers = new AsyncDisposableStack();
  for (let started = 0; shared && started < workerCount; started++) {
    const ended = Promise.withResolvers<void>();
    const worker = workers.adopt(new Worker(shared.entry, { type: "module" }), async (worker) => {
      // After a fault here, files may be left to claim.
      Atomics.store(counter, 0, files.length);
      // Its child processes would outlive it, so it is left to end them.
      if (shared.userFiles?.length) await ended.promise;
      worker.terminate();
    });
    worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if (data === null) ended.resolve();
      else if (typeof data === "string") shared.onNote?.(data);
      else accept(data);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      ended.resolve();
      settled.resolve();
    };
    worker.postMessage(assignment);
  }
  for await (const batch of claimBatches(reader, job, assignment)) {
    accept(batch);
    if (done < files.length) await new Promise((resolve) => setImmediate(resolve));
  }
  await settled.promise;
  for (const [place, file] of files.entries()) results[place] ??= await reader.resultOf(file, job);
  return results;
}

/** Declares a shared job that needs nothing but its settings. `module` is its file's `import.meta`. */
export function sharedJob<Value, Settings = void>(
  module: ImportMeta,
  make: (settings: Settings) => Pick<Job<Value>, "map"> & { names: string[]; redacts?: boolean },
): (settings: Settings) => Job<Value> {
  const jobOf = (settings: Settings): Job<Value> => {
    const { map, ...shared } = make(settings);
    return {
      map,
      shared: { ...shared, settings, entry: module.url },
    };
  };
  if (module.main) serveJob(jobOf);
  return jobOf;
}
