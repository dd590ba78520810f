// One request, within limits on how long its reply may take and how large it may be.

import { Buffer } from "node:buffer";
import type { SendingOptions } from "./options.ts";

export const DEFAULT_CALL_TIMEOUT = 180;
/** A reply that keeps trickling in may take this many times as long as a silence may. */
const SILENCES_PER_REPLY = 5;
/** A stream takes about 200 bytes for each token, so this is room for the longest reply that any model gives. */
const MOST_MEGABYTES = 64;
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Trying again would not help, and may be billed again. */
export class LimitReached extends Error {
  constructor(message: string, readonly wasSilent = false) {
    super(message);
  }
}

/** `seconds` is the longest silence: before the reply starts, or within it. */
export async function limitedFetch(
  send: NonNullable<SendingOptions["fetch"]>,
  url: URL,
  init: RequestInit,
  seconds: number,
): Promise<{ response: Response; body: Uint8Array }> {
  const limits = new AbortController();
  const signal = AbortSignal.any([limits.signal, ...init.signal ? [init.signal] : []]);
  const after = (seconds: number, what: string, wasSilent?: boolean) => {
    const message = `${url.host} ${what} ${seconds} s. If it needs longer, raise --call-timeout.`;
    const reach = () => limits.abort(new LimitReached(message, wasSilent));
    return setTimeout(reach, Math.min(1000 * seconds, LONGEST_TIMER_MS));
  };
  let silence = after(seconds, "sent nothing for", true);
  const whole = after(SILENCES_PER_REPLY * seconds, "had not ended its reply after");

  async function read() {
    const response = await send(url.href, { ...init, signal });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      limits.signal.throwIfAborted();
      clearTimeout(silence);
      silence = after(seconds, "broke off its reply for");
      chunks.push(chunk);
      if ((size += chunk.length) > MOST_MEGABYTES * 1e6) {
        throw new LimitReached(`${url.host} sent a reply of more than ${MOST_MEGABYTES} MB.`);
      }
    }
    return { response, body: Buffer.concat(chunks) };
  }

  // A user's own `fetch` may not heed the signal.
  const reached = new Promise<never>((_, reject) => {
    limits.signal.addEventListener("abort", () => reject(limits.signal.reason));
  });
  try {
    return await Promise.race([read(), reached]);
  } finally {
    for (const timer of [silence, whole]) clearTimeout(timer);
  }
}
