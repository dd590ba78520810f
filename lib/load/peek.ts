import process from "node:process";
import { parseIfJson } from "../model/json.ts";
import { MB } from "./limits.ts";
import { isGzip, isZstd } from "./unpack.ts";
import { unzstd } from "./zstd.ts";

export const PEEKED_BYTES = 4096;
/** zstd gives nothing of a block until it has all of it, and this is the largest. */
export const ZSTD_BLOCK = 128 * 1024 + 32;

/** The text in the first bytes of a file, unpacked if they are gzip or zstd. */
export function textOfStart(bytes: Uint8Array, limit: number): string {
  try {
    if (isGzip(bytes)) {
      const { constants, gunzipSync } = process.getBuiltinModule("node:zlib");
      bytes = gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH });
    } else if (isZstd(bytes)) bytes = unzstd(bytes, 256 * MB).subarray(0, limit);
    return new TextDecoder().decode(bytes);
  } catch {
    // Whoever goes on to read the file reports what is wrong with it.
    return "";
  }
}

function startOf(path: string, length: number): Uint8Array {
  try {
    using file = Deno.openSync(path);
    const bytes = new Uint8Array(length);
    return bytes.subarray(0, file.readSync(bytes) ?? 0);
  } catch {
    return new Uint8Array();
  }
}

/** Empty if the file cannot be read. */
export function peekText(path: string, limit = PEEKED_BYTES): string {
  const bytes = startOf(path, limit);
  return textOfStart(isZstd(bytes) ? startOf(path, ZSTD_BLOCK) : bytes, limit);
}

/** Its group is the string that a JSON key has, in its quotes. */
export function stringPattern(key: string): RegExp {
  return new RegExp(`"${key}": ?("(?:[^"\\\\]|\\\\.)*")`);
}

/** The first string that a JSON key has near the start of a file, found without reading or parsing the rest. */
export function peekString(path: string, key: string, limit?: number): string | undefined {
  return parseIfJson(peekText(path, limit).match(stringPattern(key))?.[1]) as string | undefined;
}
