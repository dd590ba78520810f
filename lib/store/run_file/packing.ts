// The events of a stream differ only in a few characters of text. Storing that text in one piece also lets gzip
// find it again in the next request, which quotes it.

import type { PackedBody, Series } from "./records.ts";

const MIN_SERIES = 4;
const MIN_FRAME = 24;

/** What two events share up to the quotes around the string that differs. */
function frameOf(a: string, b: string): Pick<Series, "before" | "after"> {
  let start = 0;
  while (start < a.length && a[start] === b[start]) start++;
  const before = a.slice(0, a.lastIndexOf('"', start - 1) + 1);
  let end = 0;
  while (end < Math.min(a.length, b.length) - before.length && a.at(-1 - end) === b.at(-1 - end)) end++;
  const quote = a.indexOf('"', a.length - end);
  return { before, after: quote < 0 ? "" : a.slice(quote) };
}

function fits(event: string, { before, after }: Pick<Series, "before" | "after">): boolean {
  return event.length >= before.length + after.length && event.slice(0, before.length) === before &&
    event.slice(event.length - after.length) === after;
}

export function packBody(body: string): PackedBody {
  const separator = ["\n\n", "\r\n\r\n"].find((separator) => body.includes(separator)) ?? "\n";
  const events = body.split(separator);
  const parts: (string | Series)[] = [];
  let literal = "";
  for (let first = 0; first < events.length - 1;) {
    // The frame comes from further on, since the first event of a reply often has a field more.
    const frame = frameOf(events[first + 1], events[first + 2] ?? "");
    const isWorthIt = frame.before.length + frame.after.length >= MIN_FRAME;
    let end = first;
    while (isWorthIt && end < events.length - 1 && fits(events[end], frame)) end++;
    if (end - first < MIN_SERIES) {
      literal += events[first++] + separator;
      continue;
    }
    const { before, after } = frame;
    const texts = events.slice(first, end).map((event) =>
      event.slice(before.length, event.length - after.length)
    );
    const lengths = texts.map(({ length }) => length);
    parts.push(literal, { before, after: after + separator, lengths, text: texts.join("") });
    literal = "";
    first = end;
  }
  return parts.length > 0 ? [...parts, literal + events.at(-1)] : body;
}

export function unpackedLength(parts: (string | Series)[]): number {
  const lengthOf = ({ before, after, lengths, text }: Series) =>
    (before.length + after.length) * lengths.length + text.length;
  return parts.reduce((sum, part) => sum + (typeof part === "string" ? part.length : lengthOf(part)), 0);
}

export function unpackBody(body: PackedBody): string {
  if (typeof body === "string") return body;
  return body.map((part) => {
    if (typeof part === "string") return part;
    let offset = 0;
    return part.lengths.map((length) => part.before + part.text.slice(offset, offset += length) + part.after)
      .join("");
  }).join("");
}
