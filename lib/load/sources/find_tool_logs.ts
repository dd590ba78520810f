import { join, resolve } from "node:path";
import { foldersUpFrom, mayRead } from "../../store/places.ts";
import { statOf } from "../folder.ts";
import type { Bundle } from "../format.ts";
import type { ToolLogs } from "./tool_folders.ts";

/** The folder, then those above it up to the top of its repository; only the folder if it is in none. */
function projectFolders(cwd: string): string[] {
  const folders = foldersUpFrom(cwd);
  const top = folders.findIndex((folder) => statOf(join(folder, ".git")));
  return folders.slice(0, Math.max(top, 0) + 1);
}

/** A tool's logs of the nearest folder that it has any of. */
export function findToolLogs(tool: ToolLogs, cwd: string): Bundle[] {
  for (
    const project of new Set([...projectFolders(resolve(cwd)), ...projectFolders(Deno.realPathSync(cwd))])
  ) {
    const known = tool.roots(project);
    // Permission to read one of a tool's places is enough. With none, Deno says what is missing.
    const roots = (known.some(mayRead) ? known.filter(mayRead) : known).filter((root) =>
      statOf(root)?.isDirectory
    );
    const bundles = roots.flatMap((root) => tool.logsOf(project, root));
    if (bundles.length) return bundles;
  }
  return [];
}
