// A model streams a key a few characters at a time, so no single event holds it. Each field's strings are joined
// across events, whatever the API, and what is found is mapped back to the pieces.

import { closingQuote } from "../model/json_string.ts";
import { mergeSecrets, type Secret, type SecretFinder } from "./find.ts";

/** The strings that continue each other: those of one field, in events of one type with the same indexes. */
interface JoinedField {
  text: string;
  pieces: [start: number, end: number][];
}

const FIELD =
  /"(?!(?:id|object|model|role|system_fingerprint|service_tier|obfuscation|item_id|created_at|p)")(?:(\w{1,40})": ?"|\w{0,32}[iI]ndex": ?(\d+))/;

const MAX_TAG = 128;

/** An event's type and indexes, and its other strings. */
interface StreamEvent {
  tag: string;
  strings: [name: string, start: number, end: number][];
}

/** An event is a line. A stream that is one JSON array has no such rule, so there each field stands alone. */
function* eventsOf(text: string): Generator<StreamEvent> {
  const field = new RegExp(FIELD, "g");
  const isArray = text.trimStart().startsWith("[");
  let event: StreamEvent = { tag: "", strings: [] };
  let eventEnd = -1;
  for (let match; (match = field.exec(text));) {
    if (match.index > eventEnd) {
      yield event;
      event = { tag: "", strings: [] };
      eventEnd = isArray ? match.index : text.indexOf("\n", match.index) >>> 0;
    }
    const [whole, name, index] = match;
    // Index 0 and a tool call's type are left out of some events.
    let tag = index && index !== "0" ? whole : "";
    if (name) {
      const [start, end] = [field.lastIndex, closingQuote(text, field.lastIndex)];
      field.lastIndex = end + 1;
      if (name === "type") tag = text.slice(start, end);
      else event.strings.push([name, start, end]);
    }
    if (tag !== "function" && event.tag.length + tag.length <= MAX_TAG) event.tag += tag;
  }
  yield event;
}

function joinedFields(text: string): Iterable<JoinedField> {
  const fields = new Map<string, JoinedField>();
  for (const { tag, strings } of eventsOf(text)) {
    const repeats = strings.length > 1 ? new Map<string, number>() : undefined;
    for (const [name, start, end] of strings) {
      const repeat = repeats?.get(name) ?? 0;
      repeats?.set(name, repeat + 1);
      const key = `${tag} ${name} ${repeat}`;
      const joined = fields.get(key) ?? fields.set(key, { text: "", pieces: [] }).get(key)!;
      joined.text += text.slice(start, end);
      joined.pieces.push([start, end]);
    }
  }
  return fields.values();
}

/** The first piece of a secret takes its placeholder, and the others lose their part of it. */
function* overPieces({ pieces }: JoinedField, secrets: Secret[]): Generator<Secret> {
  let next = 0;
  let offset = 0;
  for (const [start, end] of pieces) {
    const limit = offset + end - start;
    for (; next < secrets.length && secrets[next].start < limit; next++) {
      const secret = secrets[next];
      yield {
        kind: secret.start >= offset ? secret.kind : "",
        start: start + Math.max(secret.start - offset, 0),
        end: start + Math.min(secret.end, limit) - offset,
      };
      if (secret.end > limit) break;
    }
    offset = limit;
  }
}

/** The secrets that span several events of a stream. */
export function findAcrossEvents(text: string, findInString: SecretFinder): Secret[] {
  const fields = [...joinedFields(text)].filter(({ pieces }) => pieces.length > 1);
  return mergeSecrets(fields.flatMap((joined) => [...overPieces(joined, findInString(joined.text))]));
}
