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
import { allItems, firstItems } from "../each_run.ts";
import type { Format } from "../format.ts";
import { parseUsage } from "../messages/usage.ts";
import { metadataOf } from "../metadata.ts";
import type { ModelSpan, Span } from "../spans/span.ts";
import { runOfSpans } from "../spans/trace.ts";
import { Traces } from "../spans/traces.ts";
import { fromRandomId } from "../unique_id.ts";
import { asId, asText } from "../values.ts";

const DECISION = "agent:decision:";
const TOOL = "tool:";

export const agentzen: Format = {
  detect: (input) => firstItems(input).some(isSpan),
  *read(input) {
    const traces = new Traces<Span>();
    const roots = new Map<string, JsonObject>();
    for (const { value, where } of allItems(input, traces.warn)) {
      if (!isSpan(value)) {
        traces.warn(`${where}: not a span; skipped`);
        continue;
      }
      const [id, span] = [asId(value.trace_id) ?? "", spanOf(value)];
      if (!value.parent_id && !roots.has(id)) roots.set(id, asObject(value.attributes));
      const problem = span.kind === "step" && span.decision && problemWith(span.decision, value);
      if (problem) traces.warn(`${where}: ${problem}`);
      traces.add(id, span);
    }
    for (const { id, parts, warnings } of traces.take()) {
      const root = roots.get(id);
      const uniqueId = fromRandomId("agentzen", id);
      const facts = {
        id: id || input.stem,
        uniqueId,
        format: "agentzen",
        task: asString(root?.task),
        taskId: asId(root?.task_id),
      };
      yield runOfSpans(
        parts,
        { ...facts, metadata: metadataOf({}, { ...root, task_id: undefined }) },
        warnings,
      );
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
