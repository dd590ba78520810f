import type { IncomingMessage } from "node:http";
import type { OpenCall, SentRequest } from "../exchange.ts";
import type { Labels } from "../labels.ts";
import type { Target } from "../routes.ts";
import type { Network } from "./network.ts";

/** A whole request, before it goes upstream. Header names are in lower case. */
export interface HeldRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  /** Without its content encoding. It throws if that is unknown, or if the body is too large to hold. */
  body(): Uint8Array;
  labels: Labels;
}

/** A request to send in the agent's place, and to record, with the names of what changed it. */
export interface Edit {
  body: string;
  url: string;
  /** Headers that take the place of the agent's, such as a new signature. */
  headers?: Record<string, string>;
  fixes: string[];
  /** The text of each hint that is new in it, by its name. */
  hints?: Record<string, string>;
}

/** A reply to give and record with no call upstream. */
export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: string | Uint8Array;
  /** Set to drop the connection after the body, in place of ending the reply. */
  isCut?: boolean;
  /** Whether it comes from a recording. */
  played?: boolean;
}

/** What to do with a request. With neither `edit` nor `answer`, it passes as it is. */
export interface Steering {
  edit?: Edit;
  answer?: Answer;
  /** Is given the reply as it passes. */
  listener?: OpenCall;
}

/**
 * Sees each request whole, and passes it, edits it or answers it. If it throws, the agent gets an
 * error and nothing goes upstream. While one is set, a WebSocket upgrade gets 426, which sends clients to HTTP,
 * unless it is to be played back.
 */
export type Steer = (request: HeldRequest) => Promise<Steering>;

/** What a relay knows of a call. The rest comes from its request. */
export type Sent = Pick<SentRequest, "start" | "body"> & Partial<SentRequest>;

/** One request on its way through the proxy, with what is needed to send and record it. */
export interface ProxiedRequest {
  request: IncomingMessage;
  target: Target;
  /** The `Host` header to send. */
  host: string;
  network: Network;
  steer?: Steer;
  /** Whether the reply is to carry the id of its run. */
  namesRuns: boolean;
  /** Starts the record of a call. Never throws. */
  record(sent: Sent): OpenCall;
}
