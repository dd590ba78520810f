// A recording has no limit on its size, so a large gzipped one is unpacked block by block, as a plain one is read.

import { Buffer } from "node:buffer";
import { Gunzip } from "fflate";
import { HindcastError, messageOf } from "../model/error.ts";
import { MAX_VALUE_BYTES, tooLarge } from "./limits.ts";

/** Unpacks to at most about a thousand times as much. */
const PACKED_BLOCK_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

/** `node:zlib` cannot unpack in steps without waiting, and formats read their records synchronously. */
function* unpackedPieces(path: string): Generator<Buffer, void> {
  using file = Deno.openSync(path);
  const pieces: Buffer[] = [];
  const gunzip = new Gunzip((piece) => void pieces.push(Buffer.from(piece)));
  for (let block, read; (read = file.readSync(block = new Uint8Array(PACKED_BLOCK_BYTES)));) {
    try {
      gunzip.push(block.subarray(0, read));
    } catch (error) {
      throw new HindcastError(`the gzip data is damaged (${messageOf(error)}).`);
    }
    yield* pieces.splice(0);
  }
}

/** Blocks that each end with a line. */
export function* unpackedBlocks(path: string): Generator<Buffer, void> {
  let [line, length]: [Buffer[], number] = [[], 0];
  for (const piece of unpackedPieces(path)) {
    const end = piece.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      yield Buffer.concat([...line, piece.subarray(0, end)]);
      [line, length] = [[], 0];
    }
    line.push(piece.subarray(end));
    if ((length += piece.length - end) > MAX_VALUE_BYTES) throw tooLarge("a line", MAX_VALUE_BYTES);
  }
  yield Buffer.concat(line);
}
