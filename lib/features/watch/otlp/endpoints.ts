// OTLP over HTTP, as its specification has a server answer.

import { messageOf } from "../../../model/error.ts";
import { isObject, type JsonObject, parseIfJson } from "../../../model/json.ts";
import { decodeOtlp, encodeOtlp } from "../../../wire/otlp/protobuf.ts";
import { type Endpoint, Refused } from "../../record/proxy/endpoint.ts";
import type { Answer } from "../../record/proxy/proxied_request.ts";
import { EVENTS, type Signal, SPANS } from "./by_trace.ts";

const MAX_BYTES = 32 * 2 ** 20;
const [PROTOBUF, JSON_TYPE] = ["application/x-protobuf", "application/json"];
/** Of `google.rpc.Code`, by HTTP status. Any other is an invalid argument. */
const RPC_CODES: Record<number, number> = { 401: 16, 403: 7, 413: 8, 503: 14 };

function answerOf(status: number, name: "Answer" | "Status", message: JsonObject, type: string): Answer {
  return type === PROTOBUF
    ? { status, headers: { "content-type": type }, body: encodeOtlp(name, message) }
    : { status, headers: { "content-type": JSON_TYPE }, body: JSON.stringify(message) };
}

function parseRequest(body: Uint8Array, type: string, { message, resources }: Signal): JsonObject {
  if (type === PROTOBUF) {
    try {
      return decodeOtlp(message, body);
    } catch (error) {
      throw new Refused(400, `The body is not OTLP in protobuf: ${messageOf(error)}.`);
    }
  }
  if (type !== JSON_TYPE) throw new Refused(415, `The Content-Type must be ${PROTOBUF} or ${JSON_TYPE}.`);
  const json = parseIfJson(new TextDecoder().decode(body));
  if (isObject(json) && (Array.isArray(json[resources]) || Object.keys(json).length === 0)) return json;
  throw new Refused(400, `The body must be one JSON object with a list named ${resources}.`);
}

/** `store` gives the number of items that it rejected. `onRefusal` hears why a request was turned down. */
export function otlpEndpoints(
  store: (request: JsonObject, signal: Signal) => number,
  onRefusal: (message: string) => void,
): Record<string, Endpoint> {
  const endpointOf = (take: (body: Uint8Array, type: string) => JsonObject): Endpoint => ({
    maxBytes: MAX_BYTES,
    answer: (body, type) => answerOf(200, "Answer", take(body, type), type),
    refusal(status, message, type) {
      onRefusal(`An OTLP request got ${status}: ${message}`);
      return answerOf(status, "Status", { code: RPC_CODES[status] ?? 3, message }, type);
    },
  });
  const storing = (signal: Signal) =>
    endpointOf((body, type) => {
      const rejected = String(store(parseRequest(body, type, signal), signal));
      const counted = signal === SPANS || type === PROTOBUF ? "rejectedSpans" : "rejectedLogRecords";
      const errorMessage = "Each needs a trace id of 16 bytes and a span id of 8, not all zeros.";
      return rejected === "0" ? {} : { partialSuccess: { [counted]: rejected, errorMessage } };
    });
  // One variable points all three signals here, and metrics must not be relayed to a model's provider.
  return { "/v1/traces": storing(SPANS), "/v1/logs": storing(EVENTS), "/v1/metrics": endpointOf(() => ({})) };
}
