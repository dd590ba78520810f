import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Catalog } from "../../catalog/catalog.ts";
import { isBeingRecorded } from "../../load/being_recorded.ts";
import { messageOf } from "../../model/error.ts";
import { namesInFolder } from "../../store/files.ts";
import { INDEX_FILE, RunIndex } from "../../store/run_index.ts";
import type { Limits } from "./limits.ts";
import { sparedIds } from "./spared.ts";
import type { Pruned, PrunedRun } from "./view.ts";

/** Only files that Hindcast named are its to delete. */
const RUN_FILE = /^([\da-f]{12}|[\da-f]{32})\.jsonl(?:\.gz)?$/;
/** So that a proxy in the same process goes on answering. */
const FILES_BETWEEN_TURNS = 50;

type RunFile = Omit<PrunedRun, "reason">;

/** The oldest first. */
async function runFiles(store: string): Promise<RunFile[]> {
  const folder = join(store, "runs");
  const files: RunFile[] = [];
  for (const name of namesInFolder(folder)) {
    const [id, path] = [RUN_FILE.exec(name)?.[1], join(folder, name)];
    const stats = id ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile()) continue;
    const count = files.push({ id: id!, path, bytes: stats.size, written: Math.floor(stats.mtimeMs) });
    if (count % FILES_BETWEEN_TURNS === 0) await setImmediate();
  }
  return files.sort((a, b) => a.written - b.written);
}

/** The catalog holds the text of runs too, and the index their outcomes. */
function forget(store: string, removed: PrunedRun[], age: number): void {
  using catalog = new Catalog(store);
  catalog.forget(removed.flatMap(({ path }) => [path, path.replace(/\.gz$/, "")]));
  if (age === Infinity || !existsSync(join(store, INDEX_FILE))) return;
  using index = new RunIndex(store);
  index.forgetBefore(Date.now() - age, "monitors");
}

export async function removeRuns(store: string, { age, size }: Limits, dryRun: boolean): Promise<Pruned> {
  const files = await runFiles(store);
  const spared = files.length > 0 ? sparedIds(store) : new Set();
  const keptBytes = files.reduce((sum, { bytes }) => sum + bytes, 0);
  const result: Pruned = {
    kind: "prune",
    dryRun,
    removed: [],
    spared: [],
    kept: files.length,
    keptBytes,
    skipped: [],
  };
  for (const [place, file] of files.entries()) {
    const reason = Date.now() - file.written > age ? "age" : result.keptBytes > size ? "size" : undefined;
    if (!reason) break;
    if (place % FILES_BETWEEN_TURNS === 0) await setImmediate();
    if (spared.has(file.id) || isBeingRecorded(file.path)) {
      result.spared.push(file.id);
      continue;
    }
    try {
      // It may have been given an outcome, or gzipped, since it was listed.
      if (lstatSync(file.path, { throwIfNoEntry: false })?.size !== file.bytes) continue;
      if (!dryRun) rmSync(file.path, { force: true });
      result.removed.push({ ...file, reason });
      result.kept--;
      result.keptBytes -= file.bytes;
    } catch (error) {
      result.skipped.push({ source: file.path, reason: messageOf(error) });
    }
  }
  if (!dryRun && result.removed.length > 0) forget(store, result.removed, age);
  return result;
}
