import {
  asArray,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  withoutUndefined,
} from "../../model/json.ts";
import type { Outcome, Trajectory } from "../../model/trajectory.ts";
import { errorText } from "../../wire/message.ts";
import { fullestUsage, statedCost } from "../../wire/usage.ts";
import { eachRun, type Item, unpackItems } from "../each_run.ts";
import type { Format, Input } from "../format.ts";
import { isMessage } from "../messages/message.ts";
import { isAnswer, parseReply } from "../messages/reply.ts";
import { conversationIn, parseRequest } from "../messages/request.ts";
import { spendingIn } from "../messages/usage.ts";
import { givenMetadata } from "../metadata.ts";
import { givenOutcome } from "../outcome.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { asId } from "../values.ts";
import { withAgentDojoFacts } from "./agentdojo.ts";

const ANTHROPIC_BLOCKS = new Set<unknown>([
  "tool_use",
  "tool_result",
  "server_tool_use",
  "thinking",
  "redacted_thinking",
]);

export const anthropicMessages: Format = {
  detect: ({ head }) => head.some((value) => isConversation(value) && isAnthropic(asConversation(value))),
  read,
};

/** Any other list of messages: one of text alone fits every provider. */
export const openaiMessages: Format = {
  detect: ({ head }) =>
    head.some((value) => isMessage(value) || isConversation(value) || isConversations(value)),
  read,
};

function read(input: Input): Iterable<Trajectory> {
  if (input.head.some((value) => isConversation(value) || isConversations(value))) {
    const readItem = ({ value, name }: Item) =>
      isConversation(value) ? [readConversation(withAgentDojoFacts(asConversation(value)), name)] : undefined;
    return eachRun(input, readItem, isConversations);
  }
  const run = new RunBuilder();
  const messages = [
    ...unpackItems(input, run.leaveOut, "not a message", (value) => isMessage(value) && [value]),
  ];
  return [readConversation({ messages }, input.stem, run)];
}

function asConversation(value: unknown): JsonObject {
  return Array.isArray(value) ? { messages: value } : asObject(value);
}

function isConversation(value: unknown): boolean {
  return !isMessage(value) && asArray(conversationIn(asConversation(value))).some(isMessage);
}

function isConversations(value: unknown): boolean {
  return Array.isArray(value) && value.slice(0, 8).some(isConversation);
}

function isAnthropic(conversation: JsonObject): boolean {
  return Boolean(conversation.system) ||
    asObjects(conversation.messages).some(({ content }) =>
      asObjects(content).some(({ type }) => ANTHROPIC_BLOCKS.has(type))
    );
}

/** Reads the fields named here and no others, so that a benchmark's labels stay out. */
function readConversation(conversation: JsonObject, name: string, run = new RunBuilder()): Trajectory {
  const { steps, tools, model } = parseRequest(conversation, run.leaveOut);
  addAnswer(steps, conversation.response, run);
  for (const step of run.addAll(steps)) if (model && step.role === "assistant") step.model ??= model;
  run.addTools(tools);
  return run.finish({
    id: asId(conversation.id) ?? name,
    format: isAnthropic(conversation) ? "anthropic-messages" : "openai-messages",
    task: asString(conversation.task),
    taskId: asId(conversation.taskId ?? conversation.task_id ?? conversation.instance_id),
    metadata: givenMetadata(conversation.metadata ?? { model }),
    outcome: outcomeOf(conversation),
    totals: totalsOf(conversation, steps),
  });
}

/** A gateway's log has the answer beside the request. A script may have put its message on the list as well. */
function addAnswer(steps: StepDraft[], response: unknown, run: RunBuilder): void {
  const last = steps.at(-1);
  // Bare text beside a finished conversation may be a benchmark's answer key.
  if (!response || (!isObject(response) && last?.role === "assistant")) return;
  const { error } = asObject(response);
  if (isObject(response) && !error && !isAnswer(response)) {
    return run.skip('field "response"', "the conversation");
  }
  const answer: StepDraft = error && !isAnswer(response)
    ? { role: "assistant", error: errorText(error) }
    : parseReply(response);
  const isListed = last?.role === "assistant" && (last.text ?? "") === (answer.text ?? "");
  if (!isListed) return void steps.push({ ...answer, isNewlyRead: true });
  last.usage = fullestUsage(last.usage, answer.usage);
  last.cost ??= answer.cost;
  last.model ??= answer.model;
  last.stopReason ??= answer.stopReason;
}

/** What stands beside the messages is for the whole run, and counts where the replies have nothing of their own. */
function totalsOf(conversation: JsonObject, steps: StepDraft[]): Trajectory["totals"] {
  const { usage, cost = statedCost(conversation) } = spendingIn(conversation);
  const totals = withoutUndefined({
    usage: steps.some((step) => step.usage) ? undefined : usage,
    cost: steps.some((step) => step.cost) ? undefined : cost,
  });
  return totals.usage || totals.cost ? totals : undefined;
}

function outcomeOf({ outcome, success, resolved, reward }: JsonObject): Outcome | undefined {
  if (isObject(outcome)) return givenOutcome({ ...outcome, success: outcome.success ?? outcome.resolved });
  return givenOutcome({ success: success ?? resolved, reward: reward ?? outcome });
}
