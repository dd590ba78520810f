// AWS's binary event stream. A frame is its length, its headers' length, a checksum, the headers, a JSON payload
// and another checksum. Its own codec is an npm package, which would slow every start-up and the light recorder.

import { Buffer } from "node:buffer";
import { asObject, type JsonObject, parseIfJson } from "./json.ts";

export const PRELUDE = 12;
export const CHECKSUM = 4;

export interface AwsFrame {
  headers: Buffer;
  /** The event's JSON text. */
  event: string;
  /** The payload, if it held the event as base64 in `bytes`, as InvokeModel's does. */
  wrapper?: JsonObject;
}

/** The frames up to the first that is cut short, and the bytes from there on. Checksums are not verified. */
export function readAwsFrames(bytes: Uint8Array): { frames: AwsFrame[]; rest: Buffer } {
  const frames: AwsFrame[] = [];
  let rest = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  while (rest.length >= PRELUDE) {
    const [end, payloadAt] = [rest.readUInt32BE(0), PRELUDE + rest.readUInt32BE(4)];
    if (end > rest.length || payloadAt + CHECKSUM > end) break;
    const payload = rest.toString("utf8", payloadAt, end - CHECKSUM);
    const wrapper = asObject(payload.includes('"bytes"') && parseIfJson(payload));
    const wrapped = typeof wrapper.bytes === "string" && Buffer.from(wrapper.bytes, "base64").toString();
    frames.push({
      headers: rest.subarray(PRELUDE, payloadAt),
      event: wrapped || payload,
      ...wrapped && { wrapper },
    });
    rest = rest.subarray(end);
  }
  return { frames, rest };
}
