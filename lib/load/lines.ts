import { type Buffer, isAscii } from "node:buffer";

/** A line that is not blank, and its number in the file. */
export interface Line {
  text: string;
  number: number;
}

const WINDOW_BYTES = 32 * 1024;

/**
 * The lines of blocks that each end with one. Newlines are looked for in a window of the bytes as a string, where V8
 * finds them several times faster. If that is not all ASCII, each line is decoded alone, as those that are parse faster.
 */
export function* linesOf(blocks: Iterable<Buffer>): Generator<Line, void> {
  const decoder = new TextDecoder();
  let number = 0;
  for (const block of blocks) {
    const { buffer, byteOffset, length } = block;
    const bytesAt = (start: number, end: number) => new Uint8Array(buffer, byteOffset + start, end - start);
    for (let from = 0, start = 0; start < length; from += WINDOW_BYTES) {
      const bytes = from < length ? bytesAt(from, Math.min(from + WINDOW_BYTES, length)) : undefined;
      const isText = bytes && isAscii(bytes);
      // Past the end, a newline stands in for the one that a last line may lack.
      const window = isText
        ? decoder.decode(bytes)
        : bytes
        ? block.toString("latin1", from, from + WINDOW_BYTES)
        : "\n";
      for (let at = window.indexOf("\n"); at >= 0; at = window.indexOf("\n", at + 1)) {
        const end = Math.min(from + at, length);
        const text = isText && start >= from
          ? window.slice(start - from, at)
          : decoder.decode(bytesAt(start, end));
        start = end + 1;
        number++;
        if (text[0] === "{" || text.trim()) yield { text, number };
      }
    }
  }
}
