// Turns an exchange into redacted records, for the proxy and for the in-process `fetch` alike.

import { isUtf8 } from "node:buffer";
import { givenMetadata } from "../../load/metadata.ts";
import { messageOf } from "../../model/error.ts";
import type { Metadata } from "../../model/trajectory.ts";
import { BodyRedactor } from "../../redact/body.ts";
import { credentialsOf, redactHeaders, redactUrl } from "../../redact/credentials.ts";
import { isEventFrames, redactEventFrames } from "../../redact/event_frames.ts";
import { MIN_SECRET_LENGTH, type SecretOptions } from "../../redact/find.ts";
import { type Redactor, redactValue } from "../../redact/redact.ts";
import type { CallEnd, CallStart } from "../../store/run_file/records.ts";
import type { RunWriter } from "../../store/run_file/writer.ts";
import { BodyCopy } from "./body_copy.ts";
import { RequestTails } from "./request_tails.ts";

const MAX_LEARNED_SECRETS = 64;
// These describe the transfer, and would be wrong for the stored body.
const TRANSFER_HEADERS = [
  "content-encoding",
  "content-length",
  "transfer-encoding",
  "connection",
  "keep-alive",
  "host",
];

type RequestBody = BodyCopy | Uint8Array | string;

/** A request as the agent sent it. Header names are in lower case. */
export interface SentRequest extends Omit<CallStart, "binary"> {
  body: RequestBody;
  /** The agent's own body, where `body` is a fix's edit of it. */
  original?: RequestBody;
}

/** A call whose reply is being recorded. No method throws. */
export interface OpenCall {
  /** The id of its run. */
  runId?: string;
  respond(status: number, headers: Record<string, string>): void;
  /** The chunk is kept, not copied, until `close`. */
  add(chunk: Uint8Array): void;
  /** `error` says why the reply is missing or cut short. Only the first call counts, and gives the record. */
  close(error?: string, end?: number): CallEnd | undefined;
}

type Side = "sent" | "original";

interface StoredBody {
  text: string;
  /** How many characters of the previous request come before `text`. */
  kept?: number;
  binary?: true;
  problem?: string;
}

/** Redacts and writes calls. A key seen in an auth header is from then on looked for everywhere. */
export class CallRecorder {
  #learned = new Set<string>();
  #redactor: BodyRedactor;
  #last?: { writer: RunWriter; redactor: BodyRedactor; tails: Record<Side, RequestTails> };
  #known: SecretOptions;
  #secrets: () => SecretOptions;

  /** `secrets` gives another object once they have changed. */
  constructor(secrets: () => SecretOptions) {
    this.#secrets = secrets;
    this.#redactor = new BodyRedactor(this.#known = secrets());
  }

  /** Takes in the secrets that are new since it was last called. */
  refresh = (): BodyRedactor => {
    const previous = this.#known;
    this.#known = this.#secrets();
    if (this.#known !== previous) this.#renew();
    return this.#redactor;
  };

  redact = (text: string): string => this.#redactor.text(text);

  redactMetadata(metadata: unknown): Metadata | undefined {
    const facts = Object.entries(givenMetadata(metadata) ?? {}).map(([name, value]) => [
      this.redact(name),
      typeof value === "string" ? this.redact(value) : value,
    ]);
    return facts.length > 0 ? Object.fromEntries(facts) : undefined;
  }

  /** Takes in a call's own credentials, and the project's new secrets. Do so before `open`. */
  learnFrom({ url, headers }: SentRequest): void {
    this.#learn(credentialsOf(url, headers));
    this.refresh();
  }

  /** Never throws. */
  open(writer: RunWriter, { body, original, ...call }: SentRequest): OpenCall {
    const redact = this.#redactor.text;
    const encoding = call.headers["content-encoding"];
    const request = this.#storedRequest(writer, "sent", body, original ? undefined : encoding);
    const id = writer.openCall(
      {
        ...call,
        url: redactUrl(call.url, redact),
        headers: storedHeaders(call.headers, redact),
        agent: call.agent && redact(call.agent),
        metadata: this.redactMetadata(call.metadata),
        originalUrl: call.originalUrl && redactUrl(call.originalUrl, redact),
        hints: call.hints && redactValue(call.hints, redact),
        binary: request.binary,
      },
      request.text,
      request.kept,
      original ? this.#storedRequest(writer, "original", original, encoding) : undefined,
    );
    if (request.problem) {
      writer.write({ type: "warning", message: `The request of call ${id} ${request.problem}.` });
    }
    return recordReply(writer, id, this.#redactorForReply());
  }

  #storedRequest(writer: RunWriter, side: Side, body: RequestBody, encoding?: string): StoredBody {
    const copy = BodyCopy.of(body);
    const redactor = this.#redactor;
    if (this.#last?.writer !== writer || this.#last.redactor !== redactor) {
      this.#last = { writer, redactor, tails: { sent: new RequestTails(), original: new RequestTails() } };
    }
    const chunks = encoding || !redactor.searchesInParts ? [] : copy.chunks;
    return this.#last.tails[side].next(chunks, redactor.json) ?? storedBody(copy, encoding, redactor.body);
  }

  #learn(credentials: string[]): void {
    const fresh = credentials.filter((value) =>
      value.length >= MIN_SECRET_LENGTH && !this.#learned.has(value)
    );
    if (fresh.length === 0) return;
    this.#learned = new Set([...this.#learned, ...fresh].slice(-MAX_LEARNED_SECRETS));
    this.#renew();
  }

  #renew(): void {
    this.#redactor = redactorOf(this.#known, this.#learned);
  }

  /** The call's own key must be looked for even if many other keys have been seen before its reply ends. */
  #redactorForReply(): () => BodyRedactor {
    const [known, learned, redactor] = [this.#known, this.#learned, this.#redactor];
    return () => {
      const now = this.#secrets();
      return now === known ? redactor : redactorOf(now, learned);
    };
  }
}

function redactorOf({ secrets = [], patterns }: SecretOptions, learned: Set<string>): BodyRedactor {
  return new BodyRedactor({ secrets: [...secrets, ...learned], patterns });
}

function recordReply(writer: RunWriter, id: number, currentRedactor: () => BodyRedactor): OpenCall {
  let copy: BodyCopy | undefined = new BodyCopy();
  let head: { status: number; headers: Record<string, string> } | undefined;
  return {
    respond: (status, headers) => void (head = { status, headers }),
    add: (chunk) => copy?.add(chunk),
    close(error, end = Date.now()) {
      if (!copy) return undefined;
      const redactor = currentRedactor();
      const redact = redactor.text;
      const { text, binary, problem } = storedBody(copy, head?.headers["content-encoding"], redactor.body);
      copy = undefined;
      const reply = {
        end,
        status: head?.status,
        headers: head && storedHeaders(head.headers, redact),
        body: text,
        binary,
        error: error ? redact(error) : problem && `The reply ${problem}.`,
      };
      writer.closeCall(id, reply);
      return reply;
    },
  };
}

function storedHeaders(headers: Record<string, string>, redact: Redactor): Record<string, string> {
  const kept = Object.entries(headers).filter(([name]) => !TRANSFER_HEADERS.includes(name));
  return redactHeaders(Object.fromEntries(kept), redact);
}

/** What cannot be decoded cannot be searched for secrets, and so is not stored. */
function storedBody(copy: BodyCopy, encoding: string | undefined, redact: Redactor): StoredBody {
  try {
    const bytes = copy.decoded(encoding);
    if (isEventFrames(bytes)) {
      return { text: redactEventFrames(bytes, redact).toString("latin1"), binary: true };
    }
    if (isUtf8(bytes)) return { text: redact(bytes.toString()) };
    return { text: redact(bytes.toString("latin1")), binary: true };
  } catch (error) {
    return { text: "", problem: `was relayed but not stored: ${messageOf(error)}` };
  }
}
