import type { Buffer } from "node:buffer";
import type { RawLine } from "./format.ts";

/** V8 maps fresh memory for each string of over 128 kB, which takes longer than filling it. */
const WINDOW_BYTES = 96 * 1024;
/** Detection reads only the start. */
const FIRST_WINDOW_BYTES = 8 * 1024;

const decoder = new TextDecoder();

function isBlank(latin1: string): boolean {
  return latin1[0] !== "{" && /^(\xef\xbb\xbf)?\s*$/.test(latin1);
}

/**
 * Moves over the lines that are not blank. It looks for them in a window of the bytes as a string, where V8 finds
 * a newline ten times faster.
 */
export class LineCursor implements RawLine, Disposable {
  latin1 = "";
  number = 0;
  readonly #blocks: Iterator<Buffer, void>;
  #block?: Buffer;
  #window = "";
  /** Where the window, the line and the next line start in the block. */
  #windowStart = 0;
  #start = 0;
  #next = 0;

  constructor(blocks: Iterable<Buffer, void>) {
    this.#blocks = blocks[Symbol.iterator]();
  }

  advance(): boolean {
    do {
      let end = this.#window.indexOf("\n", this.#next - this.#windowStart);
      if (end < 0 && (end = this.#moveWindow()) < 0) return false;
      const last = this.#window[end - 1] === "\r" ? end - 1 : end;
      this.latin1 = this.#window.slice(this.#next - this.#windowStart, last);
      this.#start = this.#next;
      this.#next = this.#windowStart + end + 1;
      this.number++;
    } while (isBlank(this.latin1));
    return true;
  }

  decode(start = 0, end: number = this.latin1.length): string {
    const { buffer, byteOffset } = this.#block!;
    return decoder.decode(new Uint8Array(buffer, byteOffset + this.#start + start, end - start));
  }

  /** Starts the window at the next line, and gives where that ends in it; -1 if there is none. */
  #moveWindow(): number {
    while (!this.#block || this.#next >= this.#block.length) {
      const { done, value } = this.#blocks.next();
      if (done) return -1;
      this.#block = value;
      this.#next = 0;
    }
    const left = this.#block.length - this.#next;
    this.#windowStart = this.#next;
    for (let size = this.number ? WINDOW_BYTES : FIRST_WINDOW_BYTES;; size *= 3) {
      this.#window = this.#block.toString("latin1", this.#next, this.#next + Math.min(size, left));
      const end = this.#window.indexOf("\n");
      if (end >= 0 || size >= left) return end < 0 ? left : end;
    }
  }

  [Symbol.dispose](): void {
    this.#blocks.return?.();
  }
}
