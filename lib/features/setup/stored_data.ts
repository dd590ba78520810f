import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ANNOTATIONS_FILE } from "../../store/annotations.ts";
import { type FileChange, removeFromProject } from "./piece.ts";

/** What a user has made, which goes only when it is asked for by name. */
export type StoredData = "runs" | "motifs" | "annotations";

/** Symbolic links are not followed, as their targets are not the store's to delete. */
function entriesOf(project: string, folder: string): string[] {
  const isFolder = lstatSync(join(project, folder), { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? readdirSync(join(project, folder)).map((name) => `${folder}/${name}`) : [];
}

export function pathsOfData(project: string, kind: StoredData): string[] {
  if (kind === "runs") return entriesOf(project, ".hindcast/runs");
  const files = entriesOf(project, ".hindcast/motifs").flatMap((path) =>
    lstatSync(join(project, path)).isDirectory() ? entriesOf(project, path) : [path]
  );
  return files.filter((path) => path.endsWith(`/${ANNOTATIONS_FILE}`) === (kind === "annotations"));
}

export function planDeleting(project: string, kinds: StoredData[]): FileChange[] {
  return kinds.flatMap((kind) => pathsOfData(project, kind)).map((path) => ({ path, change: "removed" }));
}

/** Removes the cache, and the store too if nothing is left for its `.gitignore` to protect. */
export function tidyStore(project: string): void {
  if (existsSync(join(project, ".hindcast/cache"))) removeFromProject(project, ".hindcast/cache");
  if (entriesOf(project, ".hindcast").join() === ".hindcast/.gitignore") {
    removeFromProject(project, ".hindcast");
  }
}
