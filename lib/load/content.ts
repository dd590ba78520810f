import { Buffer } from "node:buffer";
import { MAX_UNPACKED_BYTES, MAX_VALUE_BYTES, MB, tooLarge } from "./limits.ts";
import { peekText } from "./peek.ts";
import { isGzip, isPacked, unpack } from "./unpack.ts";

/** A larger file is read block by block. */
const BLOCK_BYTES = 2 * MB;
const NEWLINE = 0x0a;
const RUN_FILE_OPENING = '{"format":"hindcast",';
/** No gzip file of this size unpacks to more than the limit. */
const SAFELY_PACKED_BYTES = MB / 2;
const HELD_PACKED_BYTES = 128 * MB;

/** The unpacked bytes of an input. A large plain file stays on disk until all of it is asked for. */
export interface Content {
  /** At least the first few kilobytes. */
  readonly start: Buffer;
  /** The file that holds exactly these bytes, if one does. */
  readonly path?: string;
  /** Pieces that each end with a line. One is valid only until the next is asked for. */
  blocks(): Iterable<Buffer, void>;
  whole(): Buffer;
}

function asBuffer({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

function* sliceBlocks(bytes: Buffer): Generator<Buffer, void> {
  let start = 0;
  while (bytes.length - start > MAX_VALUE_BYTES) {
    const end = bytes.lastIndexOf(NEWLINE, start + MAX_VALUE_BYTES - 1) + 1;
    if (end <= start) throw tooLarge("a line", MAX_VALUE_BYTES);
    yield bytes.subarray(start, start = end);
  }
  yield start ? bytes.subarray(start) : bytes;
}

export async function contentOfBytes(bytes: Uint8Array): Promise<Content> {
  const unpacked = isPacked(bytes) ? await unpack(bytes) : asBuffer(bytes);
  return { start: unpacked, blocks: () => sliceBlocks(unpacked), whole: () => unpacked };
}

/** Reads until the buffer is full or the file ends, and gives the length. */
function fill(file: Deno.FsFile, buffer: Uint8Array, from = 0): number {
  let length = from;
  for (let read; length < buffer.length && (read = file.readSync(buffer.subarray(length)));) length += read;
  return length;
}

/** How many more bytes hold the rest of a line. It keeps none of them, so a line over the limit takes no memory. */
function measureLine(file: Deno.FsFile, known: number): number {
  const piece = Buffer.allocUnsafeSlow(BLOCK_BYTES);
  let ahead = 0;
  for (let read; (read = file.readSync(piece));) {
    ahead += read;
    if (piece.subarray(0, read).includes(NEWLINE)) break;
    if (known + ahead >= MAX_VALUE_BYTES) throw tooLarge("a line", MAX_VALUE_BYTES);
  }
  file.seekSync(-ahead, Deno.SeekMode.Current);
  return ahead + 1;
}

function* readBlocks(path: string): Generator<Buffer, void> {
  using file = Deno.openSync(path);
  let buffer = Buffer.allocUnsafeSlow(BLOCK_BYTES);
  let length = 0;
  while ((length = fill(file, buffer, length)) === buffer.length) {
    const end = buffer.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      yield buffer.subarray(0, end);
      length = buffer.copy(buffer, 0, end);
    } else buffer = Buffer.concat([buffer], length + measureLine(file, length));
  }
  yield buffer.subarray(0, length);
}

/** Memory that files are read into one after another, which is five times faster than fresh memory for each. */
export class Scratch {
  readonly #buffer = Buffer.allocUnsafeSlow(4 * BLOCK_BYTES);
  #used = 0;

  take(size: number): Buffer | undefined {
    if (this.#used + size > this.#buffer.length) return undefined;
    return this.#buffer.subarray(this.#used, this.#used += size);
  }

  /** Whatever was read before must no longer be in use. */
  reset(): void {
    this.#used = 0;
  }
}

/** Most fit in memory, where zlib unpacks them several times faster. */
async function contentOfPackedRun(path: string): Promise<Content> {
  const whole = Deno.statSync(path).size <= HELD_PACKED_BYTES &&
    await contentOfBytes(Deno.readFileSync(path)).catch(() => undefined);
  if (whole) return whole;
  const { unpackedBlocks } = await import("./packed_run.ts");
  const blocks = () => unpackedBlocks(path);
  return { start: Buffer.from(peekText(path)), blocks, whole: () => Buffer.concat([...blocks()]) };
}

export async function contentOfFile(path: string, scratch?: Scratch): Promise<Content> {
  using file = Deno.openSync(path);
  const { size, isFile } = file.statSync();
  // A pipe, as from `<(command)`, has no size and can be read only once.
  if (!isFile) return await contentOfStream(file.readable);
  const wanted = size <= BLOCK_BYTES ? size : 4096;
  const buffer = scratch?.take(wanted) ?? Buffer.allocUnsafeSlow(wanted);
  const start = buffer.subarray(0, fill(file, buffer));
  if (isGzip(start) && size > SAFELY_PACKED_BYTES && peekText(path, 512).startsWith(RUN_FILE_OPENING)) {
    return await contentOfPackedRun(path);
  }
  if (wanted === size) return { ...await contentOfBytes(start), path: isPacked(start) ? undefined : path };
  let bytes: Buffer | undefined;
  const whole = () => {
    if (size > MAX_UNPACKED_BYTES) throw tooLarge("the file", MAX_UNPACKED_BYTES);
    return bytes ??= asBuffer(Deno.readFileSync(path));
  };
  return isPacked(start) ? contentOfBytes(whole()) : { start, path, blocks: () => readBlocks(path), whole };
}

/** Reads a download or stdin to its end. */
export async function contentOfStream(stream: ReadableStream<Uint8Array>): Promise<Content> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_UNPACKED_BYTES) throw tooLarge("its size", MAX_UNPACKED_BYTES);
    chunks.push(chunk);
  }
  return contentOfBytes(Buffer.concat(chunks));
}
