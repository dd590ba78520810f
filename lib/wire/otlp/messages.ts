// The messages of OTLP 1.x for traces and logs, by the field numbers of opentelemetry-proto.

type Field = [id: number, type: string];

/** A type that ends in `[]` is a repeated field. */
export const OTLP_MESSAGES: Record<string, Record<string, Field>> = {
  Traces: { resourceSpans: [1, "ResourceSpans[]"] },
  ResourceSpans: { resource: [1, "Resource"], scopeSpans: [2, "ScopeSpans[]"], schemaUrl: [3, "string"] },
  ScopeSpans: { scope: [1, "Scope"], spans: [2, "Span[]"], schemaUrl: [3, "string"] },
  Span: {
    traceId: [1, "bytes"],
    spanId: [2, "bytes"],
    traceState: [3, "string"],
    parentSpanId: [4, "bytes"],
    name: [5, "string"],
    kind: [6, "int32"],
    startTimeUnixNano: [7, "fixed64"],
    endTimeUnixNano: [8, "fixed64"],
    attributes: [9, "KeyValue[]"],
    droppedAttributesCount: [10, "uint32"],
    events: [11, "Event[]"],
    droppedEventsCount: [12, "uint32"],
    links: [13, "Link[]"],
    droppedLinksCount: [14, "uint32"],
    status: [15, "SpanStatus"],
    flags: [16, "fixed32"],
  },
  Event: { timeUnixNano: [1, "fixed64"], name: [2, "string"], attributes: [3, "KeyValue[]"] },
  Link: { traceId: [1, "bytes"], spanId: [2, "bytes"], attributes: [4, "KeyValue[]"] },
  SpanStatus: { message: [2, "string"], code: [3, "int32"] },

  Logs: { resourceLogs: [1, "ResourceLogs[]"] },
  ResourceLogs: { resource: [1, "Resource"], scopeLogs: [2, "ScopeLogs[]"] },
  ScopeLogs: { scope: [1, "Scope"], logRecords: [2, "LogRecord[]"] },
  LogRecord: {
    timeUnixNano: [1, "fixed64"],
    body: [5, "AnyValue"],
    attributes: [6, "KeyValue[]"],
    traceId: [9, "bytes"],
    spanId: [10, "bytes"],
    observedTimeUnixNano: [11, "fixed64"],
    eventName: [12, "string"],
  },

  Resource: { attributes: [1, "KeyValue[]"] },
  Scope: { name: [1, "string"], version: [2, "string"], attributes: [3, "KeyValue[]"] },
  KeyValue: { key: [1, "string"], value: [2, "AnyValue"] },
  AnyValue: {
    stringValue: [1, "string"],
    boolValue: [2, "bool"],
    intValue: [3, "int64"],
    doubleValue: [4, "double"],
    arrayValue: [5, "ArrayValue"],
    kvlistValue: [6, "KeyValueList"],
    bytesValue: [7, "bytes"],
  },
  ArrayValue: { values: [1, "AnyValue[]"] },
  KeyValueList: { values: [1, "KeyValue[]"] },

  // The answers. Those for logs and metrics have the same numbers as that for traces.
  Answer: { partialSuccess: [1, "PartialSuccess"] },
  PartialSuccess: { rejectedSpans: [1, "int64"], errorMessage: [2, "string"] },
  Status: { code: [1, "int32"], message: [2, "string"] },
};
