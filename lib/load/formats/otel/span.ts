import {
  asArray,
  asNumber,
  asObjects,
  asString,
  type JsonObject,
  parseIfJson,
  withoutUndefined,
} from "../../../model/json.ts";
import type { Decision } from "../../../model/trajectory.ts";
import { parseRequest, parseTask } from "../../messages/request.ts";
import { parseToolInput, parseToolOutput, type ToolOutput } from "../../messages/tool_io.ts";
import type { Span, SpanBase, ToolSpan } from "../../spans/span.ts";
import { asText } from "../../values.ts";
import { firstAttribute, replyOf, requestOf, toolsOf } from "./model_content.ts";
import type { RawEvent, RawSpan } from "./raw_spans.ts";

/** The values of `openinference.span.kind`, `gen_ai.operation.name` and their like. */
const KINDS: [Span["kind"], string[]][] = [
  ["model", ["llm", "chat", "generate_content", "text_completion", "completion"]],
  ["tool", ["tool", "execute_tool", "ai.toolcall"]],
  ["agent", ["agent", "invoke_agent"]],
  ["step", ["retriever", "retrieval", "reranker", "guardrail"]],
];
const KIND_KEYS = [
  "openinference.span.kind",
  "gen_ai.operation.name",
  "ai.operationId",
  "llm.request.type",
  "traceloop.span.kind",
];
const TOOL_NAME_KEYS = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name"];

export function spanOf(
  { attributes: own, events: ownEvents, traceId: _trace, resource: _resource, ...base }: RawSpan,
  logs: RawEvent[],
): Span {
  const events = [...ownEvents, ...logs, ...eventsIn(own)];
  // Two generations of the conventions put a span's content on one event.
  const details = events.filter(({ name }) => /^gen_ai\.(client\.inference|content)\./.test(name));
  const attributes = details.length > 0
    ? Object.assign({}, ...details.map((event) => event.attributes), own)
    : own;
  const kind = kindOf(attributes);
  if (kind === "tool") return toolSpanOf(base, attributes);
  const agent = asString(firstAttribute(attributes, "gen_ai.agent.name", "agent.name", "graph.node.id"));
  if (kind === "model") {
    const [request, reply] = [requestOf(attributes, events), replyOf(attributes, events)];
    return { ...base, kind, agent, request, reply, tools: toolsOf(attributes) };
  }
  if (kind === "thread") {
    const closing = parseRequest(parseIfJson(attributes["hindcast.closing_messages"])).steps;
    return { ...base, kind, name: agent ?? "", closing };
  }
  const input = firstAttribute(attributes, "input.value", "gen_ai.input.messages", "ai.prompt");
  return {
    ...base,
    kind,
    name: kind === "agent" ? agent ?? base.name : base.name,
    task: input === undefined ? undefined : () => parseTask(input),
    output: kind === "step" ? asText(attributes["output.value"]) : undefined,
    decision: decisionIn(attributes),
  };
}

function decisionIn(attributes: JsonObject): Decision | undefined {
  const field = (name: string) => attributes[`hindcast.decision.${name}`];
  if (field("name") === undefined) return;
  const options = asArray(field("options")).map(asText);
  return withoutUndefined({
    name: asText(field("name")),
    options,
    chosen: asText(field("chosen")),
    confidence: asNumber(field("confidence")),
  });
}

/** Logfire keeps a span's events in an attribute. */
function eventsIn({ events }: JsonObject): RawEvent[] {
  return asObjects(parseIfJson(events)).map((attributes) => ({
    name: String(attributes["event.name"]),
    attributes,
  }));
}

export function kindOf(attributes: JsonObject): Span["kind"] {
  const named = KIND_KEYS.flatMap((key) => asString(attributes[key])?.toLowerCase() ?? []);
  // Google's ADK adds a span that sums up parallel calls, and calls it a tool.
  if (asString(attributes["gen_ai.tool.name"])?.startsWith("(merged")) return "plumbing";
  if ("hindcast.thread" in attributes) return "thread";
  const kind = named.map((name) => KINDS.find(([, values]) => values.includes(name))?.[0]).find(Boolean);
  if (kind) return kind;
  if ("hindcast.step" in attributes) return "step";
  if (named.some((name) => /\.do(generate|stream)$/.test(name))) return "model";
  if (named.length > 0) return "plumbing";
  if ("gen_ai.tool.name" in attributes) return "tool";
  return "gen_ai.request.model" in attributes ? "model" : "noise";
}

export function toolSpanOf(
  base: SpanBase,
  attributes: JsonObject,
  recorded: { input?: unknown; output?: unknown } = {},
): ToolSpan {
  const named = firstAttribute(attributes, ...TOOL_NAME_KEYS);
  const id = firstAttribute(attributes, "gen_ai.tool.call.id", "ai.toolCall.id", "tool_call.id", "tool.id");
  const input = firstAttribute(
    attributes,
    "gen_ai.tool.call.arguments",
    "ai.toolCall.args",
    "gcp.vertex.agent.tool_call_args",
    "tool_arguments",
    "input.value",
    "traceloop.entity.input",
  );
  const output = firstAttribute(
    attributes,
    "gen_ai.tool.call.result",
    "ai.toolCall.result",
    "gcp.vertex.agent.tool_response",
    "tool_response",
    "output.value",
    "traceloop.entity.output",
  );
  const { text, callId, error } = "hindcast.step" in attributes
    ? { text: asText(output) } as ToolOutput
    : parseToolOutput(output ?? recorded.output);
  return {
    ...base,
    kind: "tool",
    end: attributes["hindcast.unanswered"] ? undefined : base.end,
    error: base.error ?? error ?? asString(attributes["error.type"]),
    call: {
      id: asString(id) ?? callId ?? "",
      name: asString(named) ?? base.name.replace(/^(running tool: |execute_tool )/, ""),
      input: parseToolInput(input ?? recorded.input),
    },
    output: text,
  };
}
