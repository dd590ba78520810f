import { asNumber, asObject, isObject, type JsonObject } from "../../../model/json.ts";
import type { UsageAndCost } from "../../../model/summary.ts";
import { toolCall, toolResult } from "../../../wire/message.ts";
import { readUsage } from "../../../wire/usage.ts";
import { parseReply } from "../../messages/reply.ts";
import { parseTools } from "../../messages/tools.ts";
import type { RunBuilder, StepDraft } from "../../run_builder.ts";
import { asText, asTime, exitError } from "../../values.ts";

const BOOKKEEPING = new Set<unknown>([
  "null",
  "recall",
  "change_agent_state",
  "agent_state_changed",
  "condensation_request",
  "initialize",
  "start",
]);

export function isV0Event(value: unknown): value is JsonObject {
  if (!isObject(value) || !("source" in value || "timestamp" in value)) return false;
  return typeof value.action === "string"
    ? isObject(value.args)
    : typeof value.observation === "string" && "content" in value;
}

export function stepsOfV0(events: JsonObject[], run: RunBuilder): StepDraft[] {
  const steps: StepDraft[] = [];
  const replies = new Map<unknown, StepDraft>();
  const callIds = new Map<unknown, string>();
  let spent: JsonObject = {};
  for (const event of events) {
    if (BOOKKEEPING.has(event.action ?? event.observation)) continue;
    const end = asTime(event.timestamp);
    if (event.action === "system") run.addTools(parseTools(asObject(event.args).tools));
    if (event.observation) {
      steps.push({ ...observationOf(event, callIds.get(event.cause)), end });
      continue;
    }
    const draft = actionOf(event);
    const call = draft.toolCalls?.[0];
    if (call) callIds.set(event.id, call.id ||= `action-${event.id}`);
    // Each of a reply's calls is an action of its own, with a copy of the whole response.
    const responseId = asObject(asObject(event.tool_call_metadata).model_response).id;
    const reply = replies.get(responseId);
    if (reply && call && !reply.toolCalls?.some(({ id }) => id === call.id)) {
      reply.toolCalls?.push(call);
      continue;
    }
    const metrics = isObject(event.llm_metrics) ? event.llm_metrics : spent;
    const { usage, cost } = spentSince(spent, metrics);
    const step = { ...draft, usage: draft.usage ?? usage, cost: cost ?? draft.cost, end };
    spent = metrics;
    steps.push(step);
    if (responseId) replies.set(responseId, step);
  }
  return steps;
}

/** `llm_metrics` is a running total. A reply without a tool call has no other record of its tokens. */
function spentSince(before: JsonObject, after: JsonObject): UsageAndCost {
  const rise = (from: unknown, to: unknown) => Math.max((asNumber(to) ?? 0) - (asNumber(from) ?? 0), 0);
  const [earlier, later] = [before, after].map((metrics) => asObject(metrics.accumulated_token_usage));
  const usage = readUsage(
    Object.fromEntries(Object.keys(later).map((key) => [key, rise(earlier[key], later[key])])),
  );
  return {
    usage: usage?.input ? usage : undefined,
    cost: rise(before.accumulated_cost, after.accumulated_cost) || undefined,
  };
}

function actionOf({ action, source, args: given, tool_call_metadata }: JsonObject): StepDraft {
  const { thought, ...args } = asObject(given);
  if (action === "system") return { role: "system", text: asText(args.content) };
  if (action === "condensation") return { role: "user", text: asText(args.summary), injected: true };
  if (action === "message") {
    return { role: source === "agent" ? "assistant" : "user", text: asText(args.content) };
  }
  if (source !== "agent") {
    return { role: "span", name: `${source}'s ${action}`, text: asText(args.command ?? args) };
  }

  const { function_name, tool_call_id, model_response } = asObject(tool_call_metadata);
  const reply = parseReply(model_response);
  // `args` is what OpenHands made of the call; the response has what the model wrote.
  const call = reply.toolCalls?.find(({ id }) => id === tool_call_id) ??
    toolCall(tool_call_id, function_name ?? action, args);
  return { ...reply, text: reply.text || asText(thought), toolCalls: [call] };
}

function observationOf(event: JsonObject, causeId: string | undefined): StepDraft {
  const { observation, content, extras, tool_call_metadata } = event;
  const text = asText(content);
  const id = causeId ?? asObject(tool_call_metadata).tool_call_id;
  const failed = observation === "error" || observation === "user_rejected" ||
    asObject(extras).error === true ||
    text.startsWith("ERROR:\n");
  if (!id) return { role: "span", name: String(observation), text, error: failed ? text : undefined };
  const result = toolResult(id, text, { failed });
  const code = asObject(asObject(extras).metadata).exit_code ?? asObject(extras).exit_code;
  return { ...result, error: result.error ?? exitError(code) };
}
