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
import { fullestUsage, usageOf, withTier } from "../../wire/usage.ts";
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
import { withPrefix } from "./otel/metadata.ts";
import { toolsOf } from "./otel/model_content.ts";
import { spendingOf } from "./otel/model_usage.ts";
import { toolSpanOf } from "./otel/span.ts";

const KINDS = new Map<unknown, CodeSpan["kind"]>([["AGENT", "agent"], ["RETRIEVER", "step"], [
  "GUARDRAIL",
  "step",
]]);

const FROM_OTEL = /^(attributes|resourceAttributes|scope)(\.|$)/;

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
  const root = observations.find(({ parentObservationId }) => !parentObservationId) ?? {};
  const fields = { ...records[0], ...trace };
  const { userId: user, sessionId: session, release, version, tags, environment } = fields;
  const stated = {
    agent: trace.name ?? fields.traceName,
    version: version ?? release,
    user,
    session,
    tags,
    environment,
  };
  // Version 4 has no record of the trace, only of its observations.
  const { metadata } = trace.id ? trace : root;
  const { dataset_item_id = fields.experimentItemId, ...given } = asObject(decoded(metadata));
  const custom = Object.fromEntries(Object.entries(given).filter(([name]) => !FROM_OTEL.test(name)));
  return runOfSpans([...spans, whole], {
    id,
    uniqueId: fromRandomId("langfuse", trace.id ?? records[0].traceId),
    format: "langfuse",
    taskId: asId(dataset_item_id),
    metadata: metadataOf(stated, nested(metadata, "resourceAttributes"), custom),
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
  return nested(metadata, "attributes");
}

/** An object inside the metadata. Version 4 flattens it, to keys such as `attributes.gen_ai.tool.name`. */
function nested(metadata: unknown, name: string): JsonObject {
  const fields = asObject(decoded(metadata));
  return { ...asObject(decoded(fields[name])), ...withPrefix(fields, `${name}.`) };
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
  const traced = spendingOf(attributesOf(observation), reply);
  const { costDetails, totalCost, calculatedTotalCost, model, providedModelName } = observation;
  return {
    ...base,
    kind: "model",
    request: request.steps,
    tools: [...request.tools, ...parseTools(definitions), ...toolsOf(attributesOf(observation))],
    reply: {
      ...reply,
      model: asString(model ?? providedModelName) ?? reply.model,
      usage: withTier(
        fullestUsage(usageIn(observation.usageDetails) ?? usageIn(observation.usage), traced.usage),
        asObject(decoded(observation.modelParameters)).service_tier,
      ),
      cost: reply.cost ??
        (asNumeric(asObject(costDetails).total ?? totalCost ?? calculatedTotalCost) || traced.cost),
    },
  };
}

/** Its counts are meant not to overlap, and a sender may name any. Some senders' do overlap, which shows in the total. */
function usageIn(stated: unknown): Usage | undefined {
  const counts = asObject(parseIfJson(stated));
  const sum = (pattern: RegExp) => {
    const found = Object.keys(counts).filter((key) => pattern.test(key)).flatMap((key) =>
      asNumber(counts[key]) ?? []
    );
    return found.length > 0 ? found.reduce((total, count) => total + count) : undefined;
  };
  const [input = 0, output = 0] = [sum(/^(input|prompt)(_tokens)?$/), sum(/^(output|completion)(_tokens)?$/)];
  const overlaps = input + output === counts.total;
  const [minutes, hour] = [sum(/_5m/), sum(/_1h/)];
  const written = sum(/^(?!.*_(5m|1h)).*cache_(creation|write)/);
  // A write may be listed both whole and by how long it is kept.
  const twice = written && written === (minutes ?? 0) + (hour ?? 0) ? written : 0;
  const usage = usageOf({
    input: overlaps ? input : (sum(/input|prompt|^cache/) ?? 0) - twice,
    output: overlaps ? output : sum(/output|completion|^reasoning|^thoughts/),
    total: counts.total,
    cacheRead: sum(/cache_read|cached/),
    cacheWrite: twice || sum(/cache_creation|cache_write|ephemeral/),
    cacheWriteHour: hour,
    reasoning: sum(/reasoning|^thoughts/),
    audioInput: sum(/^input_audio/),
    audioOutput: sum(/^output_audio/),
    imageOutput: sum(/^output_image/),
  });
  return usage?.input || usage?.output ? usage : undefined;
}
