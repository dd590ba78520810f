// A sub-agent has a rollout of its own, which names its parent near the start. It lies in the folder of the day
// that it began, which for a long or resumed session is not its parent's.

import { basename, dirname, join } from "node:path";
import { filesIn, foldersIn, stringIn } from "../beside.ts";
import type { Bundle } from "../format.ts";
import { stemOf } from "../identity.ts";
import type { Tree } from "../tree.ts";

const ROLLOUT = /^rollout-.*\.jsonl(\.gz|\.zst)?$/;
const ROLLOUT_PATH = /(?:^|[\\/])rollout-[^\\/]*\.jsonl(\.gz|\.zst)?$/;
const DAY_FOLDER = /(^|[\\/])\d{4}[\\/]\d\d[\\/]\d\d$/;

/** The folders, with every later day of the same `YYYY/MM/DD` trees. */
function withLaterDays(tree: Tree, folders: string[]): Set<string> {
  const days = folders.filter((folder) => DAY_FOLDER.test(folder)).sort();
  const later = [...Map.groupBy(days, (day) => join(day, "../../.."))].flatMap(([root, [first]]) =>
    foldersIn(tree, root, /^\d{4}$/).flatMap((year) => foldersIn(tree, year, /^\d\d$/))
      .flatMap((month) => foldersIn(tree, month, /^\d\d$/)).filter((day) => day > first)
  );
  return new Set([...folders, ...later]);
}

export function codexBundles(files: readonly string[], tree: Tree): Bundle[] {
  const folders = new Set(files.filter((file) => ROLLOUT_PATH.test(file)).map((file) => dirname(file)));
  // Names start with the time, so a parent comes before its sub-agents. They end in the id.
  const rollouts = [...withLaterDays(tree, [...folders])].sort().flatMap((folder) =>
    filesIn(tree, folder, ROLLOUT)
  ).sort(
    (a, b) => Number(basename(a) > basename(b)) - Number(basename(a) < basename(b)),
  );
  if (rollouts.length < 2) return [];
  const byId = new Map<string | undefined, Bundle>();
  const found: Bundle[] = [];
  for (const file of rollouts) {
    const family = byId.get(stringIn(tree, file, "parent_thread_id"));
    if (family) family.parts.push(file);
    else found.push({ main: file, parts: [] });
    byId.set(stemOf(file).slice(-36), family ?? found[found.length - 1]);
  }
  return found.filter(({ parts }) => parts.length > 0);
}
