// A run file is plain while it grows and gzipped once it closes. Records can be added in either state.

import { Buffer } from "node:buffer";
import {
  closeSync,
  createReadStream,
  createWriteStream,
  existsSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeSync,
} from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { pipeline } from "node:stream/promises";
import { createGzip, gzipSync } from "node:zlib";

/** For a file up to this size, setting up streams takes longer than the compression. */
const SMALL_BYTES = 64 * 1024;
const PRIVATE_AND_SYNCED = { mode: 0o600, flush: true };

/** The file that holds a run now, given the path that it has while it is plain. */
export function currentFile(plain: string): string | undefined {
  return [`${plain}.gz`, plain].find(existsSync);
}

/** Its name starts with a dot, so that no search for runs finds it. */
function temporaryOf(plain: string): string {
  return join(dirname(plain), `.${basename(plain)}.${process.pid}.tmp`);
}

/** Adds lines, to a gzip file as one more member. If the disk takes only a part of them, none stay. */
export function appendTo(path: string, lines: string): void {
  const bytes = path.endsWith(".gz") ? gzipSync(lines) : Buffer.from(lines);
  const file = openSync(path, "a", 0o600);
  let written = 0;
  try {
    while (written < bytes.length) written += writeSync(file, bytes, written);
  } catch (error) {
    const size = fstatSync(file).size - written;
    if (size > 0) ftruncateSync(file, size);
    else rmSync(path);
    throw error;
  } finally {
    closeSync(file);
  }
}

async function writeGzip(
  plain: string,
  size: number,
  temporary: string,
  signal?: AbortSignal,
): Promise<void> {
  if (size > SMALL_BYTES) {
    signal?.throwIfAborted();
    await pipeline(createReadStream(plain), createGzip(), createWriteStream(temporary, PRIVATE_AND_SYNCED), {
      signal,
    });
  } else await writeFile(temporary, gzipSync(readFileSync(plain)), PRIVATE_AND_SYNCED);
}

/** Gives the file that holds the run afterwards. The plain one stays if there is no room or no time for its gzip. */
export async function compress(plain: string, signal?: AbortSignal): Promise<string | undefined> {
  const temporary = temporaryOf(plain);
  try {
    while (currentFile(plain) === plain) {
      const { size, atime, mtime } = statSync(plain);
      await writeGzip(plain, size, temporary, signal);
      // A late record may have come meanwhile. Nothing waits between this test and the swap.
      if (statSync(plain).size !== size) continue;
      // The time of its last record decides its age, and which run is `last`.
      utimesSync(temporary, atime, mtime);
      renameSync(temporary, `${plain}.gz`);
      rmSync(plain);
    }
  } catch {
    await rm(temporary, { force: true }).catch(() => {});
  }
  return currentFile(plain);
}
