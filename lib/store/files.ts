import {
  appendFileSync,
  chmodSync,
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { codeOf, HindcastError, messageOf } from "../model/error.ts";

/** The system's own message names no file, or a temporary one. */
export function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (cause) {
    throw new HindcastError(`Could not write ${path}: ${messageOf(cause)}.`, { cause });
  }
}

/** Readers see the old content or the new, never a part. The user's umask narrows `mode`. */
export function writeAtomically(path: string, content: string | Uint8Array, mode = 0o600): void {
  const temporary = `${path}.${crypto.randomUUID().slice(0, 8)}.tmp`;
  try {
    writing(path, () => {
      // Given a mode, Deno's `writeFileSync` would set it past the umask.
      closeSync(openSync(temporary, "wx", mode));
      writeFileSync(temporary, content);
      renameSync(temporary, path);
    });
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** For a file of the user's own, which keeps its mode and any link to it, and its old text if the disk is full. */
export function writeUserFile(path: string, text: string): void {
  if (!existsSync(path)) return writeAtomically(path, text, 0o666);
  const [file, { mode }] = [realpathSync(path), statSync(path)];
  writeAtomically(file, text);
  chmodSync(file, mode & 0o777);
}

/** One write, so that processes never interleave; a newline first, so that a torn line spoils only itself. */
export function appendRecords(path: string, records: unknown[], mode = 0o600): void {
  const lines = records.map((record) => JSON.stringify(record));
  writing(path, () => appendFileSync(path, `\n${lines.join("\n")}\n`, { mode }));
}

export function readTextIfExists(path: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** The names in a folder, or none if it does not exist. */
export function namesInFolder(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

/** Makes an empty file that only this user can read, unless there is one. False if the path is a link or a folder. */
export function ensurePrivateFile(path: string): boolean {
  // A cloned project's link could lead to any file.
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) return false;
  closeSync(openSync(path, "a", 0o600));
  return true;
}
