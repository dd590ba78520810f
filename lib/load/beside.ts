// What formats need to find the other files of a run. A file that cannot be read is reported when it is loaded.

import { parseIfJson } from "../model/json.ts";
import type { Input } from "./format.ts";
import { PEEKED_BYTES, stringPattern } from "./peek.ts";
import { pathsIn, type Tree } from "./tree.ts";

/** Orders names that differ only in a number, padded or not. */
export function byNumberInName(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : 1);
}

function numberedPathsIn(tree: Tree, folder: string, kind: "files" | "folders", pattern: RegExp): string[] {
  try {
    return pathsIn(tree, folder, kind, pattern).sort(byNumberInName);
  } catch {
    return [];
  }
}

/** The paths of a folder's files, in the order of their numbers. */
export function filesIn(tree: Tree, folder: string, pattern: RegExp): string[] {
  return numberedPathsIn(tree, folder, "files", pattern);
}

export function foldersIn(tree: Tree, folder: string, pattern: RegExp): string[] {
  return numberedPathsIn(tree, folder, "folders", pattern);
}

/** The first string that a JSON key has near the start of a file. */
export function stringIn(tree: Tree, path: string, key: string, limit = PEEKED_BYTES): string | undefined {
  return parseIfJson(tree.matches(path, stringPattern(key), limit)[0]) as string | undefined;
}

/** A `warn` for another file of the run, whose lines would otherwise be taken for the main file's. */
export function warnIn(part: Input, warn: (message: string) => void): (message: string) => void {
  return (message) => warn(`${part.name}: ${message}`);
}
