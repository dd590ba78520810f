// Readers for the ids, times and exit codes that logs write in many ways.

import { asNumber, asString } from "../model/json.ts";

/** An id that may be written as a number. */
export function asId(value: unknown): string | undefined {
  return typeof value === "number" ? String(value) : asString(value) || undefined;
}

/** A number that may be written as a string, as protobuf's JSON does. */
export function asNumeric(value: unknown): number | undefined {
  return asNumber(typeof value === "string" && value.trim() !== "" ? Number(value) : value);
}

/** A time that a `Date` can hold. Exporters write zero for one that they do not have. */
export function asMilliseconds(time: number): number | undefined {
  return time > 0 && time < 8.64e15 ? time : undefined;
}

/** As JavaScript writes it, which `Date` reads with no loss. */
const USUAL_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

/** Milliseconds from an ISO time, which is UTC if it names no zone, or from Unix time in any unit. */
export function asTime(value: unknown): number | undefined {
  if (typeof value === "number") {
    return asMilliseconds(
      value < 1e11 ? value * 1000 : value < 1e14 ? value : value / (value < 1e17 ? 1e3 : 1e6),
    );
  }
  if (typeof value === "string" && USUAL_TIME.test(value)) return asNumber(Date.parse(value));
  const parts = asString(value)?.match(/^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)? ?(Z|[+-][\d:]{4,5})?/);
  if (!parts) return;
  // `Date` drops microseconds, which tell the order of quick spans.
  const [, day, time, fraction = "0", zone = "Z"] = parts;
  return asNumber(Date.parse(`${day}T${time}${zone}`) + Number(fraction) * 1000);
}

/** A string as it is, nothing as "", and anything else as JSON. */
export function asText(value: unknown): string {
  if (typeof value === "string") return value;
  return value === undefined || value === null ? "" : JSON.stringify(value);
}

/** `Step.error` for a command. A code of -1 means that it is still running, or was never started. */
export function exitError(code: unknown): string | undefined {
  const status = asNumeric(code);
  return status && status !== -1 ? `exit code ${status}` : undefined;
}

/** The text between two marks, such as the issue inside a prompt's template. */
export function between(text: string, opening: string, closing: string): string | undefined {
  const start = text.indexOf(opening);
  const end = start < 0 ? -1 : text.indexOf(closing, start + opening.length);
  return end < 0 ? undefined : text.slice(start + opening.length, end).trim();
}

/** Logs write a cost of 0 for a model whose price they do not know. */
export function knownCost(cost: unknown): number | undefined {
  return asNumber(cost) || undefined;
}
