import { join } from "node:path";
import type { Folder } from "./format.ts";

export function isPassedOver(name: string): boolean {
  return name.startsWith(".") || name === "node_modules" || name === "__pycache__";
}

/** What `join` would put before a name in a folder. For thousands of names, `join` itself is slow. */
export function prefixOf(folder: string): string {
  return join(folder, "_").slice(0, -1);
}

export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) throw error;
    return undefined;
  }
}

/** Whether a log can be read only once, as with the shell's `<(…)`. */
export function isPipe({ main, objects }: { main: string; objects?: unknown }): boolean {
  return !objects && statOf(main)?.isFile === false;
}

export function listFolder(path: string): Folder {
  const files: string[] = [];
  const folders: string[] = [];
  for (const entry of Deno.readDirSync(path)) {
    if (isPassedOver(entry.name)) continue;
    // A broken link stays as a file, so that it is reported. Pipes and sockets would block a read.
    const target = entry.isSymlink ? statOf(join(path, entry.name)) : entry;
    if (target?.isDirectory) folders.push(entry.name);
    else if (!target || target.isFile) files.push(entry.name);
  }
  return { path, files: files.sort(), folders: folders.sort() };
}
