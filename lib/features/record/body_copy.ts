import { Buffer, isUtf8 } from "node:buffer";
import zlib from "node:zlib";
import { unzstd } from "../../load/zstd.ts";
import { MAX_BODY_LENGTH } from "../../store/run_file/records.ts";

/** The recorder's copy of a body that is passing by. */
export class BodyCopy {
  /** Empty once the body has outgrown what is stored. */
  chunks: Uint8Array[] = [];
  length = 0;

  static of(body: BodyCopy | Uint8Array | string): BodyCopy {
    if (body instanceof BodyCopy) return body;
    const copy = new BodyCopy();
    copy.add(typeof body === "string" ? Buffer.from(body) : body);
    return copy;
  }

  get isWhole(): boolean {
    return this.length <= MAX_BODY_LENGTH;
  }

  add(chunk: Uint8Array): void {
    this.length += chunk.length;
    if (this.isWhole) this.chunks.push(chunk);
    else this.chunks = [];
  }

  /** The bytes without their `Content-Encoding`; of a body that was cut short, as many as arrived. */
  decoded(contentEncoding = "", limit = MAX_BODY_LENGTH): Buffer {
    if (!this.isWhole) throw new Error(`it is over ${MAX_BODY_LENGTH / 2 ** 20} MiB`);
    const bytes = Buffer.concat(this.chunks, this.length);
    if (!contentEncoding || bytes.length === 0) return bytes;
    try {
      return contentEncoding.toLowerCase().split(",").reduceRight(
        (packed: Buffer, name) => decompress(packed, name, limit),
        bytes,
      );
    } catch (error) {
      // Some gateways unzip a body and leave its header.
      if (isUtf8(bytes)) return bytes;
      throw error;
    }
  }
}

function decompress(bytes: Buffer, encoding: string, limit: number): Buffer {
  const partial = { maxOutputLength: limit, finishFlush: zlib.constants.Z_SYNC_FLUSH };
  switch (encoding.trim()) {
    case "identity":
      return bytes;
    case "gzip":
    case "x-gzip":
      return zlib.gunzipSync(bytes, partial);
    case "deflate":
      return (bytes[0] & 0x0f) === 8 ? zlib.inflateSync(bytes, partial) : zlib.inflateRawSync(bytes, partial);
    case "br":
      return zlib.brotliDecompressSync(bytes, {
        ...partial,
        finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH,
      });
    case "zstd":
      return unzstd(bytes, limit);
    default:
      throw new Error(`its encoding "${encoding.trim()}" is unknown`);
  }
}
