import { resolve } from "node:path";
import { asObject } from "../../model/json.ts";
import type { ProgressOptions } from "../../model/result.ts";
import { readCache, writeCache } from "../../store/cache.ts";
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import type { Bundle } from "../../load/format.ts";
import { MB } from "../../load/limits.ts";
import type { KnownPrices } from "../../load/prices.ts";
import { isWrittenSince } from "../../load/since.ts";
import { codeStamp } from "./code_stamp.ts";
import type { BundleResult, Job, JobRunner } from "./job.ts";
import { type Stamped, stampOf } from "../../load/stamp.ts";
import { shareBundles } from "./workers.ts";

/** Less work than this is over too soon to be worth an index, or a worker. */
const INDEXED_WORK = 4 * MB;
const SHARED_WORK = 32 * MB;
/** Each further worker must have this much to do, as it takes memory of its own. */
const WORK_PER_WORKER = 128 * MB;
const WARM_UP_FILES = 300;

type StampedBundle = Stamped & { bundle: Bundle };

interface Saved<Value> {
  index?: Record<string, { stamp: string; result: BundleResult<Value> } | undefined>;
  /** With these, a log that has grown is priced without the price list. */
  prices?: KnownPrices;
}

/** A failure of the system, such as too many open files, may not happen again. */
function isLasting<Value>({ pure }: Job<Value>, result: BundleResult<Value> | undefined): boolean {
  if (!result || result.skipped?.reason.includes("(os error")) return false;
  return result.runs.every((run) => !("value" in run) || (pure?.lasts?.(run.value) ?? true));
}

function totalWork(files: StampedBundle[]): number {
  return files.reduce((sum, { work }) => sum + work, 0);
}

/**
 * The largest go early, so that no thread is left alone with one at the end. But a sample of the smaller goes
 * first: V8 learns from the first files how long objects live, and after a large one it would keep them all.
 */
function inWorkingOrder(files: StampedBundle[]): StampedBundle[] {
  const ascending = files.sort((a, b) => a.work - b.work);
  const stride = Math.ceil(files.length / 2 / WARM_UP_FILES);
  const warmsUp = (place: number) => place < files.length / 2 && place % stride === 0;
  const [sample, rest] = [true, false].map((wanted) =>
    ascending.filter((_, place) => warmsUp(place) === wanted)
  );
  return sample.concat(rest.reverse());
}

function workersFor(files: StampedBundle[]): number {
  const useful = Math.ceil((totalWork(files) - SHARED_WORK) / WORK_PER_WORKER);
  return Math.min(useful, files.length - 1, navigator.hardwareConcurrency - 1);
}

/** A pure job's result for each bundle of a source. Only files that changed since the last time are read. */
export async function mapIndexed<Value>(
  runner: JobRunner<Value>,
  source: string,
  bundles: Bundle[],
  { cwd, onProgress, since }: ProjectOptions & ProgressOptions & { since?: Date },
): Promise<BundleResult<Value>[]> {
  const files = bundles.map((bundle) => ({ bundle, ...stampOf([bundle.main, ...bundle.parts]) }));
  const { pure } = runner.job;
  const store = storeFolder({ cwd });
  const key = JSON.stringify([pure?.name, runner.options, resolve(cwd ?? "."), source]);
  const code = totalWork(files) >= INDEXED_WORK ? JSON.stringify([codeStamp(), pure?.settings]) : undefined;
  const saved = asObject(code && readCache(store, key));
  const { index = {}, prices = {} } = (saved.code === code ? saved : {}) as Saved<Value>;
  runner.prices.learn(prices);
  const kept = ({ bundle, stamp, trusted }: StampedBundle) => {
    const entry = index[bundle.main];
    return trusted && entry?.stamp === stamp ? entry.result : undefined;
  };

  const changed = inWorkingOrder(files.filter((file) => !kept(file) && isWrittenSince(file.bundle, since)));
  const total = changed.length;
  const report = (done: number) => total > 1 && onProgress?.({ unit: "files", done, total });
  const fresh = await shareBundles(runner, changed.map(({ bundle }) => bundle), workersFor(changed), report);
  const read = new Map(changed.map((file, place) => [file, fresh[place]]));
  const resultOf = (file: StampedBundle) => read.get(file) ?? kept(file);

  // To read a little again is quicker than to write the index again.
  if (code && (totalWork(changed) >= INDEXED_WORK || Object.keys(index).length > files.length)) {
    const lasting = files.filter((file) => file.trusted && isLasting(runner.job, resultOf(file)));
    const entries = lasting.map((file) => [file.bundle.main, { stamp: file.stamp, result: resultOf(file) }]);
    writeCache(store, key, { code, index: Object.fromEntries(entries), prices: runner.prices.known });
  }
  return files.map((file) =>
    (isWrittenSince(file.bundle, since) ? resultOf(file) : undefined) ?? { runs: [] }
  );
}
