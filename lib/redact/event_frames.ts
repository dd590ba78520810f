import { Buffer } from "node:buffer";
import zlib from "node:zlib";
import { type AwsFrame, CHECKSUM, PRELUDE, readAwsFrames } from "../model/aws_frames.ts";

export function isEventFrames(bytes: Buffer): boolean {
  return bytes.length >= PRELUDE && bytes[0] === 0 &&
    bytes.readUInt32BE(8) === zlib.crc32(bytes.subarray(0, 8));
}

function writeFrame({ headers, wrapper }: AwsFrame, event: string): Buffer {
  const payload = wrapper
    ? JSON.stringify({ ...wrapper, bytes: Buffer.from(event).toString("base64") })
    : event;
  const frame = Buffer.concat([Buffer.alloc(PRELUDE), headers, Buffer.from(payload), Buffer.alloc(CHECKSUM)]);
  frame.writeUInt32BE(frame.length, 0);
  frame.writeUInt32BE(headers.length, 4);
  frame.writeUInt32BE(zlib.crc32(frame.subarray(0, 8)), 8);
  frame.writeUInt32BE(zlib.crc32(frame.subarray(0, -CHECKSUM)), frame.length - CHECKSUM);
  return frame;
}

/** Redacts the events as lines, and frames them again. If there was a secret, a cut frame is dropped. */
export function redactEventFrames(bytes: Buffer, redactLines: (text: string) => string): Buffer {
  const { frames, rest } = readAwsFrames(bytes);
  const lines = [...frames.map(({ event }) => event.replaceAll("\n", " ")), rest.toString("latin1")].join(
    "\n",
  );
  const redacted = redactLines(lines);
  if (redacted === lines) return bytes;
  const events = redacted.split("\n");
  return Buffer.concat(frames.map((frame, index) => writeFrame(frame, events[index] ?? "{}")));
}
