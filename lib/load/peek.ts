import process from "node:process";
import { parseIfJson } from "../model/json.ts";
import { MB } from "./limits.ts";
import { isGzip, isZstd } from "./unpack.ts";
import { unzstd } from "./zstd.ts";

/** zstd gives nothing of a block until it has all of it, and this is the largest. */
const ZSTD_BLOCK = 128 * 1024 + 32;

/** The text that the first bytes of a file hold, unpacked if they are gzip or zstd. */
export function peekText(path: string, limit = 4096): string {
  try {
    using file = Deno.openSync(path);
    let bytes: Uint8Array = new Uint8Array(limit);
    bytes = bytes.subarray(0, file.readSync(bytes) ?? 0);
    if (isGzip(bytes)) {
      const { constants, gunzipSync } = process.getBuiltinModule("node:zlib");
      bytes = gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH });
    } else if (isZstd(bytes)) {
      const block = new Uint8Array(ZSTD_BLOCK);
      file.seekSync(0, Deno.SeekMode.Start);
      bytes = unzstd(block.subarray(0, file.readSync(block) ?? 0), 256 * MB).subarray(0, limit);
    }
    return new TextDecoder().decode(bytes);
  } catch {
    // Whoever goes on to read the file reports what is wrong with it.
    return "";
  }
}

/** The first string that a JSON key has near the start of a file, found without reading or parsing the rest. */
export function peekString(path: string, key: string, limit?: number): string | undefined {
  const literal = peekText(path, limit).match(`"${key}": ?("(?:[^"\\\\]|\\\\.)*")`)?.[1];
  return parseIfJson(literal) as string | undefined;
}
