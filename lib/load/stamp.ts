import { isBeingRecorded } from "./being_recorded.ts";
import { statOf } from "./folder.ts";
import type { Bundle } from "./format.ts";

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

function workOf(path: string, size = 0): number {
  return FILE_WORK + size * (/\.(gz|zst)$/.test(path) ? GZIP_FACTOR : 1);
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
    work += workOf(path, info?.size);
  }
  return { work, stamp, trusted };
}

/** An object is known by its ETag, which stays when the same bytes are uploaded again. */
export function stampOfBundle({ main, parts, objects }: Bundle): Stamped {
  const paths = [main, ...parts];
  if (!objects) return stampOf(paths);
  return {
    work: objects.reduce((sum, { size }, place) => sum + workOf(paths[place], size), 0),
    stamp: objects.map(({ etag, size }, place) => `${place ? paths[place] : ""} ${etag} ${size};`).join(""),
    trusted: objects.every(({ etag }) => etag),
  };
}
