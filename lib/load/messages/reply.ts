import {
  asArray,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  withoutUndefined,
} from "../../model/json.ts";
import { callText } from "../../model/steps.ts";
import type { ToolCall } from "../../model/trajectory.ts";
import type { Message, Reply } from "../../wire/dialect.ts";
import { bedrock, gemini, ollama, openaiChat, openaiResponses } from "../../wire/dialects.ts";
import { joinReplies } from "../../wire/message.ts";
import { fullestUsage, statedCost, withTier } from "../../wire/usage.ts";
import type { StepDraft } from "../run_builder.ts";
import { asText } from "../values.ts";
import { isMessage, parseMessage } from "./message.ts";
import { parseUsage } from "./usage.ts";

/** A model's answer as logs record it: a provider's body, LangChain's result, messages or bare text. */
export function parseReply(value: unknown): StepDraft {
  const reply = isObject(value) ? readBody(value) : readMessages(value);
  const { usage_metadata, usage } = asObject(value);
  return withoutUndefined({
    ...reply,
    role: "assistant",
    usage: reply.usage ?? parseUsage(usage_metadata ?? usage),
    hasUnknownRole: undefined,
    isNewlyRead: undefined,
  });
}

/** Whether a value is a model's answer, and not some other object that `parseReply` would take for its text. */
export function isAnswer(value: unknown): boolean {
  const { generations, message, output } = asObject(value);
  return Boolean(generations) || [value, message, asObject(output).message].some(isMessage);
}

function readBody(body: JsonObject): Reply | StepDraft {
  if (asObjects(body.choices)[0]?.text) {
    return { ...openaiChat.readReply(body), text: asText(asObjects(body.choices)[0].text) };
  }
  if (body.choices) return openaiChat.readReply(body);
  if (body.candidates) return gemini.readReply(body);
  // Google's ADK lifts the first candidate to the top.
  if (asObject(body.content).parts) return gemini.readReply({ ...body, candidates: [body] });
  if (body.generations) return readGenerations(body);
  if (asObject(body.output).message) return bedrock.readReply(body);
  if (asObjects(body.output).some(({ type }) => type)) return openaiResponses.readReply(body);
  if (isMessage(body) || body.tool_calls || body.toolCalls) {
    return readMessages({ content: body.text, ...body, role: "assistant" });
  }
  if (body.message && "eval_count" in body) return ollama.readReply(body);
  const inner = body.message ?? body.messages ?? body.output ?? body.completion;
  if (inner !== undefined) return parseReply(inner);
  return readMessages(Object.keys(body).length > 0 ? asText(body) : "");
}

function readGenerations({ generations, llm_output }: JsonObject): StepDraft {
  const { message, text, generation_info } = asObject(asArray(generations).flat()[0]);
  const reply = readMessages(message ?? text);
  const { token_usage, tokenUsage, usage, model_name, service_tier } = asObject(llm_output);
  const counts = token_usage ?? tokenUsage ?? usage;
  return {
    ...reply,
    model: reply.model ?? asString(model_name),
    stopReason: reply.stopReason ?? asString(asObject(generation_info).finish_reason),
    usage: withTier(fullestUsage(reply.usage, parseUsage(counts)), service_tier),
    cost: reply.cost ?? statedCost(counts),
  };
}

function readMessages(value: unknown): StepDraft {
  const list = Array.isArray(value) ? value : [value];
  const isParts = list.length === 0 || asObjects(value).some(({ type }) => type);
  const messages = list.some(isMessage) && !asObjects(value).some(({ type }) => type === "tool_call")
    ? list
    : [{ role: "assistant", content: isParts ? value : asText(value) }];
  const said = messages.flatMap(parseMessage).filter(({ role }) => role === "assistant");
  return joinReplies(said as Message[])[0] ?? { role: "assistant" };
}

/** A reply as text alone, for calls that are not the run's own. */
export function saidAndCalled(text: string | undefined, calls: readonly ToolCall[] = []): string {
  return [text, ...calls.map(callText)].filter(Boolean).join("\n");
}
