import {
  asArray,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../model/json.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { errorText } from "../../wire/message.ts";
import { fullestUsage, readUsage } from "../../wire/usage.ts";
import { firstItems, unpackItems } from "../each_run.ts";
import type { Format, Input } from "../format.ts";
import { parseReply } from "../messages/reply.ts";
import { parseRequest, parseTask } from "../messages/request.ts";
import { parseToolInput, parseToolOutput } from "../messages/tool_io.ts";
import { parseTools } from "../messages/tools.ts";
import { parseUsage } from "../messages/usage.ts";
import { metadataOf } from "../metadata.ts";
import type { Score } from "../outcome.ts";
import type { ModelSpan, Span, SpanBase } from "../spans/span.ts";
import { runOfSpans } from "../spans/trace.ts";
import { type Trace, tracesOf } from "../spans/traces.ts";
import { fromRandomId } from "../unique_id.ts";
import { asId, asNumeric, asText, asTime } from "../values.ts";

const UUID_LENGTH = 36;

export const langSmith: Format = {
  detect: (input) =>
    firstItems(input).some((item) => runsIn(item).some((run) => "run_type" in run || "dotted_order" in run)),
  read: (input, options) =>
    tracesOf((warn) => mergedRuns(input, warn), (run) => String(run.trace_id), options).map(readTrace),
};

/** The file's runs, with the operations on each merged, and `trace_id` filled in. */
function mergedRuns(input: Input, warn: (message: string) => void): Iterable<JsonObject> {
  const runs = new Map<string, JsonObject>();
  for (
    const run of unpackItems(input, warn, "not a run", (value) => runsIn(value).length > 0 && runsIn(value))
  ) merge(runs, run);
  for (const run of runs.values()) run.trace_id = traceIdOf(run, runs);
  return runs.values();
}

/** A run, a batch of ingest operations, or a page of the API's. */
function runsIn(value: unknown): JsonObject[] {
  if (!isObject(value)) return [];
  const listed = [value.post, value.patch, value.runs].flatMap(asObjects);
  const isRun = (run: JsonObject) =>
    "dotted_order" in run || "run_type" in run || ("operation" in run && "id" in run);
  return (isRun(value) ? [value] : listed).filter(isRun);
}

/** `dotted_order` is the path from the root: a start time and an id for each run on it. */
function pathOf({ dotted_order }: JsonObject): string[] {
  return asString(dotted_order)?.split(".").map((segment) => segment.slice(-UUID_LENGTH)) ?? [];
}

/** A run's start and its end can come as two operations, in either order. */
function merge(runs: Map<string, JsonObject>, run: JsonObject, parentId?: string): void {
  const id = asId(run.id ?? run.run_id) ?? pathOf(run).at(-1) ?? `run-${runs.size}`;
  const merged = runs.get(id) ??
    { id, parent_run_id: parentId ?? asArray(run.parent_run_ids).at(-1) ?? pathOf(run).at(-2) };
  const isLate = run.operation === "post";
  for (const [key, value] of Object.entries(run)) {
    if (value === null || key === "__proto__" || (isLate && merged[key] !== undefined && key !== "extra")) {
      continue;
    }
    merged[key] = key === "extra" ? { ...asObject(merged.extra), ...asObject(parseIfJson(value)) } : value;
  }
  runs.set(id, merged);
  for (const child of asObjects(run.child_runs)) merge(runs, child, id);
}

function traceIdOf(run: JsonObject, runs: Map<string, JsonObject>): string {
  const chain = new Set([run]);
  let top = run;
  for (const link of chain) {
    top = link;
    const parent = link.trace_id ? undefined : runs.get(String(link.parent_run_id));
    if (parent) chain.add(parent);
  }
  return String(top.trace_id ?? pathOf(top)[0] ?? top.parent_run_id ?? top.id);
}

function readTrace({ id, parts: runs, warnings, outcomeOf }: Trace<JsonObject>): Trajectory {
  const root = runs.find((run) => run.id === id) ?? runs[0];
  const scores = Object.entries(asObject(parseIfJson(root.feedback_stats))).map(scoreOf);
  const custom = asObject(asObject(root.extra).metadata);
  const { revision_id: version, user_id: user, session_id, thread_id = session_id, ...rest } = custom;
  const stated = { agent: root.name, version, user, session: thread_id, tags: parseIfJson(root.tags) };
  return runOfSpans(runs.map(spanOf), {
    id,
    uniqueId: fromRandomId("langsmith", id),
    format: "langsmith",
    taskId: asId(root.reference_example_id),
    metadata: metadataOf(stated, rest),
    outcome: outcomeOf(scores),
  }, warnings);
}

/** Feedback with a score has an average; feedback in words has a count for each. */
function scoreOf([key, stats]: [string, unknown]): Score {
  const { avg, values } = asObject(stats);
  const [commonest] = Object.entries(asObject(values)).sort(([, a], [, b]) => Number(b) - Number(a));
  return [key, avg ?? commonest?.[0]];
}

function spanOf(run: JsonObject): Span {
  const base = {
    id: String(run.id),
    parentId: asId(run.parent_run_id),
    name: asString(run.name) ?? "",
    start: startInOrder(run) ?? asTime(run.start_time),
    end: asTime(run.end_time),
    error: errorText(run.error),
  };
  // Bulk exports write these as JSON text.
  const [inputs, outputs] = [parseIfJson(run.inputs), parseIfJson(run.outputs)];
  const extra = asObject(run.extra);
  const type = asString(run.run_type)?.toLowerCase();
  if (type === "llm") return modelSpanOf(base, run, inputs, outputs);
  if (type === "retriever") return { ...base, kind: "step", output: asText(outputs) };
  if (type !== "tool") return { ...base, kind: "plumbing", task: () => parseTask(inputs) };
  const { text, callId, error } = parseToolOutput(outputs);
  const id = asString(extra.tool_call_id) ?? callId ?? "";
  const call = { id, name: base.name, input: parseToolInput(inputs) };
  const output = base.error && text === "{}" ? "" : text;
  return { ...base, kind: "tool", call, output, error: base.error ?? error };
}

/** The JavaScript SDK has only milliseconds, and keeps the order of runs within one in `dotted_order`. */
function startInOrder({ dotted_order, start_time }: JsonObject): number | undefined {
  const microseconds = asString(dotted_order)?.slice(-UUID_LENGTH - 4, -UUID_LENGTH).match(/^(\d{3})Z$/)?.[1];
  return typeof start_time === "number" && microseconds
    ? start_time + Number(microseconds) / 1000
    : undefined;
}

function modelSpanOf(base: SpanBase, run: JsonObject, inputs: unknown, outputs: unknown): ModelSpan {
  const { invocation_params, metadata } = asObject(run.extra);
  const { ls_model_name, usage_metadata, lc_agent_name } = asObject(metadata);
  const request = parseRequest(inputs);
  const reply = parseReply(outputs);
  const { prompt_tokens, completion_tokens, total_tokens, prompt_token_details, completion_token_details } =
    run;
  const counted = total_tokens
    ? readUsage({
      prompt_tokens,
      completion_tokens,
      total_tokens,
      input_token_details: prompt_token_details,
      output_token_details: completion_token_details,
    })
    : undefined;
  return {
    ...base,
    kind: "model",
    agent: asString(lc_agent_name),
    request: request.steps,
    tools: [...request.tools, ...parseTools(asObject(invocation_params).tools)],
    reply: {
      ...reply,
      model: reply.model ?? asString(ls_model_name) ?? request.model,
      usage: fullestUsage(reply.usage, parseUsage(usage_metadata)) ?? counted,
      cost: reply.cost ?? (asNumeric(run.total_cost) || undefined),
    },
  };
}
