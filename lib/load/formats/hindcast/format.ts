// Hindcast's own run file. It holds what crossed the wire, and steps are derived from that here.

import { withoutUndefined } from "../../../model/json.ts";
import type { Step, Trajectory } from "../../../model/trajectory.ts";
import { isRunFile, readRunFile, type RunFile, type StoredCall } from "../../../store/run_file/reader.ts";
import { isBeingRecorded } from "../../being_recorded.ts";
import type { Format, Input, ReadOptions } from "../../format.ts";
import { CapturedRunBuilder, type Origin } from "./captured_run.ts";
import { bodyOf, type ParsedBody, parsePatch } from "./parsed_body.ts";

/** The random id that `RunWriter` gives a run, or that of a trace. */
const WRITTEN_ID = /^(?:[\da-f]{12}|[\da-f]{32})$/;

/** Parses the requests of a file in order, keeping each parsed body only until the last patch against it. */
function bodyParser(entries: RunFile["entries"]): (call: StoredCall) => ReturnType<typeof bodyOf> {
  const lastUses = new Map<number | undefined, number>();
  for (const entry of entries) if (entry.kind === "call") lastUses.set(entry.request?.base, entry.id);
  const bases = new Map<number | undefined, ParsedBody>();
  return ({ id, request }) => {
    if (!request) return {};
    const parsed = parsePatch(request, bases.get(request.base));
    if (lastUses.get(request.base) === id) bases.delete(request.base);
    if (lastUses.has(id)) bases.set(id, parsed);
    return bodyOf(parsed);
  };
}

async function* read(input: Input, options: ReadOptions): AsyncGenerator<Trajectory> {
  const run = new CapturedRunBuilder();
  const { header, entries, telemetry, outcome } = readRunFile(
    input.records(run.builder.warn),
    run.builder.warn,
  );
  const isOpen = isBeingRecorded(input.name);
  const parseBody = bodyParser(entries);
  const spans = new Map<number | undefined, Step>();
  for (const entry of entries) {
    const origin: Origin = { agent: entry.agent, parent: spans.get(entry.parent) };
    if (entry.kind === "call") run.addStored(entry, parseBody(entry), origin.parent, isOpen);
    else if (entry.kind === "span") {
      const { name, start, close } = entry;
      spans.set(entry.id, run.addSpan({ name, start, end: close?.end, error: close?.error }, origin));
    } else {
      const { name, options, chosen, confidence, time } = entry;
      const decision = withoutUndefined({ name, options, chosen, confidence });
      run.addSpan({ name, decision, start: time, end: time }, origin);
    }
  }
  const { id, start, name, taskId, metadata, forkedFrom } = header;
  const uniqueId = WRITTEN_ID.test(id) ? `hindcast:${id} ${start}` : undefined;
  const stored = run.finish({
    id,
    uniqueId,
    name,
    format: "hindcast",
    taskId,
    metadata,
    forkedFrom,
    outcome,
  });
  if (telemetry.length === 0) yield stored;
  else yield (await import("./received_trace.ts")).withTelemetry(stored, telemetry, input, options);
}

export const hindcast: Format = {
  detect: ({ head }) => isRunFile(head[0]),
  read,
};
