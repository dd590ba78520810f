import { Buffer } from "node:buffer";
import { append } from "../../../model/append.ts";
import { asString, type JsonObject } from "../../../model/json.ts";
import { count } from "../../../model/text.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { firstItems, unpackItems } from "../../each_run.ts";
import type { Format, Input, ReadOptions } from "../../format.ts";
import { givenOutcome, type Score } from "../../outcome.ts";
import { runOfSpans, unlessAllEmpty } from "../../spans/trace.ts";
import { tracesOf } from "../../spans/traces.ts";
import { fromRandomId } from "../../unique_id.ts";
import { traceMetadata, withPrefix } from "./metadata.ts";
import { isTelemetry, logsIn, type RawLog, type RawSpan, spansIn } from "./raw_spans.ts";
import { spanOf } from "./span.ts";

export const otelGenAi: Format = {
  detect: (input) => firstItems(input).some(isTelemetry),
  read: (input, options) => unlessAllEmpty(read(input, options)),
};

/** OpenTelemetry spans with OpenInference's attributes. */
export const openInference: Format = {
  detect: (input) =>
    firstItems(input).filter(isTelemetry).some((document) => spansIn(document).some(isOpenInference)),
  read: otelGenAi.read,
};

function isOpenInference({ attributes }: RawSpan): boolean {
  return "openinference.span.kind" in attributes;
}

function* read(input: Input, options: ReadOptions): Generator<Trajectory> {
  const logsByTrace = new Map<string, RawLog[]>();
  let format = "otel-genai";
  const readSpans = (warn: (message: string) => void) => {
    const spans = Array.from(unpackItems(input, warn, "no spans or logs", (value) => {
      if (!isTelemetry(value)) return false;
      for (const log of logsIn(value)) append(logsByTrace, log.traceId, log);
      return spansIn(value);
    }));
    if (spans.some(isOpenInference)) format = "openinference";
    const traced = new Set(spans.map(({ traceId }) => traceId));
    for (const [id, { length }] of logsByTrace) {
      if (!traced.has(id)) warn(`trace ${id} has ${count(length, "log record")} but no span; skipped`);
    }
    return spans;
  };
  const traces = tracesOf(readSpans, ({ traceId }) => traceId, options);
  for (const { id, parts: raw, warnings, outcomeOf } of traces) {
    const logs = logsByTrace.get(id) ?? [];
    const logsBySpan = Map.groupBy(logs, ({ spanId }) => spanId);
    const scores = [...raw.flatMap(({ events }) => events), ...logs].flatMap(({ attributes }) =>
      scoreIn(attributes)
    );
    const scored = outcomeOf(scores);
    const stated = (key: string) =>
      asString(raw.find(({ attributes }) => key in attributes)?.attributes[key]);
    yield runOfSpans(raw.map((span) => spanOf(span, logsBySpan.get(span.id) ?? [])), {
      id: stated("hindcast.run.id") ?? id,
      // A program that seeds Python's `random` draws the same ids each time, and a trace can be split over files.
      uniqueId: fromRandomId("otel", inHex(id), inHex(raw[0].id), raw[0].start),
      format,
      statesCalls: stated("hindcast.run.id") !== undefined,
      task: stated("hindcast.task"),
      taskId: stated("hindcast.task.id"),
      metadata: traceMetadata(raw),
      outcome: exportedOutcome(raw, scored?.reward) ?? scored,
    }, warnings);
  }
}

/** Protobuf's own JSON writes ids in base64, and some exporters write them in capitals. */
function inHex(id: string): string {
  return id.endsWith("=") ? Buffer.from(id, "base64").toString("hex") : id.toLowerCase();
}

/** The `gen_ai.evaluation.result` event. */
function scoreIn(attributes: JsonObject): Score[] {
  const name = asString(attributes["gen_ai.evaluation.name"]);
  return name
    ? [[name, attributes["gen_ai.evaluation.score.value"] ?? attributes["gen_ai.evaluation.score.label"]]]
    : [];
}

/** Hindcast's own export states the verdict, which a reward alone does not give. */
function exportedOutcome(spans: RawSpan[], reward?: number): Trajectory["outcome"] {
  const attributes = spans.find(({ attributes }) => attributes["hindcast.outcome"])?.attributes;
  return attributes && givenOutcome({
    success: attributes["hindcast.outcome"] === "pass",
    reward,
    reason: attributes["hindcast.reason"],
    scores: withPrefix(attributes, "hindcast.scores."),
  });
}
