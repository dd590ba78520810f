// A run file that `watch` wrote from OTLP. Its spans are read as those of any OTLP file are.

import { type JsonObject, withoutUndefined } from "../../../model/json.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import type { Input, ReadOptions } from "../../format.ts";
import { inputOfValues } from "../../input.ts";
import { otelGenAi } from "../otel/otel.ts";

/** `stored` is the run without its spans. What its file says of it counts over what the spans say. */
export async function withTelemetry(
  stored: Trajectory,
  telemetry: JsonObject[],
  { name }: Input,
  options: ReadOptions,
): Promise<Trajectory> {
  // Log records may come before any span, and an exporter that got no answer sends them again.
  if (!telemetry.some(({ resourceSpans }) => resourceSpans)) return stored;
  const distinct = telemetry.filter(isFirstCopy());
  const [traced] = await Array.fromAsync(otelGenAi.read(inputOfValues(name, distinct), options));
  return withoutUndefined({
    ...traced,
    id: stored.id,
    key: stored.key,
    taskId: traced.taskId ?? stored.taskId,
    outcome: stored.outcome ?? traced.outcome,
    metadata: stored.metadata ? { ...traced.metadata, ...stored.metadata } : traced.metadata,
    warnings: [...stored.warnings, ...traced.warnings],
  });
}

/** Spans have ids by which their copies are known, but log records have none. */
function isFirstCopy(): (batch: JsonObject) => boolean {
  const seen = new Set<string>();
  return ({ resourceLogs }) => !resourceLogs || seen.size < seen.add(JSON.stringify(resourceLogs)).size;
}
