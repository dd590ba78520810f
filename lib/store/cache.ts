// Indexes that are only caches: a failure to read or write one costs time and nothing else.

import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "./files.ts";
import { ensureFolder } from "./project.ts";

const KEPT_MS = 30 * 24 * 3_600_000;

function userCacheFolder(): string | undefined {
  const { env, build: { os } } = Deno;
  const home = env.get("HOME");
  const usual = os === "windows"
    ? env.get("LOCALAPPDATA")
    : home && join(home, os === "darwin" ? "Library/Caches" : ".cache");
  const folder = env.get("XDG_CACHE_HOME") || usual;
  return folder && join(folder, "hindcast");
}

/** Reading never makes a `.hindcast/`: the current folder may be one of logs. */
function cacheFolder(store: string): string | undefined {
  return existsSync(store) ? join(store, "cache") : userCacheFolder();
}

/** FNV-1a. A file holds its whole key too, so a clash is only a miss. */
function fileNameOf(key: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01000193);
  return `index-${(hash >>> 0).toString(16)}.json`;
}

export function readCache(store: string, key: string): unknown {
  try {
    const saved = JSON.parse(Deno.readTextFileSync(join(cacheFolder(store)!, fileNameOf(key))));
    return saved.key === key ? saved.value : undefined;
  } catch {
    return undefined;
  }
}

export function writeCache(store: string, key: string, value: unknown): void {
  try {
    const folder = cacheFolder(store)!;
    if (existsSync(store)) ensureFolder(store);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeAtomically(join(folder, fileNameOf(key)), JSON.stringify({ key, value }));
    for (
      const path of readdirSync(folder).filter((name) => name.startsWith("index-")).map((name) =>
        join(folder, name)
      )
    ) {
      if (Date.now() - statSync(path).mtimeMs > KEPT_MS) rmSync(path, { force: true });
    }
  } catch {
    // The folder is read-only, the disk is full, or there is no home.
  }
}
