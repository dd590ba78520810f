import { asString, type JsonObject, withoutUndefined } from "../model/json.ts";
import { excerpt } from "../model/text.ts";
import type { Dialect, Reply } from "./dialect.ts";
import { decodeBody } from "./events.ts";
import { errorText } from "./message.ts";

/** What came back for a request, with any content encoding undone. */
export interface WireResponse {
  /** Absent if no answer came. */
  status?: number;
  body: string | Uint8Array;
  /** How the connection failed, if it did. */
  error?: string;
}

/** The provider's own words in the body of an error response, or else the start of that body. */
export function errorMessageIn(body: string | Uint8Array): string {
  const decoded = decodeBody(body);
  const found: JsonObject = ("document" in decoded ? decoded.document : decoded.events[0]) ?? {};
  return errorText(found.error ?? found.message ?? found.Message ?? found.detail) ??
    excerpt(asString(body) ?? new TextDecoder().decode(body as Uint8Array), 300);
}

/** What a response with a status of 400 or more says went wrong. */
export function httpError({ status, body }: WireResponse): string {
  const said = errorMessageIn(body);
  return said ? `HTTP ${status}: ${said}` : `HTTP ${status}`;
}

/** Reads a reply, streamed or not. It never throws: a reply that failed has `error`, and keeps what did arrive. */
export function readReply(dialect: Dialect, response: WireResponse): Reply {
  if ((response.status ?? 0) >= 400) return { text: "", toolCalls: [], error: httpError(response) };
  const decoded = decodeBody(response.body);
  if ("document" in decoded) {
    const reply = dialect.readReply(decoded.document);
    return withoutUndefined({ ...reply, error: errorText(decoded.document.error) ?? reply.error });
  }
  const { events, saidDone } = decoded;
  const reply = dialect.readReply(dialect.assemble(events));
  // Clients often hang up as soon as they have the last event, which is no failure.
  const isWhole = saidDone || events.findLast(dialect.finishes);
  const cut = events.length ? "The stream ended before the reply did." : "The reply could not be read.";
  const error = errorText(events.find((event) => event.error)?.error) ?? reply.error ??
    (isWhole ? undefined : response.error ?? cut);
  return withoutUndefined({ ...reply, error });
}
