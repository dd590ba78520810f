import { Buffer } from "node:buffer";
import zlib from "node:zlib";
import { awsFrames, CHECKSUM, PRELUDE } from "../model/aws_frames.ts";

// InvokeModel wraps each of the model's own events in base64.
const WRAPPED = /^(\{"bytes":")([A-Za-z\d+/=]+)/;

interface Frame {
  headers: Uint8Array;
  payload: string;
}

export function isEventFrames(bytes: Buffer): boolean {
  return bytes.length >= PRELUDE && bytes[0] === 0 &&
    bytes.readUInt32BE(8) === zlib.crc32(bytes.subarray(0, 8));
}

function readFrames(bytes: Buffer): { frames: Frame[]; rest: Buffer } {
  const frames: Frame[] = [];
  for (const { whole, headers, payload } of awsFrames(bytes)) {
    if (!isEventFrames(bytes)) break;
    frames.push({ headers, payload: Buffer.from(payload).toString() });
    bytes = bytes.subarray(whole.length);
  }
  return { frames, rest: bytes };
}

function writeFrame({ headers, payload }: Frame): Buffer {
  const frame = Buffer.concat([Buffer.alloc(PRELUDE), headers, Buffer.from(payload), Buffer.alloc(CHECKSUM)]);
  frame.writeUInt32BE(frame.length, 0);
  frame.writeUInt32BE(headers.length, 4);
  frame.writeUInt32BE(zlib.crc32(frame.subarray(0, 8)), 8);
  frame.writeUInt32BE(zlib.crc32(frame.subarray(0, -CHECKSUM)), frame.length - CHECKSUM);
  return frame;
}

function eventOf({ payload }: Frame): string {
  const wrapped = WRAPPED.exec(payload);
  return (wrapped ? Buffer.from(wrapped[2], "base64").toString() : payload).replaceAll("\n", " ");
}

function withEvent({ headers, payload }: Frame, event: string): Frame {
  if (!WRAPPED.test(payload)) return { headers, payload: event };
  return { headers, payload: payload.replace(WRAPPED, `$1${Buffer.from(event).toString("base64")}`) };
}

/** Redacts the events as lines, and frames them again. A frame that was cut short goes with a secret near it. */
export function redactEventFrames(bytes: Buffer, redactLines: (text: string) => string): Buffer {
  const { frames, rest } = readFrames(bytes);
  const lines = [...frames.map(eventOf), rest.toString("latin1")].join("\n");
  const redacted = redactLines(lines);
  if (redacted === lines) return bytes;
  const events = redacted.split("\n");
  return Buffer.concat(frames.map((frame, index) => writeFrame(withEvent(frame, events[index] ?? "{}"))));
}
