import {
  asArray,
  asNumber,
  asObject,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../model/json.ts";
import type { Decision } from "../../model/trajectory.ts";
import { errorText } from "../../wire/message.ts";
import { firstItems, unpackItems } from "../each_run.ts";
import type { Format } from "../format.ts";
import { parseUsage } from "../messages/usage.ts";
import { metadataOf } from "../metadata.ts";
import type { ModelSpan, Span } from "../spans/span.ts";
import { runOfSpans } from "../spans/trace.ts";
import { tracesOf } from "../spans/traces.ts";
import { fromRandomId } from "../unique_id.ts";
import { asId, asText } from "../values.ts";

const DECISION = "agent:decision:";
const TOOL = "tool:";

export const agentzen: Format = {
  detect: (input) => firstItems(input).some(isSpan),
  *read(input, options) {
    const roots = new Map<string, JsonObject>();
    const readSpans = (warn: (message: string) => void) =>
      unpackItems(input, warn, "not a span", (value, where) => {
        if (!isSpan(value)) return false;
        const [traceId, span] = [asId(value.trace_id) ?? "", spanOf(value)];
        if (!value.parent_id) roots.getOrInsert(traceId, asObject(value.attributes));
        const problem = span.kind === "step" && span.decision && problemWith(span.decision, value);
        if (problem) warn(`${where}: ${problem}`);
        return [{ traceId, span }];
      });
    for (const { id, parts, warnings } of tracesOf(readSpans, ({ traceId }) => traceId, options)) {
      const { task, task_id, ...custom } = roots.get(id) ?? {};
      yield runOfSpans(parts.map(({ span }) => span), {
        id: id || input.stem,
        uniqueId: fromRandomId("agentzen", id),
        format: "agentzen",
        task: asString(task),
        taskId: asId(task_id),
        metadata: metadataOf({}, custom),
      }, warnings);
    }
  },
};

function isSpan(value: unknown): value is JsonObject {
  return isObject(value) && typeof value.name === "string" && typeof value.span_id === "string" &&
    "trace_id" in value && typeof value.start_time === "number";
}

/** Each span is one literal: spreading the shared fields would double the time that a large trace takes. */
function spanOf(span: JsonObject): Span {
  const [id, parentId, name] = [String(span.span_id), asId(span.parent_id), String(span.name)];
  const [start, end] = [milliseconds(span.start_time), milliseconds(span.end_time)];
  // An exception without a message is written as an empty string.
  const error = span.error === "" ? "failed" : errorText(span.error);
  const attributes = asObject(span.attributes);
  if (name === "llm:call") {
    return { kind: "model", id, parentId, name, start, end, error, ...modelCall(span) };
  }
  const output = asText(span.output);
  if (name.startsWith(TOOL)) {
    const input = "input" in attributes ? parseIfJson(attributes.input) : span.input ?? attributes;
    const call = { id: "", name: name.slice(TOOL.length), input };
    return { kind: "tool", id, parentId, name, start, end, error, call, output };
  }
  const decision = name.startsWith(DECISION)
    ? decisionOf(name.slice(DECISION.length), attributes)
    : undefined;
  return { kind: "step", id, parentId, name: decision?.name ?? name, start, end, error, decision, output };
}

function modelCall({ output, attributes }: JsonObject): Pick<ModelSpan, "request" | "reply" | "tools"> {
  const { text, model, token_usage } = isObject(output) ? output : { text: output } as JsonObject;
  return {
    request: asArray(asObject(attributes).prompts).map((prompt) => ({ role: "user", text: asText(prompt) })),
    reply: { role: "assistant", text: asText(text), model: asString(model), usage: parseUsage(token_usage) },
    tools: [],
  };
}

function decisionOf(name: string, attributes: JsonObject): Decision {
  const [options, chosen] = [asArray(attributes.options).map(asText), asText(attributes.chosen)];
  const confidence = asNumber(attributes.confidence);
  return confidence !== undefined && confidence >= 0 && confidence <= 1
    ? { name, options, chosen, confidence }
    : { name, options, chosen };
}

/** agentzen checks nothing that it is given. */
function problemWith(
  { name, options, chosen, confidence }: Decision,
  { attributes }: JsonObject,
): string | undefined {
  if (confidence === undefined && (asObject(attributes).confidence ?? undefined) !== undefined) {
    return `the confidence of ${name} is not a number from 0 to 1; left out`;
  }
  return options.includes(chosen) ? undefined : `the choice of ${name} is not among its options`;
}

function milliseconds(seconds: unknown): number | undefined {
  return typeof seconds === "number" && Math.abs(seconds) < 8.64e12 ? seconds * 1000 : undefined;
}
