// A conversation is a folder of events, one in each file.

import { basename, join, resolve } from "node:path";
import { filesIn } from "../beside.ts";
import type { Bundle, Folder } from "../format.ts";
import type { Tree } from "../tree.ts";

const EVENT_FILE = /^(\d+|event-\d+-[\w-]+)\.json$/;

export function openHandsBundles({ path, files, folders }: Folder, tree: Tree): Bundle[] {
  const isEventFolder = basename(resolve(path)) === "events";
  if (!isEventFolder && !folders.includes("events")) return [];
  const events = filesIn(tree, isEventFolder ? path : join(path, "events"), EVENT_FILE);
  const state = files.includes("base_state.json") ? [join(path, "base_state.json")] : [];
  const [main, ...parts] = [...state, ...events];
  // V0 keeps a second copy of its events, in pages, which must not load as runs of their own.
  return events.length > 0 ? [{ main, parts, covers: [join(path, "event_cache")] }] : [];
}
