import { Buffer } from "node:buffer";
import process from "node:process";

/** Unpacks every frame, and what there is of a last one that is cut short. zlib itself stops after the first. */
export function unzstd(bytes: Uint8Array, limit: number): Buffer {
  const zlib = process.getBuiltinModule("node:zlib");
  const frames: Buffer[] = [];
  for (let read = 0, size = 0; read < bytes.length;) {
    const options = {
      info: true,
      maxOutputLength: limit - size || 1,
      finishFlush: zlib.constants.ZSTD_e_flush,
    };
    const { buffer, engine } = zlib.zstdDecompressSync(bytes.subarray(read), options) as unknown as Frame;
    frames.push(buffer);
    size += buffer.length;
    read += engine.bytesWritten || bytes.length;
  }
  return frames.length === 1 ? frames[0] : Buffer.concat(frames);
}

type Frame = { buffer: Buffer; engine: { bytesWritten: number } };
