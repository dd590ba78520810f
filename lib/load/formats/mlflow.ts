// MLflow's traces: as JSON from its client or its CLI, as a trace's artifact, or in a tracking server's SQLite file.

import {
  asArray,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
  withoutUndefined,
} from "../../model/json.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { fullestUsage, readUsage } from "../../wire/usage.ts";
import { Database, hasTables, isDatabase, objectIn, parseCell } from "../database.ts";
import { eachRun, firstItems } from "../each_run.ts";
import type { Format, Input, ReadOptions } from "../format.ts";
import { parseReply } from "../messages/reply.ts";
import { parseRequest, parseTask } from "../messages/request.ts";
import { parseToolInput, parseToolOutput } from "../messages/tool_io.ts";
import { parseTools } from "../messages/tools.ts";
import { metadataOf } from "../metadata.ts";
import type { Score } from "../outcome.ts";
import { eachSession } from "../sessions.ts";
import type { Span } from "../spans/span.ts";
import { runOfSpans } from "../spans/trace.ts";
import { tracesOf } from "../spans/traces.ts";
import { fromRandomId } from "../unique_id.ts";
import { asText, knownCost } from "../values.ts";
import { type RawSpan, spansIn } from "./otel/raw_spans.ts";

/** The traces in a value: one, a search's answer, or a row of `search_traces`. */
function tracesIn(value: unknown): JsonObject[] {
  const { traces, trace } = asObject(value);
  return asObjects(traces ?? [parseIfJson(trace) ?? value]).filter((trace) =>
    "mlflow.traceRequestId" in asObject(spansOf(trace)[0]?.attributes)
  );
}

function spansOf(trace: JsonObject): JsonObject[] {
  return asObjects(asObject(trace.data ?? trace).spans);
}

export const mlflow: Format = {
  detect: (input) =>
    firstItems(input).some((value) => tracesIn(value).length > 0) || hasTables(input, "trace_info", "spans"),
  read: (input, options) =>
    isDatabase(input) ? readDatabase(input, options) : eachRun(input, ({ value }) => {
      const traces = tracesIn(value);
      return traces.length > 0 ? traces.flatMap((trace) => readTrace(trace, options)) : undefined;
    }),
};

function* readDatabase(input: Input, options: ReadOptions): Generator<Trajectory> {
  using database = Database.of(input);
  const traces = database.rows("select * from trace_info order by timestamp_ms desc");
  const warnings: string[] = [];
  yield* eachSession(traces, ({ request_id }) => request_id, ({ request_id, trace_name, session_id }) => {
    const id = String(request_id);
    const fieldsIn = (table: string) =>
      Object.fromEntries(
        database.rows(`select key, value from ${table} where request_id = ?`, id).map((
          { key, value },
        ) => [key, value]),
      );
    const spans = database.rows("select content from spans where trace_id = ?", id).map(({ content }) =>
      objectIn(content)
    );
    if (spans.length === 0) {
      warnings.push(`trace ${id} has its spans in an artifact, not in the database; skipped`);
    }
    const feedback =
      "select name, value from assessments where trace_id = ? and valid and assessment_type = 'feedback'";
    const assessments = database.rows(feedback, id)
      .map(({ name, value }) => ({ assessment_name: name, feedback: { value: parseCell(value) } }));
    const info = {
      trace_id: id,
      tags: {
        ...withoutUndefined({
          "mlflow.traceName": asString(trace_name),
          "mlflow.trace.session": asString(session_id),
        }),
        ...fieldsIn("trace_tags"),
      },
      trace_metadata: fieldsIn("trace_request_metadata"),
      assessments,
    };
    return readTrace({ info, spans }, options);
  }, warnings);
}

function readTrace(trace: JsonObject, options: ReadOptions): Trajectory[] {
  const info = asObject(trace.info);
  const raw = spansOf(trace).flatMap((span) =>
    // MLflow 2 wrote spans as the OpenTelemetry SDK does, and MLflow 3 writes them as OTLP does.
    spansIn(isObject(span.context) ? span : { resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] })
  );
  const id = asText(
    info.trace_id ?? info.request_id ?? parseIfJson(raw[0]?.attributes["mlflow.traceRequestId"]),
  );
  const fields = { ...asObject(info.trace_metadata ?? info.request_metadata), ...asObject(info.tags) };
  const own = Object.fromEntries(Object.entries(fields).filter(([name]) => !name.startsWith("mlflow.")));
  // An expectation is an answer key, and has no `feedback`.
  const scores = asObjects(info.assessments).filter(({ feedback, valid }) => feedback && valid !== false)
    .map(({ assessment_name, feedback }): Score => [asText(assessment_name), asObject(feedback).value]);
  return Array.from(
    tracesOf(() => raw, () => id, options),
    ({ parts, warnings, outcomeOf }) =>
      runOfSpans(withPlainNames(parts).map(spanOf), {
        id,
        uniqueId: fromRandomId("mlflow", id.replace(/^tr-/, "")),
        format: "mlflow",
        outcome: outcomeOf(scores),
        metadata: metadataOf({
          agent: fields["mlflow.traceName"],
          version: fields["mlflow.source.git.commit"],
          user: fields["mlflow.trace.user"],
          session: fields["mlflow.trace.session"],
        }, own),
      }, warnings),
  );
}

/** Older versions number the spans that share a name, as `search_1` and `search_2`. */
function withPlainNames(spans: RawSpan[]): RawSpan[] {
  const names = new Set(spans.map(({ name }) => name));
  return spans.map((span) => {
    const name = span.name.replace(/_\d+$/, "");
    return names.has(`${name}_1`) && names.has(`${name}_2`) ? { ...span, name } : span;
  });
}

function spanOf({ id, parentId, name, start, end, error, attributes }: RawSpan): Span {
  const base = { id, parentId, name, start, end, error };
  // Every attribute is JSON text.
  const field = (key: string) => parseIfJson(attributes[`mlflow.${key}`]);
  const [type, inputs, outputs] = [field("spanType"), field("spanInputs"), field("spanOutputs")];
  if (type === "TOOL") {
    const { text, callId = "", error: flagged } = parseToolOutput(outputs);
    const call = { id: callId, name, input: parseToolInput(inputs) };
    return { ...base, kind: "tool", call, output: text, error: error ?? flagged };
  }
  if (type === "LLM" || type === "CHAT_MODEL") {
    const { steps, tools, model } = parseRequest(inputs);
    const reply = parseReply(outputs);
    reply.usage = fullestUsage(reply.usage, readUsage(field("chat.tokenUsage")));
    reply.model ??= asString(field("llm.model")) ?? model;
    reply.cost ??= knownCost(asObject(field("llm.cost")).total_cost);
    return {
      ...base,
      kind: "model",
      request: steps,
      reply,
      tools: tools.length ? tools : parseTools(asArray(field("chat.tools"))),
    };
  }
  const kind = type === "AGENT"
    ? "agent"
    : /^(RETRIEVER|RERANKER|GUARDRAIL)$/.test(String(type))
    ? "step"
    : "plumbing";
  return {
    ...base,
    kind,
    task: () => parseTask(inputs),
    output: kind === "step" ? asText(outputs) : undefined,
  };
}
