import { basename, dirname, join } from "node:path";
import { filesIn } from "../beside.ts";
import type { Bundle, Folder } from "../format.ts";
import type { Tree } from "../tree.ts";

/** A sub-agent's file lies in a folder named by its parent's session, whose own file ends in the start of that id. */
export function geminiCliBundles({ path, files, folders }: Folder, tree: Tree): Bundle[] {
  const sessions = files.filter((name) => name.startsWith("session-"));
  if (sessions.length === 0) return [];
  // `tool-outputs` has the whole of outputs that the model saw only a part of.
  const covers = basename(path) === "chats" ? [join(dirname(path), "tool-outputs")] : [];
  const parts = new Map(folders.map((folder) => [
    sessions.findLast((name) => name.includes(`-${folder.slice(0, 8)}.json`)),
    join(path, folder),
  ]));
  return sessions.map((name) => {
    const folder = parts.get(name);
    return { main: join(path, name), parts: folder ? filesIn(tree, folder, /\.jsonl?$/) : [], covers };
  }).filter((bundle) => bundle.parts.length + covers.length > 0);
}
