import { existsSync, lstatSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { HindcastError } from "../model/error.ts";
import { namesInFolder, writeAtomically } from "./files.ts";
import { ensureFolder } from "./project.ts";

export type UserKind = "motif" | "hint" | "fix";

/** A motif, hint or fix that a user wrote. */
export interface UserFile {
  name: string;
  path: string;
  /** The folder that is its own, if it has one. A loose file may read only itself. */
  folder?: string;
  /** Set for a file in the store. Its file's name then overrides its own, since annotations use that name. */
  stored?: boolean;
}

/** A file that was written for the user to edit. */
export interface Created {
  /** Names the result's view. */
  kind: "created";
  /** The file. */
  path: string;
  /** The command that tries it. */
  next: string;
}

const FOLDERS = { motif: "motifs", hint: "hints", fix: "fixes" };
const EXTENSIONS = [".ts", ".js", ".yaml", ".yml"];

export function isName(text: string): boolean {
  return /^\w[\w-]{0,79}$/.test(text);
}

function refuseLink(path: string): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  throw new HindcastError(
    `${path} is a symbolic link, which could lead out of its folder. Replace it with a copy.`,
  );
}

function refuseLinksWithin(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) refuseLink(path);
    if (entry.isDirectory()) refuseLinksWithin(path);
  }
}

/** All that the code in a motif's folder can read. */
export function filesBelow(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true, recursive: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name))
    .sort();
}

/** The folder for a name in the store, which need not exist. A cloned project's links are never followed. */
export function userFolder(store: string, kind: UserKind, name: string): string {
  if (!isName(name)) {
    throw new HindcastError(`"${name}" cannot name a ${kind}: use letters, digits, - and _.`);
  }
  const folder = join(store, FOLDERS[kind], name);
  for (const path of [dirname(folder), folder]) refuseLink(path);
  if (existsSync(folder)) refuseLinksWithin(folder);
  return folder;
}

function entriesIn(folder: string, kind: UserKind): string[] {
  return EXTENSIONS.map((extension) => join(folder, kind + extension)).filter(existsSync);
}

function entryOf(folder: string, kind: UserKind): UserFile | undefined {
  const [path, other] = entriesIn(folder, kind);
  if (other) {
    throw new HindcastError(`${folder} has both ${basename(path)} and ${basename(other)}; remove one.`);
  }
  return path ? { name: basename(folder), path, folder } : undefined;
}

function looseFile(path: string): UserFile {
  refuseLink(path);
  return { name: basename(path, extname(path)), path };
}

/** The names in the store, whether as `<name>/<kind>.ts` or as `<name>.ts`. */
export function userNames(store: string, kind: UserKind): string[] {
  const parent = join(store, FOLDERS[kind]);
  const names = namesInFolder(parent).flatMap((entry) => {
    if (entriesIn(join(parent, entry), kind).length) return [entry];
    const isLoose = EXTENSIONS.includes(extname(entry)) && !entry.endsWith(".d.ts");
    return isLoose ? [basename(entry, extname(entry))] : [];
  });
  return [...new Set(names)].sort();
}

export function storedUserFile(store: string, kind: UserKind, name: string): UserFile | undefined {
  const folder = userFolder(store, kind, name);
  const loose = EXTENSIONS.map((extension) => folder + extension).find(existsSync);
  const file = entryOf(folder, kind) ?? (loose ? looseFile(loose) : undefined);
  return file && { ...file, stored: true };
}

/** A file or folder that the user named by its path. */
export function userFileAt(cwd: string, kind: UserKind, given: string): UserFile | undefined {
  const path = resolve(cwd, given);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const isEntry = entriesIn(dirname(path), kind).includes(path);
  const folder = stats.isDirectory() ? path : isEntry ? dirname(path) : undefined;
  // The folder that one works in holds much more than the motif, such as `.env`.
  const holdsProject = folder && [".git", ".env", ".hindcast"].some((name) => existsSync(join(folder, name)));
  if (!folder || holdsProject) return stats.isFile() ? looseFile(path) : undefined;
  refuseLink(folder);
  refuseLinksWithin(folder);
  return entryOf(folder, kind);
}

/** Writes a new folder in the store; `files` maps names to text. Gives the folder. */
export function createUserFolder(
  store: string,
  kind: UserKind,
  name: string,
  files: Record<string, string>,
): string {
  const existing = storedUserFile(store, kind, name);
  if (existing) throw new HindcastError(`${existing.path} exists already. Edit it, or choose another name.`);
  const folder = join(ensureFolder(store, FOLDERS[kind]), name);
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) writeAtomically(join(folder, file), text, 0o644);
  return folder;
}
