// The lines of a run file. Times are milliseconds since the Unix epoch.

import type { Decision, Metadata, Outcome, Trajectory } from "../../model/trajectory.ts";

export const RUN_FORMAT = "hindcast";
export const RUN_VERSION = 1;
/** The longest body that is stored. Escaped as JSON, it still fits in one string. */
export const MAX_BODY_LENGTH = 80 * 1024 * 1024;
export const INTERCEPTED = "intercept";

/** What is known of a run when it starts. */
export interface RunDetails {
  taskId?: string;
  /** The name that split it from other runs: `X-Hindcast-Run`, or a trace id. */
  name?: string;
  metadata?: Metadata;
  command?: string[];
  forkedFrom?: Trajectory["forkedFrom"];
}

export interface RunHeader extends RunDetails {
  format: typeof RUN_FORMAT;
  version: number;
  id: string;
  start: number;
  /** The recorder's process, by which a run that is still open is told from one that was killed. */
  pid?: number;
}

/** A text as literals and as ranges, in UTF-16 units, of the request of the earlier call `base`. */
export interface Patch {
  base?: number;
  parts: (string | [start: number, length: number])[];
}

/** Where in the agent something happened. */
export interface Place {
  /** The id of the enclosing span. */
  parent?: number;
  /** The agent's exact label, from a header or `branch`. */
  agent?: string;
}

/** A call as it was sent. A WebSocket turn is a call with the method `WS`. */
export interface CallStart extends Place {
  start: number;
  method: string;
  url: string;
  headers: Record<string, string>;
  /** Set when the request is not UTF-8: each character of its text is then one byte. */
  binary?: boolean;
  connection?: number;
  /** From its `X-Hindcast-Meta` header. It adds to the metadata of the run, and the latest value counts. */
  metadata?: Metadata;
  /** What led the call to the proxy: a variable's name, or `INTERCEPTED`. */
  via?: string;
  /** The hints and fixes that changed the request. */
  fixes?: string[];
  /** The agent's own URL, where a fix changed the model in it. */
  originalUrl?: string;
  /** The text of each hint that was new in the request, by the hint's name. */
  hints?: Record<string, string>;
  /** Set when the reply came from an earlier recording, and so cost nothing. */
  played?: boolean;
}

/** What came back, decompressed. A WebSocket turn's body is its events, one on each line. */
export interface CallEnd {
  end: number;
  status?: number;
  headers?: Record<string, string>;
  body?: string;
  /** Set when the body is not UTF-8: each character is then one byte. */
  binary?: boolean;
  /** Why the reply is missing or cut short. */
  error?: string;
}

/** Events that are each `before`, the next `lengths[i]` characters of `text`, and `after`. */
export interface Series {
  before: string;
  after: string;
  lengths: number[];
  text: string;
}

/** A reply's body on the disk: the text itself, or its parts in order. */
export type PackedBody = string | (string | Series)[];

export interface SpanStart extends Place {
  start: number;
  name: string;
}

export interface SpanEnd {
  end: number;
  error?: string;
}

export interface DecisionMade extends Place, Decision {
  time: number;
}

export type RunRecord =
  // Where a fix changed the request, `original` is the agent's own, as a patch against an earlier `original`.
  | ({ type: "open"; kind: "call"; id: number; request: Patch; original?: Patch } & CallStart)
  | ({ type: "open"; kind: "span"; id: number } & SpanStart)
  | ({ type: "close"; id: number; body?: PackedBody } & Omit<CallEnd, "body">)
  | ({ type: "decision" } & DecisionMade)
  | ({ type: "outcome" } & Outcome)
  // What one request to `watch` held of the trace, as an OTLP request in JSON.
  | { type: "otlp"; resourceSpans?: unknown[]; resourceLogs?: unknown[] }
  | { type: "task"; taskId: string }
  | { type: "warning"; message: string };
