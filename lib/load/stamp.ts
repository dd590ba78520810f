import { isBeingRecorded } from "./being_recorded.ts";
import { statOf } from "./folder.ts";

/** Work is counted in bytes. Opening a file takes as long as reading this many. */
const FILE_WORK = 64 * 1024;
const GZIP_FACTOR = 10;

/** The state of some files. */
export interface Stamped {
  /** What it takes to read them. */
  work: number;
  /** Changes when they do. */
  stamp: string;
  /** False if they could change again without it showing. */
  trusted: boolean;
}

export function stampOf(paths: readonly string[]): Stamped {
  let stamp = "";
  let work = 0;
  let trusted = true;
  for (const path of paths) {
    const info = statOf(path);
    const written = info?.mtime?.getTime() ?? NaN;
    // Two writes within one tick of the file system's clock leave the same time. Some tick every two seconds.
    trusted &&= Boolean(info?.isFile) && Math.abs(Date.now() - written) > (written % 1000 ? 20 : 2000);
    stamp += `${info?.ino} ${info?.size} ${written} ${info?.ctime?.getTime()};`;
    // A kill turns a call in progress into an unfinished one, and changes no file.
    if (isBeingRecorded(path)) stamp += "open;";
    work += FILE_WORK + (info?.size ?? 0) * (/\.(gz|zst)$/.test(path) ? GZIP_FACTOR : 1);
  }
  return { work, stamp, trusted };
}
