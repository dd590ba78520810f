// The `uniqueId` of a run: what makes two copies of its log one run, wherever they lie.

/** A UUID, a trace id, or the 22 letters and digits of a short UUID. */
const RANDOM = /^(?:(?=\d*[a-f])[\da-f]{16,}|(?=.*[A-Z].*[A-Z])[\dA-Za-z]{22})$/;
/** As in `00000000-0000-4000-8000-00000000000a`, which someone typed. */
const FILLER = /(.)\1{7}/;

/** From an id that was drawn at random, if it was. `details` tell apart the runs that share it. */
export function fromRandomId(kind: string, id: unknown, ...details: unknown[]): string | undefined {
  if (typeof id !== "string") return undefined;
  // A trace id of 64 bits is padded with zeros.
  const digits = id.replace(/^(0x)?(0{16})?|-/g, "");
  if (!RANDOM.test(digits) || FILLER.test(digits)) return undefined;
  return `${kind}:${JSON.stringify([digits, ...details])}`;
}

/** A session's first message, as it was first written. Later lines may rewind it or compact it away. */
export interface FirstMessage {
  id?: unknown;
  time?: unknown;
  text: unknown;
}

/** For a log that only grows. Its first message keeps apart the logs that reuse a session's id. */
export function fromSession(kind: string, session?: string, first?: FirstMessage): string | undefined {
  return session && first
    ? `${kind}:${JSON.stringify([session, first.id, first.time, first.text])}`
    : undefined;
}
