// Checked by hand and not with zod, which would cost a small command more than reading its file.

import { isObject } from "../../model/json.ts";
import { unpackedLength } from "./packing.ts";
import { MAX_BODY_LENGTH, type RunHeader, type RunRecord, type Series } from "./records.ts";

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === "string";
const flag: Check = (value) => typeof value === "boolean";
const number: Check = Number.isFinite;
const whole: Check = (value) => Number.isSafeInteger(value) && Number(value) >= 0;
const optional = (check: Check): Check => (value) => value === undefined || check(value);
const listOf = (check: Check): Check => (value) => Array.isArray(value) && value.every(check);
const recordOf = (check: Check): Check => (value) => isObject(value) && Object.values(value).every(check);
const headers = recordOf(text);
const metadata = optional(recordOf((value) => text(value) || number(value) || flag(value)));

function shape(fields: Record<string, Check>): Check {
  const checks = Object.entries(fields);
  return (value) => isObject(value) && checks.every(([name, check]) => check(value[name]));
}

const part: Check = (value) => text(value) || (Array.isArray(value) && whole(value[0]) && whole(value[1]));
const series = shape({ before: text, after: text, lengths: listOf(whole), text });
const packed = listOf((value) => text(value) || series(value));
const body: Check = (value) =>
  text(value) || (packed(value) && unpackedLength(value as Series[]) <= MAX_BODY_LENGTH);
const patch = shape({ base: optional(whole), parts: listOf(part) });
const place = { parent: optional(whole), agent: optional(text) };

const header = shape({
  id: text,
  start: number,
  taskId: optional(text),
  name: optional(text),
  metadata,
  command: optional(listOf(text)),
  forkedFrom: optional(shape({ trajectory: text, key: optional(text), step: whole })),
});

const recordShapes: ReadonlyMap<unknown, Check> = new Map(Object.entries({
  call: shape({
    ...place,
    id: whole,
    start: number,
    method: text,
    url: text,
    headers,
    request: patch,
    original: optional(patch),
    connection: optional(whole),
    metadata,
    via: optional(text),
    fixes: optional(listOf(text)),
    originalUrl: optional(text),
    hints: optional(headers),
    played: optional(flag),
  }),
  span: shape({ ...place, id: whole, start: number, name: text }),
  close: shape({
    id: whole,
    end: number,
    status: optional(whole),
    headers: optional(headers),
    body: optional(body),
    error: optional(text),
  }),
  decision: shape({
    ...place,
    time: number,
    name: text,
    options: listOf(text),
    chosen: text,
    confidence: optional(number),
  }),
  outcome: shape({
    success: flag,
    reward: optional(number),
    reason: optional(text),
    scores: optional(recordOf(number)),
  }),
  otlp: shape({ resourceSpans: optional(Array.isArray), resourceLogs: optional(Array.isArray) }),
  task: shape({ taskId: text }),
  warning: shape({ message: text }),
}));

export function isHeader(value: unknown): value is RunHeader {
  return header(value);
}

export function hasRecordShape(value: unknown): value is RunRecord {
  if (!isObject(value)) return false;
  const opens = value.kind === "call" || value.kind === "span";
  if (opens !== (value.type === "open") || value.type === "call" || value.type === "span") return false;
  return recordShapes.get(opens ? value.kind : value.type)?.(value) ?? false;
}
