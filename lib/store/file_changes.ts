import { existsSync, statSync } from "node:fs";

function stateOf(path: string): string {
  // Most of these files do not exist, which `existsSync` finds out ten times faster.
  const stats = existsSync(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}

/** Gives a test of whether any of the files was made, changed or removed since the test was last made. */
export function changesOf(paths: readonly string[]): () => boolean {
  const states = () => paths.map(stateOf).join();
  let last = states();
  return () => last !== (last = states());
}
