import type { Buffer } from "node:buffer";
import { codeOf, HindcastError, messageOf } from "../model/error.ts";
import { MAX_UNPACKED_BYTES, MB, tooLarge } from "./limits.ts";
import { unzstd } from "./zstd.ts";

/** Whatever unpacks to more is measured first, so that refusing it takes no memory. */
const UNMEASURED_BYTES = 128 * MB;
const SPARE_CHUNK_BYTES = 16 * 1024;
const LARGEST_CHUNK_BYTES = 16 * MB;

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

export function isZstd(bytes: Uint8Array): boolean {
  return bytes[0] === 0x28 && bytes[1] === 0xb5 && bytes[2] === 0x2f && bytes[3] === 0xfd;
}

export function isPacked(bytes: Uint8Array): boolean {
  return isGzip(bytes) || isZstd(bytes);
}

/** gzip ends with its unpacked size. One chunk of that size halves the time, and a wrong size only costs some of it. */
function chunkSizeFor(bytes: Uint8Array): number {
  const stated = bytes.subarray(-4).reduceRight((size, byte) => 256 * size + byte, 0);
  return Math.min(stated + SPARE_CHUNK_BYTES, LARGEST_CHUNK_BYTES);
}

async function gunzip(bytes: Uint8Array): Promise<Buffer> {
  const { constants, createGunzip, gunzipSync } = await import("node:zlib");
  // A sync flush gives what there is of a file that is still being written.
  const finishFlush = constants.Z_SYNC_FLUSH;
  try {
    return gunzipSync(bytes, {
      finishFlush,
      chunkSize: chunkSizeFor(bytes),
      maxOutputLength: UNMEASURED_BYTES,
    });
  } catch (error) {
    if (codeOf(error) !== "ERR_BUFFER_TOO_LARGE") throw error;
  }
  let size = 0;
  for await (const chunk of createGunzip({ finishFlush, chunkSize: MB }).end(bytes)) {
    if ((size += chunk.length) > MAX_UNPACKED_BYTES) throw tooLarge("its unpacked size", MAX_UNPACKED_BYTES);
  }
  return gunzipSync(bytes, { finishFlush, chunkSize: size + 1 });
}

/** The content of gzip or zstd data. */
export async function unpack(bytes: Uint8Array): Promise<Buffer> {
  try {
    return isGzip(bytes) ? await gunzip(bytes) : unzstd(bytes, MAX_UNPACKED_BYTES);
  } catch (error) {
    if (error instanceof HindcastError) throw error;
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge("its unpacked size", MAX_UNPACKED_BYTES);
    throw new HindcastError(`the ${isGzip(bytes) ? "gzip" : "zstd"} data is damaged (${messageOf(error)}).`);
  }
}
