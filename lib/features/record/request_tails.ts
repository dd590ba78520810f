// Agents resend their history, so only the end of a request is decoded and searched for secrets. What it
// shares with the request before is compared as bytes, which costs almost nothing.

import { Buffer, isUtf8 } from "node:buffer";
import type { Redactor } from "../../redact/redact.ts";

const QUOTE_AND_BRACE = Buffer.from('"}');
/** A quote after one of these is escaped or opens a string. */
const NO_STRING_END = Buffer.from("\\:,[{ \t\r\n");

/** A redacted request: the first `kept` characters of the one before, then `text`. */
export interface RequestTail {
  kept: number;
  text: string;
}

/** Nearly the length of the longest stretch, up to `most`, for which `agree` holds. Whole slices compare fast. */
export function agreement(most: number, agree: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let step = most; step >= 16 && length < most; step >>= 1) {
    if (length + step <= most && agree(length, length + step)) length += step;
  }
  return length;
}

function sharedLength(a: Buffer, b: Uint8Array): number {
  return agreement(Math.min(a.length, b.length), (from, to) => a.compare(b, from, to, from, to) === 0);
}

/** The last offset within `json` that is surely outside every string, and so inside no secret. */
function lastBoundary(json: Buffer): number {
  for (let quote = json.length; quote > 0;) {
    quote = json.lastIndexOf(QUOTE_AND_BRACE, quote - 1);
    if (quote > 0 && !NO_STRING_END.includes(json[quote - 1])) return quote + 1;
  }
  return 0;
}

/** Follows the requests of one run. */
export class RequestTails {
  #room = Buffer.alloc(0);
  #last = this.#room;
  /** Boundaries in the last request: where each lies in its bytes, and in its redacted text. */
  #marks: { byte: number; character: number }[] = [];

  /** Undefined for a body that is not a JSON object in UTF-8. */
  next(chunks: Uint8Array[], redactJson: Redactor): RequestTail | undefined {
    const shared = this.#replaceLast(chunks);
    const bytes = this.#last;
    const boundary = lastBoundary(bytes.subarray(0, shared));
    this.#marks.length = this.#marks.findLastIndex(({ byte }) => byte <= boundary) + 1;
    const { byte, character: kept } = this.#marks.at(-1) ?? { byte: 0, character: 0 };
    if (bytes[0] !== "{".charCodeAt(0) || !isUtf8(bytes.subarray(byte))) return void (this.#marks = []);
    const settled = redactJson(bytes.toString("utf8", byte, boundary));
    if (boundary > byte) this.#marks.push({ byte: boundary, character: kept + settled.length });
    return { kept, text: settled + redactJson(bytes.toString("utf8", boundary)) };
  }

  /** Copies only what differs, and gives the length of a start that stayed. */
  #replaceLast(chunks: Uint8Array[]): number {
    const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    if (length > this.#room.length) this.#room = Buffer.concat([this.#last], length * 2);
    let shared = 0;
    let offset = 0;
    for (const chunk of chunks) {
      if (shared === offset) shared += sharedLength(this.#last.subarray(offset), chunk);
      offset += chunk.length;
      if (shared < offset) this.#room.set(chunk, offset - chunk.length);
    }
    this.#last = this.#room.subarray(0, length);
    return shared;
  }
}
