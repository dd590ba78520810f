import type { ApprovalOptions } from "../store/approvals.ts";

/** Options of every function that can make paid calls. */
export interface SendingOptions extends ApprovalOptions {
  /** The model, as `provider:model`. */
  model?: string;
  /** Where to send in place of the provider, with its `/v1`. */
  baseUrl?: string;
  /** The key, in place of the provider's variable. It goes only to the provider's own host or to `baseUrl`. */
  apiKey?: string;
  /** Sends the requests, in place of the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Response | Promise<Response>;
  /** Sends nothing, and reports the calls, tokens and cost that it would take. */
  dryRun?: boolean;
  /** The most requests to send, retries included. */
  maxCalls?: number;
  /** The most US dollars to spend, at list prices. It takes the place of the default cap on calls. */
  maxCost?: number;
  /** The seconds for which a model may send nothing, before its reply or within it. Defaults to 180. */
  callTimeout?: number;
  /** The most requests under way at once. Defaults to 4. */
  concurrency?: number;
  /** Stops the work, which then returns what it has learned. */
  signal?: AbortSignal;
}
