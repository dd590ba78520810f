import { join } from "node:path";
import { filesIn } from "../beside.ts";
import type { Bundle, Folder } from "../format.ts";

/** A sub-agent's file lies in a folder named by its parent's session, whose own file ends in the start of that id. */
export function geminiCliBundles({ path, files, folders }: Folder): Bundle[] {
  const sessions = files.filter((name) => name.startsWith("session-"));
  if (sessions.length === 0) return [];
  return folders.flatMap((folder) => {
    const main = sessions.findLast((name) => name.includes(`-${folder.slice(0, 8)}.json`));
    return main ? [{ main: join(path, main), parts: filesIn(join(path, folder), /\.jsonl?$/) }] : [];
  });
}
