import {
  asArray,
  asNumber,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../model/json.ts";
import type { Trajectory, Usage } from "../../model/trajectory.ts";
import { usageOf } from "../../wire/message.ts";
import { firstItems, unpackItems } from "../each_run.ts";
import type { Format, ReadOptions } from "../format.ts";
import { parseReply } from "../messages/reply.ts";
import { parseRequest, parseTask } from "../messages/request.ts";
import { parseTools } from "../messages/tools.ts";
import { metadataOf } from "../metadata.ts";
import type { Score } from "../outcome.ts";
import type { CodeSpan, ModelSpan, Span, SpanBase, ToolSpan } from "../spans/span.ts";
import { runOfSpans } from "../spans/trace.ts";
import { type Trace, tracesOf } from "../spans/traces.ts";
import { fromRandomId } from "../unique_id.ts";
import { asId, asNumeric, asText, asTime } from "../values.ts";
import { toolsOf } from "./otel/model_content.ts";
import { toolSpanOf } from "./otel/span.ts";

const KINDS = new Map<unknown, CodeSpan["kind"]>([["AGENT", "agent"], ["RETRIEVER", "step"], [
  "GUARDRAIL",
  "step",
]]);

export const langfuse: Format = {
  detect: (input) => firstItems(input).some(recordsIn),
  read: (input, options) =>
    tracesOf(
      (warn) => unpackItems(input, warn, "not a trace or an observation", recordsIn),
      (record) => asId(isObservation(record) ? record.traceId : record.id) ?? input.stem,
      options,
    ).map((trace) => readTrace(trace, options)),
};

function isObservation(value: JsonObject): boolean {
  return typeof value.type === "string" && "startTime" in value &&
    ("traceId" in value || "parentObservationId" in value);
}

/** Traces with their observations inside, and observations alone: from a download, the API or an export. */
function recordsIn(value: unknown): JsonObject[] | false {
  if (!isObject(value)) return false;
  if (isObservation(value)) return [value];
  const listed = asArray(value.data).flatMap((item) => recordsIn(item) || []);
  if (listed.length > 0) return listed;
  const trace = isObject(value.trace) ? { ...value, ...value.trace } : value;
  const observations = value.observations ?? trace.observations;
  const isTrace = Array.isArray(observations) && "id" in trace &&
    ("timestamp" in trace || asObjects(observations).some(isObservation));
  return isTrace && [{ ...trace, observations }];
}

function readTrace(
  { id, parts: records, warnings, outcomeOf }: Trace<JsonObject>,
  options: ReadOptions,
): Trajectory {
  const trace = records.findLast((record) => !isObservation(record)) ?? {};
  const observations = records.flatMap((record) =>
    isObservation(record) ? [record] : asObjects(record.observations)
  );
  const spans = spansOf(observations);
  const whole: Span = {
    kind: "plumbing",
    id: `trace ${id}`,
    name: asString(trace.name) ?? "trace",
    task: () => parseTask(decoded(trace.input)),
  };
  // A score of one observation is the run's only where the trace has none of its own.
  const all = asObjects(trace.scores);
  const own = all.filter(({ observationId, name }) => !observationId || name === options.score);
  const scores = (own.length > 0 ? own : all).map(scoreOf);
  const fields = { ...records[0], ...trace };
  const { userId: user, sessionId: session, release, version, tags, environment } = fields;
  const stated = { agent: trace.name, version: version ?? release, user, session, tags, environment };
  const { dataset_item_id, resourceAttributes, ...custom } = asObject(decoded(trace.metadata));
  return runOfSpans([...spans, whole], {
    id,
    uniqueId: fromRandomId("langfuse", trace.id ?? records[0].traceId),
    format: "langfuse",
    taskId: asId(dataset_item_id),
    metadata: metadataOf(stated, decoded(resourceAttributes), custom),
    outcome: outcomeOf(scores),
  }, warnings);
}

function scoreOf({ name, value, stringValue, dataType }: JsonObject): Score {
  return [String(name), dataType === "CATEGORICAL" ? stringValue ?? value : value];
}

/** Downloads write a value as JSON text, at times twice over. */
function decoded(value: unknown): unknown {
  const once = parseIfJson(value);
  return typeof once === "string" && /^[[{]/.test(once) ? parseIfJson(once) : once;
}

/** Before Langfuse had a type for tools, a tool's span was known only by being named after a call. */
function spansOf(observations: JsonObject[]): Span[] {
  const spans = observations.map(spanOf);
  if (spans.some(({ kind }) => kind === "tool")) return spans;
  const calls = spans.flatMap((span) => span.kind === "model" ? span.reply.toolCalls ?? [] : []);
  const called = new Set(calls.map(({ name }) => name));
  return observations.map((observation, index) => {
    const tool = observation.type === "SPAN" ? toolOf(observation) : undefined;
    return tool && called.has(tool.call.name) ? tool : spans[index];
  });
}

function baseOf(observation: JsonObject): SpanBase {
  const { id, parentObservationId, name, startTime, endTime, level, statusMessage } = observation;
  return {
    id: asId(id) ?? crypto.randomUUID(),
    parentId: asId(parentObservationId),
    name: asString(name) ?? "",
    start: asTime(startTime),
    end: asTime(endTime),
    error: level === "ERROR" ? asString(statusMessage) || "failed" : undefined,
  };
}

/** What a span that came through OpenTelemetry had, and Langfuse did not map. */
function attributesOf({ metadata }: JsonObject): JsonObject {
  return asObject(parseIfJson(asObject(decoded(metadata)).attributes));
}

function toolOf(observation: JsonObject): ToolSpan {
  const recorded = { input: decoded(observation.input), output: decoded(observation.output) };
  return toolSpanOf(baseOf(observation), attributesOf(observation), recorded);
}

function spanOf(observation: JsonObject): Span {
  if (observation.type === "TOOL") return toolOf(observation);
  const base = baseOf(observation);
  if (observation.type === "GENERATION") return modelSpanOf(observation, base);
  const kind = KINDS.get(observation.type) ?? "plumbing";
  const name = asString(kind === "agent" && attributesOf(observation)["gen_ai.agent.name"]) ?? base.name;
  const output = kind === "step" ? asText(decoded(observation.output)) : undefined;
  return { ...base, kind, name, output, task: () => parseTask(decoded(observation.input)) };
}

function modelSpanOf(observation: JsonObject, base: SpanBase): ModelSpan {
  const input = decoded(observation.input);
  // LangChain's handler lists the tool definitions among the messages.
  const isDefinition = (entry: unknown) =>
    asObject(entry).role === "tool" && isObject(asObject(asObject(entry).content).function);
  const definitions = asObjects(input).filter(isDefinition).map(({ content }) => content);
  const request = parseRequest(Array.isArray(input) ? input.filter((entry) => !isDefinition(entry)) : input);
  const reply = parseReply(decoded(observation.output));
  const { costDetails, totalCost, calculatedTotalCost, model, providedModelName } = observation;
  return {
    ...base,
    kind: "model",
    request: request.steps,
    tools: [...request.tools, ...parseTools(definitions), ...toolsOf(attributesOf(observation))],
    reply: {
      ...reply,
      model: asString(model ?? providedModelName) ?? reply.model,
      usage: readUsage(asObject(observation.usageDetails)) ?? readUsage(asObject(observation.usage)) ??
        reply.usage,
      cost: asNumeric(asObject(costDetails).total ?? totalCost ?? calculatedTotalCost) || undefined,
    },
  };
}

/** The counts are meant not to overlap, but some senders' do, which shows in the total. */
function readUsage(counts: JsonObject): Usage | undefined {
  const sum = (pattern: RegExp) => {
    const found = Object.keys(counts).filter((key) => pattern.test(key)).flatMap((key) =>
      asNumber(counts[key]) ?? []
    );
    return found.length > 0 ? found.reduce((total, count) => total + count) : undefined;
  };
  const [input = 0, output = 0] = [sum(/^(input|prompt)(_tokens)?$/), sum(/^(output|completion)(_tokens)?$/)];
  const overlaps = input + output === counts.total;
  const usage = usageOf({
    input: overlaps ? input : sum(/input|prompt|^cache/),
    output: overlaps ? output : sum(/output|completion|^reasoning/),
    cacheRead: sum(/cache_read|cached/),
    cacheWrite: sum(/cache_creation|cache_write/),
    reasoning: sum(/reasoning/),
  });
  return usage?.input || usage?.output ? usage : undefined;
}
