// A model span's prompt and reply, wherever a convention or a vendor keeps them. The first source that has any counts.

import {
  asArray,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../../model/json.ts";
import type { Tool } from "../../../model/trajectory.ts";
import { parseMessages } from "../../messages/message.ts";
import { parseReply } from "../../messages/reply.ts";
import { parseRequest, parseSystem } from "../../messages/request.ts";
import { parseTools } from "../../messages/tools.ts";
import type { StepDraft } from "../../run_builder.ts";
import { replyText } from "../../spans/model_calls.ts";
import { unflatten } from "./flattened.ts";
import { spendingOf } from "./model_usage.ts";
import type { RawEvent } from "./raw_spans.ts";

const MESSAGE_EVENT = /^gen_ai\.(system|user|assistant|tool)\.message$/;
const MODEL_KEYS = ["gen_ai.response.model", "llm.model_name", "gen_ai.request.model", "ai.model.id"];
const STOP_REASON_KEYS = ["gen_ai.response.finish_reasons", "ai.response.finishReason", "llm.finish_reason"];

export function firstAttribute(attributes: JsonObject, ...keys: string[]): unknown {
  return attributes[keys.find((key) => attributes[key] !== undefined && attributes[key] !== "") ?? ""];
}

export function requestOf(attributes: JsonObject, events: RawEvent[]): StepDraft[] {
  const recorded = (key: string) => parseRequest(parseIfJson(attributes[key])).steps;
  const sources = [
    () => recorded("gen_ai.input.messages"),
    () => parseMessages(unflatten(attributes, "llm.input_messages").map(fromOpenInference)),
    () => parseMessages(unflatten(attributes, "gen_ai.prompt").map(fromIndexed)),
    () => parseMessages(events.filter(({ name }) => MESSAGE_EVENT.test(name)).map(fromEvent)),
    ...["ai.prompt.messages", "gcp.vertex.agent.llm_request", "gen_ai.prompt", "input.value"].map(
      (key) => () => recorded(key),
    ),
  ];
  const steps = sources.values().map((read) => read()).find((steps) => steps.length > 0) ?? [];
  return steps[0]?.role === "system"
    ? steps
    : [...parseSystem(attributes["gen_ai.system_instructions"]), ...steps];
}

export function replyOf(attributes: JsonObject, events: RawEvent[]): StepDraft {
  const sources = [
    () => firstChoice(parseIfJson(attributes["gen_ai.output.messages"])),
    () => unflatten(attributes, "llm.output_messages").map(fromOpenInference),
    () =>
      unflatten(attributes, "gen_ai.completion").slice(0, 1).map((entry) =>
        fromIndexed({ role: "assistant", ...asObject(entry) })
      ),
    () => events.filter(({ name }) => name === "gen_ai.choice").slice(0, 1).map(fromEvent),
    () => ({
      role: "assistant",
      content: firstAttribute(attributes, "ai.response.text", "ai.response.object", "ai.result.text") ?? "",
      reasoning: attributes["ai.response.reasoning"],
      toolCalls: parseIfJson(firstAttribute(attributes, "ai.response.toolCalls", "ai.result.toolCalls")),
    }),
    ...["gcp.vertex.agent.llm_response", "gen_ai.completion", "output.value"].map((key) => () =>
      parseIfJson(attributes[key])
    ),
  ];
  const said = sources.values().map((read) => parseReply(read())).find((reply) =>
    replyText(reply) || reply.reasoning
  );
  const stopReasons = firstAttribute(attributes, ...STOP_REASON_KEYS);
  return {
    ...said,
    role: "assistant",
    model: asString(firstAttribute(attributes, ...MODEL_KEYS)) ?? said?.model,
    stopReason: asString([parseIfJson(stopReasons)].flat()[0]) ?? said?.stopReason,
    ...spendingOf(attributes, said),
  };
}

export function toolsOf(attributes: JsonObject): Tool[] {
  const listed = firstAttribute(attributes, "gen_ai.tool.definitions", "ai.prompt.tools");
  if (listed) return parseTools(listed);
  const flattened = [
    ...asObjects(unflatten(attributes, "llm.tools")).map(({ tool }) => asObject(tool).json_schema),
    ...asObjects(unflatten(attributes, "llm.request.functions")).map((tool) => ({
      ...tool,
      parameters: parseIfJson(tool.parameters ?? tool.input_schema),
      input_schema: undefined,
    })),
  ];
  const body = firstAttribute(attributes, "gcp.vertex.agent.llm_request", "llm.invocation_parameters");
  return flattened.length > 0 ? parseTools(flattened) : parseRequest(parseIfJson(body)).tools;
}

/** Each output message is meant to be another choice, but some instrumentors write a reply's items as messages. */
function firstChoice(messages: unknown): unknown {
  const areChoices = asObjects(messages).filter(({ finish_reason }) => finish_reason).length > 1 &&
    asObjects(messages).every(({ parts }) => asObjects(parts).every(({ type }) => type === "text"));
  return areChoices ? asArray(messages)[0] : messages;
}

function fromOpenInference(entry: unknown): JsonObject {
  const message = asObject(asObject(entry).message);
  const parts = asObjects(message.contents).map(({ message_content }) => message_content);
  const { function_call_name: name, function_call_arguments_json: json } = message;
  return {
    role: "assistant",
    ...message,
    content: parts.length > 0 ? parts : structured(message.content),
    tool_calls: name
      ? [{ name, arguments: json }]
      : asObjects(message.tool_calls).map(({ tool_call }) => tool_call),
  };
}

function fromIndexed(entry: unknown): JsonObject {
  const message = asObject(entry);
  return { role: "user", ...message, content: structured(message.content ?? message.user) };
}

function fromEvent({ name, attributes, body }: RawEvent): JsonObject {
  const fields = { ...attributes, ...asObject(parseIfJson(body ?? attributes["gen_ai.event.content"])) };
  const inner = parseIfJson(fields.message);
  const message = isObject(inner) ? inner : { content: fields.message, ...fields };
  return {
    role: name.match(MESSAGE_EVENT)?.[1] ?? "assistant",
    tool_call_id: message.id,
    finish_reason: fields.finish_reason,
    ...message,
    content: structured(message.content),
    tool_calls: parseIfJson(message.tool_calls ?? fields.tool_calls),
  };
}

/** An attribute cannot hold a list of parts, so it holds their JSON. Other JSON is just what was said. */
function structured(content: unknown): unknown {
  const parts = asString(content)?.startsWith("[{") ? asObjects(parseIfJson(content)) : [];
  const isPart = (part: JsonObject) =>
    /^(\w*text|\w*image\w*|tool_use|tool_result|thinking)$/.test(String(part.type)) ||
    (Object.keys(part).length === 1 && Boolean(part.text ?? part.toolUse ?? part.toolResult));
  return parts.length > 0 && parts.every(isPart) ? parts : content ?? "";
}
