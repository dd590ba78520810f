import { join } from "node:path";
import { listFolder, statOf } from "./folder.ts";
import type { Folder } from "./format.ts";
import { peekText } from "./peek.ts";

/** The files in which bundles are looked for: those of the disk, or the objects of a bucket. */
export interface Tree {
  /** Throws if the folder cannot be listed. */
  list(path: string): Folder;
  isFile(path: string): boolean;
  realPath(path: string): string;
  /** What `matchesOf` finds in the first bytes of a file. Nothing, if the file cannot be read. */
  matches(path: string, pattern: RegExp, limit: number): string[];
}

/** The paths of a folder's files or folders whose names match. Throws if it cannot be listed. */
export function pathsIn(tree: Tree, folder: string, kind: "files" | "folders", pattern: RegExp): string[] {
  return tree.list(folder)[kind].filter((name) => pattern.test(name)).map((name) => join(folder, name));
}

/** The group of a pattern's first match, or of every match if the pattern is global. */
export function matchesOf(text: string, pattern: RegExp): string[] {
  return pattern.global
    ? Array.from(text.matchAll(pattern), ([, group]) => group)
    : text.match(pattern)?.slice(1, 2) ?? [];
}

function wholeText(path: string): string {
  try {
    return Deno.readTextFileSync(path);
  } catch {
    // Loading the file will say what is wrong with it.
    return "";
  }
}

export const disk: Tree = {
  list: listFolder,
  isFile: (path) => statOf(path)?.isFile === true,
  realPath: (path) => Deno.realPathSync(path),
  matches: (path, pattern, limit) =>
    matchesOf(limit === Infinity ? wholeText(path) : peekText(path, limit), pattern),
};
