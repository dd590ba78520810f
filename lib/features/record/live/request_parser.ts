// Agents resend their history and their tools, so only what differs from a recent request is parsed. The rest
// shares its parsed values, which also keeps a long run's memory in step with its new text.

import { bodyOf, type ParsedBody, parsePatch } from "../../../load/formats/hindcast/parsed_body.ts";
import type { Patch } from "../../../store/run_file/records.ts";
import { recognise } from "../../../wire/dialects.ts";
import type { EditableRequest } from "../../../wire/request.ts";
import { agreement } from "../request_tails.ts";

/** Enough for a few agents that take turns. */
const REMEMBERED = 8;

interface Recent {
  text: string;
  parsed?: ParsedBody;
}

function sharedStart(a: string, b: string): number {
  return agreement(Math.min(a.length, b.length), (from, to) => a.slice(from, to) === b.slice(from, to));
}

function patchOf(text: string, base: string, start: number): Patch {
  const ending = (of: string, from: number, to: number) => of.slice(of.length - to, of.length - from);
  const most = Math.min(text.length, base.length) - start;
  const end = agreement(most, (from, to) => ending(text, from, to) === ending(base, from, to));
  // A slice would keep its whole request in memory; slicing a joined string copies it first.
  const middle = ` ${text.slice(start, text.length - end)}`.slice(1);
  const parts: Patch["parts"] = [[0, start], middle, [base.length - end, end]];
  return { parts: parts.filter((part) => typeof part === "string" ? part : part[1] > 0) };
}

export class RequestParser {
  #recent: Recent[] = [{ text: "" }];

  /** Nothing for a request of an unknown API. */
  parse(url: string, text: string): EditableRequest | undefined {
    const starts = this.#recent.map((earlier) => sharedStart(text, earlier.text));
    const start = Math.max(...starts);
    const base = this.#recent[starts.lastIndexOf(start)];
    const parsed = parsePatch(patchOf(text, base.text, start), base.parsed);
    // A request that carries on from its base takes that one's place.
    const others = this.#recent.filter((earlier) => earlier !== base || start < base.text.length / 2);
    this.#recent = [...others, { text, parsed }].slice(-REMEMBERED);
    const body = bodyOf(parsed);
    const dialect = recognise(url, body);
    return dialect && { dialect, url, body, text };
  }
}
