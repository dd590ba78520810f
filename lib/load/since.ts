import { millisecondsOf } from "../model/duration.ts";
import { HindcastError } from "../model/error.ts";
import { statOf } from "./folder.ts";
import type { Bundle } from "./format.ts";

/** The milliseconds of a length of time such as `30s` or `7d`. A number is milliseconds already. */
export function parseDuration(given: string | number): number {
  const length = typeof given === "number" ? given : millisecondsOf(given);
  if (length !== undefined && length > 0) return length;
  throw new HindcastError(`"${given}" is not a length of time. Give one such as 30s, 5m, 12h or 7d.`);
}

/** `30m`, `7d`, or an ISO date or time, which is local unless it names a zone. */
export function parseSince(since: string | Date): Date {
  const text = since instanceof Date ? "" : String(since).trim();
  const ago = millisecondsOf(text);
  if (ago !== undefined) return new Date(Date.now() - ago);
  // `Date` would guess at 01/02/2025, and take a bare date as UTC.
  const isIso = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d|$)/.test(text);
  const date = since instanceof Date
    ? since
    : new Date(isIso ? text.length === 10 ? `${text}T00:00` : text : NaN);
  if (!Number.isNaN(date.getTime())) return date;
  throw new HindcastError(`"${since}" is not a time. Give a date such as 2025-03-09, or 30m, 12h or 7d.`);
}

/** When a log was last written. A database's latest changes are in the file beside it. */
export function lastWritten({ main, parts, objects }: Bundle): number | undefined {
  const [own, changes = own] = [main, ...parts[0] === `${main}-wal` ? parts : []].map((path, place) =>
    objects ? objects[place].modified : statOf(path)?.mtime?.getTime()
  );
  return own && Math.max(own, changes ?? 0);
}

/** No run in a file can have started after the file was last written. */
export function isWrittenSince(bundle: Bundle, since: Date | undefined): boolean {
  return !since || (lastWritten(bundle) ?? Infinity) >= since.getTime();
}
