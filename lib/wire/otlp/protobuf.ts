// Between OTLP's protobuf and its JSON, which differs from protobuf's usual JSON in writing ids in hex.

import { Buffer } from "node:buffer";
import protobuf from "protobufjs/light.js";
import { asObjects, type JsonObject } from "../../model/json.ts";
import { OTLP_MESSAGES } from "./messages.ts";

type MessageName = "Traces" | "Logs" | "Answer" | "Status";

const IDS = ["traceId", "spanId", "parentSpanId"];
/** The lists below which there are ids. */
const NESTING = ["resourceSpans", "scopeSpans", "spans", "links", "resourceLogs", "scopeLogs", "logRecords"];

function describe(name: string, declared: typeof OTLP_MESSAGES[string]): protobuf.IType {
  const fields = Object.entries(declared).map(([field, [id, type]]) => [
    field,
    type.endsWith("[]") ? { id, type: type.slice(0, -2), rule: "repeated" } : { id, type },
  ]);
  // Only in a oneof do false, 0 and an empty string differ from no value.
  const oneofs = name === "AnyValue" ? { value: { oneof: Object.keys(declared) } } : undefined;
  return { fields: Object.fromEntries(fields), oneofs };
}

const root = protobuf.Root.fromJSON({
  nested: Object.fromEntries(
    Object.entries(OTLP_MESSAGES).map(([name, fields]) => [name, describe(name, fields)]),
  ),
});

function recodeIds(message: JsonObject, from: "hex" | "base64", to: "hex" | "base64"): JsonObject {
  for (const id of IDS) if (message[id]) message[id] = Buffer.from(String(message[id]), from).toString(to);
  for (const list of NESTING) {
    if (message[list]) asObjects(message[list]).forEach((inner) => recodeIds(inner, from, to));
  }
  return message;
}

/** Throws if the bytes are no such message. */
export function decodeOtlp(name: MessageName, bytes: Uint8Array): JsonObject {
  const type = root.lookupType(name);
  const json = type.toObject(type.decode(bytes), { longs: String, bytes: String, json: true });
  return recodeIds(json, "base64", "hex");
}

export function encodeOtlp(name: MessageName, json: JsonObject): Uint8Array {
  const type = root.lookupType(name);
  return type.encode(type.fromObject(recodeIds(structuredClone(json), "hex", "base64"))).finish();
}

/** The first field of a message of traces, each as a message of its own, so that a large file is decoded in parts. */
export function* resourcesIn(bytes: Uint8Array): Generator<Uint8Array> {
  const reader = protobuf.Reader.create(bytes);
  while (reader.pos < reader.len) {
    const start = reader.pos;
    reader.skipType(reader.uint32() & 7);
    yield bytes.subarray(start, reader.pos);
  }
}
