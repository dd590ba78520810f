import { basename, dirname, isAbsolute, join } from "node:path";
import { filesIn } from "../beside.ts";
import type { Bundle, Folder } from "../format.ts";
import type { Tree } from "../tree.ts";

const REFERENCE = /"(?:continued_trajectory_ref|trajectory_path)": ?"([^"\\]{1,300})"/g;

/** A trajectory's parts are the files that it refers to, and in Harbor's layout those with its trial's reward. */
export function atifBundles({ path, files, folders }: Folder, tree: Tree): Bundle[] {
  const isAlone = files.length + folders.length < 2;
  return files.filter((name) => /trajectory.*\.json$/.test(name)).map((name) => {
    const main = join(path, name);
    const parts = new Set([main]);
    for (const file of isAlone ? [] : parts) for (const part of referencesIn(tree, file)) parts.add(part);
    parts.delete(main);
    if (name !== "trajectory.json" || basename(path) !== "agent") return { main, parts: [...parts] };
    const trial = dirname(path);
    const rewards = [
      ...filesIn(tree, trial, /^result\.json$/),
      ...filesIn(tree, join(trial, "verifier"), /^reward\.(txt|json)$/),
    ];
    // The agent's own logs lie in folders beside it, and would load as the same run again.
    return { main, parts: [...parts, ...rewards], covers: folders.map((folder) => join(path, folder)) };
  }).filter(({ parts }) => parts.length > 0);
}

/** A log may name only files at or below its own folder. */
function referencesIn(tree: Tree, file: string): string[] {
  return tree.matches(file, REFERENCE, Infinity)
    .filter((path) => !isAbsolute(path) && !path.includes(".."))
    .map((path) => join(dirname(file), path))
    .filter((path) => tree.isFile(path));
}
