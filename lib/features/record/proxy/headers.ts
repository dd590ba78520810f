// Headers are relayed as Node's raw list of alternating names and values, which keeps case, order and repeats.

import { LABEL_HEADERS } from "../labels.ts";
import type { Answer } from "./proxied_request.ts";

const NOT_RELAYED: ReadonlySet<string> = new Set([
  "connection",
  "keep-alive",
  "proxy-connection",
  "proxy-authorization",
  "transfer-encoding",
  "upgrade",
  "expect",
  "host",
  ...LABEL_HEADERS,
]);

/** Without the headers that belong to one connection or to Hindcast, and without those named in `also`. */
export function relayedHeaders(raw: string[], also?: string): string[] {
  const kept: string[] = [];
  for (let index = 0; index < raw.length; index += 2) {
    const name = raw[index].toLowerCase();
    if (!NOT_RELAYED.has(name) && name !== also) kept.push(raw[index], raw[index + 1]);
  }
  return kept;
}

export function headerRecord(raw: string[]): Record<string, string> {
  const headers = new Map<string, string>();
  for (let index = 0; index < raw.length; index += 2) {
    const name = raw[index].toLowerCase();
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${raw[index + 1]}` : raw[index + 1]);
  }
  return Object.fromEntries(headers);
}

/** The head of a response, for a socket that has left the HTTP server's hands. */
export function responseHead(status: number, message: string, raw: string[] = []): string {
  const lines = raw.map((text, index) => index % 2 ? `${text}\r\n` : `${text}: `);
  return `HTTP/1.1 ${status} ${message}\r\n${lines.join("")}\r\n`;
}

/** A body that every provider's client shows as its error message. */
export function errorBody(message: string): string {
  return JSON.stringify({ error: { type: "hindcast_proxy_error", message: `Hindcast: ${message}` } });
}

/** By default an error that no client retries. */
export function errorAnswer(message: string, status = 400): Answer {
  return { status, headers: { "content-type": "application/json" }, body: errorBody(message) };
}
