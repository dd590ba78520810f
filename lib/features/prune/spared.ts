import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** These folders mention runs, but do not need their files. */
const NOT_SEARCHED: readonly string[] = ["runs", "cache", "baselines"];
const ID = /(?<![\da-f])(?:[\da-f]{32}|[\da-f]{12})(?![\da-f])/g;

/**
 * The ids that anything the user has saved mentions: labels, annotations, sessions, replays and experiments. Their
 * text is searched and not parsed, so that a file which is damaged, or of a newer version, still protects its runs.
 */
export function sparedIds(store: string): Set<string> {
  const [ids, visited] = [new Set<string>(), new Set<string>()];
  const search = (path: string): void => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && /\.(?:jsonl?|ya?ml)$/.test(path)) {
      for (const [id] of readFileSync(path, "latin1").matchAll(ID)) ids.add(id);
    } else if (stats?.isDirectory() && visited.size < visited.add(Deno.realPathSync(path)).size) {
      for (const name of readdirSync(path)) search(join(path, name));
    }
  };
  for (const name of readdirSync(store)) if (!NOT_SEARCHED.includes(name)) search(join(store, name));
  return ids;
}
