// OpenTelemetry spans and log events, from each envelope that exporters put them in.

import { asArray, asObject, asObjects, asString, isObject, type JsonObject } from "../../../model/json.ts";
import type { SpanBase } from "../../spans/span.ts";
import { asId, asMilliseconds, asNumeric, asTime } from "../../values.ts";

export interface RawSpan extends SpanBase {
  traceId: string;
  attributes: JsonObject;
  events: RawEvent[];
  /** The attributes of the program that wrote it. */
  resource: JsonObject;
}

/** A span's event, or a log record that names its span. */
export interface RawEvent {
  name: string;
  attributes: JsonObject;
  body?: unknown;
}

export interface RawLog extends RawEvent {
  traceId: string;
  spanId: string;
}

export function isTelemetry(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  const [batch] = asObjects(value.batches);
  return Array.isArray(value.resourceSpans ?? value.resource_spans ?? value.resourceLogs) ||
    Array.isArray(batch?.scopeSpans ?? batch?.instrumentationLibrarySpans) ||
    jaegerTraces(value).length > 0 ||
    isSdkSpan(value) || (isObject(value.trace ?? value.data) && isTelemetry(value.trace ?? value.data));
}

export function spansIn(document: JsonObject): RawSpan[] {
  if (isSdkSpan(document)) return [fromSdk(document)];
  const inner = document.trace ?? document.data;
  if (isObject(inner)) return spansIn(inner);
  const otlp = asObjects(document.resourceSpans ?? document.resource_spans ?? document.batches).flatMap(
    (batch) => {
      const resource = attributesOf(asObject(batch.resource).attributes);
      return asObjects(batch.scopeSpans ?? batch.scope_spans ?? batch.instrumentationLibrarySpans)
        .flatMap(({ spans }) => asObjects(spans).map((span) => fromOtlp(span, resource)));
    },
  );
  const jaeger = jaegerTraces(document).flatMap(({ spans, processes }) =>
    asObjects(spans).map((span) => fromJaeger(span, asObject(processes)))
  );
  return otlp.concat(jaeger);
}

export function logsIn({ resourceLogs }: JsonObject): RawLog[] {
  return asObjects(resourceLogs).flatMap(({ scopeLogs }) => asObjects(scopeLogs))
    .flatMap(({ logRecords }) => asObjects(logRecords))
    .filter(({ traceId, spanId }) => traceId && spanId)
    .map(({ traceId, spanId, eventName, body, attributes: listed }) => {
      const attributes = attributesOf(listed);
      const name = String(eventName || attributes["event.name"]);
      return { traceId: String(traceId), spanId: String(spanId), name, attributes, body: valueOf(body) };
    });
}

function fromOtlp(span: JsonObject, resource: JsonObject): RawSpan {
  const { code, message } = asObject(span.status);
  const events = asObjects(span.events).map(({ name, attributes }) => ({
    name: String(name),
    attributes: attributesOf(attributes),
  }));
  return {
    traceId: String(span.traceId ?? span.trace_id),
    id: asId(span.spanId ?? span.span_id) ?? crypto.randomUUID(),
    parentId: asId(span.parentSpanId ?? span.parent_span_id),
    name: asString(span.name) ?? "",
    start: scaled(span.startTimeUnixNano ?? span.start_time_unix_nano, 1e6),
    end: scaled(span.endTimeUnixNano ?? span.end_time_unix_nano, 1e6),
    error: code === 2 || code === "STATUS_CODE_ERROR" ? errorOf(message, events) : undefined,
    attributes: attributesOf(span.attributes),
    events,
    resource,
  };
}

function jaegerTraces(document: JsonObject): JsonObject[] {
  return asObjects(document.data ?? [document]).filter(({ traceID, spans }) =>
    traceID && Array.isArray(spans)
  );
}

function fromJaeger(span: JsonObject, processes: JsonObject): RawSpan {
  const { serviceName, tags } = asObject(span.process ?? processes[String(span.processID)]);
  const attributes = attributesOf(span.tags);
  const events = asObjects(span.logs).map(({ fields }) => attributesOf(fields))
    .map((fields) => ({ name: String(fields.event), attributes: fields }));
  const start = scaled(span.startTime, 1e3);
  const failed = attributes.error === true || attributes["otel.status_code"] === "ERROR";
  return {
    traceId: String(span.traceID),
    id: String(span.spanID),
    parentId: asId(asObjects(span.references)[0]?.spanID ?? span.parentSpanID),
    name: asString(span.operationName) ?? "",
    start,
    end: start && start + (scaled(span.duration, 1e3) ?? 0),
    error: failed ? errorOf(attributes["otel.status_description"], events) : undefined,
    attributes,
    events,
    resource: { "service.name": serviceName, ...attributesOf(tags) },
  };
}

/** A span on its own, as Python's console exporter, Phoenix's client and Strands' evaluations write it. */
function isSdkSpan(span: JsonObject): boolean {
  const ids = asObject(span.context ?? (isObject(span.status) && span));
  return typeof span.name === "string" && "span_id" in ids && "trace_id" in ids;
}

function fromSdk(span: JsonObject): RawSpan {
  const { trace_id, span_id } = asObject(span.context ?? span);
  const { code, status_code = code ?? span.status_code, description = span.status_message } = asObject(
    span.status,
  );
  const events = asObjects(span.events ?? span.span_events).map(({ name, event_name, attributes }) => ({
    name: String(name ?? event_name),
    attributes: asObject(attributes),
  }));
  const kind = span.span_kind ? { "openinference.span.kind": span.span_kind } : {};
  return {
    traceId: String(trace_id),
    id: String(span_id),
    parentId: asId(span.parent_id ?? span.parent_span_id),
    name: String(span.name),
    start: asTime(span.start_time),
    end: asTime(span.end_time),
    error: status_code === "ERROR" ? errorOf(description, events) : undefined,
    attributes: { ...kind, ...asObject(span.attributes) },
    events,
    resource: asObject(asObject(span.resource).attributes),
  };
}

function errorOf(message: unknown, events: RawEvent[]): string {
  const thrown = events.findLast(({ name }) => name === "exception")?.attributes ?? {};
  return asString(message) || asString(thrown["exception.message"]) || asString(thrown["exception.type"]) ||
    "failed";
}

/** A double holds nanoseconds since 1970 to a quarter of a microsecond, which is all that milliseconds keep. */
function scaled(time: unknown, perMillisecond: number): number | undefined {
  return asMilliseconds((asNumeric(time) ?? 0) / perMillisecond);
}

function attributesOf(list: unknown): JsonObject {
  if (isObject(list)) return list;
  return Object.fromEntries(asObjects(list).map(({ key, value }) => [asString(key), valueOf(value)]));
}

function valueOf(value: unknown): unknown {
  if (!isObject(value)) return value;
  const text = value.stringValue ?? value.string_value;
  if (text !== undefined) return text;
  const list = value.arrayValue ?? value.array_value;
  const map = value.kvlistValue ?? value.kvlist_value;
  if (list) return asArray(asObject(list).values).map(valueOf);
  if (map) return attributesOf(asObject(map).values);
  const [scalar] = Object.values(value);
  return "bytesValue" in value ? scalar : asNumeric(scalar) ?? scalar;
}
