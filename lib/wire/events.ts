import type { Buffer } from "node:buffer";
import { createParser } from "eventsource-parser";
import { readAwsFrames } from "../model/aws_frames.ts";
import { asObject, asObjects, isObject, type JsonObject, parseIfJson } from "../model/json.ts";
import { valueEnd } from "./json_text.ts";

/** A reply's body: one document, or the events of a stream. */
export type Decoded = { document: JsonObject } | { events: JsonObject[]; saidDone?: boolean };

function serverSentEvents(text: string): Decoded {
  const events: JsonObject[] = [];
  let saidDone = false;
  createParser({
    onEvent({ event, data }) {
      const value = parseIfJson(data);
      if (data === "[DONE]") saidDone = true;
      else if (event === "error" && !asObject(value).error) events.push({ error: value });
      else if (isObject(value)) events.push(value);
    },
  }).feed(`${text}\n\n`);
  return { events, saidDone };
}

function frameHeaders(bytes: Buffer): Record<string, string> {
  const headers: Record<string, string> = {};
  // A name's length, the name, a type, the value's length and the value. Bedrock sends only type 7, a string.
  for (let at = 0; bytes[at + 1 + bytes[at]] === 7;) {
    const nameEnd = at + 1 + bytes[at];
    const end = nameEnd + 3 + bytes[nameEnd + 1] * 256 + bytes[nameEnd + 2];
    headers[bytes.toString("utf8", at + 1, nameEnd)] = bytes.toString("utf8", nameEnd + 3, end);
    at = end;
  }
  return headers;
}

function awsEvents(bytes: Uint8Array): JsonObject[] {
  return readAwsFrames(bytes).frames.map((frame) => {
    const headers = frameHeaders(frame.headers);
    const payload = asObject(parseIfJson(frame.event));
    const type = headers[":event-type"];
    if (!type) return { error: payload.message ?? headers[":error-message"] ?? headers[":exception-type"] };
    return type === "chunk" ? payload : { [type]: payload };
  });
}

/** A stream of JSON lines that was cut after its first line looks like a document. */
function isEvent({ type, done }: JsonObject): boolean {
  return done === false || String(type).startsWith("response.");
}

/** The whole items of a streamed JSON array that was cut short. */
function itemsBeforeCut(text: string): unknown[] {
  const items: unknown[] = [];
  for (let start, end = 0; (start = text.indexOf("{", end)) >= 0 && (end = valueEnd(text, start)) >= 0;) {
    items.push(parseIfJson(text.slice(start, end)));
  }
  return items;
}

/** Tells the framings apart by content: gateways often get the content type wrong. A torn event is left out. */
export function decodeBody(body: string | Uint8Array): Decoded {
  // A frame starts with its length in four bytes, and no text starts with a zero.
  if (typeof body === "string" ? body[0] === "\0" : body[0] === 0) {
    return { events: awsEvents(typeof body === "string" ? new TextEncoder().encode(body) : body) };
  }
  const text = (typeof body === "string" ? body : new TextDecoder().decode(body)).trimStart();
  if (text[0] !== "{" && text[0] !== "[") return serverSentEvents(text);
  const whole = parseIfJson(text);
  if (isObject(whole)) return isEvent(whole) ? { events: [whole] } : { document: whole };
  if (text[0] === "{") return { events: asObjects(text.split("\n").map(parseIfJson)) };
  return { events: asObjects(Array.isArray(whole) ? whole : itemsBeforeCut(text)) };
}
