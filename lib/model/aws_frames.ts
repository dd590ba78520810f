// AWS's binary event stream. A frame is its length, its headers' length, a checksum, the headers, a JSON payload
// and another checksum. Its own codec is an npm package, which would slow every start-up and the light recorder.

export const PRELUDE = 12;
export const CHECKSUM = 4;

export interface AwsFrame {
  /** The frame from its first byte to its last. */
  whole: Uint8Array;
  headers: Uint8Array;
  payload: Uint8Array;
}

/** The frames up to the first that is torn. Checksums are not looked at. */
export function* awsFrames(bytes: Uint8Array): Generator<AwsFrame> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  for (let at = 0; at + PRELUDE <= bytes.length;) {
    const [end, payloadAt] = [at + view.getUint32(at), at + PRELUDE + view.getUint32(at + 4)];
    if (end > bytes.length || payloadAt + CHECKSUM > end) return;
    yield {
      whole: bytes.subarray(at, end),
      headers: bytes.subarray(at + PRELUDE, payloadAt),
      payload: bytes.subarray(payloadAt, end - CHECKSUM),
    };
    at = end;
  }
}
