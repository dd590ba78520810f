// Qwen Code's sessions: lines linked as Claude Code's are, around messages in Gemini's shape.

import { asObject, asObjects, asString, isObject, type JsonObject } from "../../model/json.ts";
import { gemini } from "../../wire/dialects.ts";
import { readUsage, usageOf } from "../../wire/usage.ts";
import { ofType } from "../../wire/message.ts";
import { warnIn } from "../beside.ts";
import { allItems, firstItems } from "../each_run.ts";
import type { Format, Input } from "../format.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { threadsOfTree, type TreeEntry } from "../session_trees.ts";
import { compaction, runOfSession, type SessionThread } from "../sessions.ts";
import { asText, asTime, exitError } from "../values.ts";

function isLogLine(value: unknown): boolean {
  return isObject(value) && "sessionId" in value && "uuid" in value &&
    (Array.isArray(asObject(value.message).parts) || isObject(value.systemPayload));
}

export const qwenCode: Format = {
  detect: (input) => firstItems(input).some(isLogLine),
  read(input) {
    const run = new RunBuilder();
    const firstLineOf = (log: Input) => asObject(firstItems(log).find(isLogLine));
    // Only the session's own log says which model a sub-agent had.
    const models = new Map<unknown, string>();
    const own = threadsIn(input, run, run.warn, models);
    const subAgents = input.parts.map((part) => {
      const steps = threadsIn(part, run, warnIn(part, run.warn), models).flatMap(({ steps }) => steps);
      const { agentId, agentName } = firstLineOf(part);
      for (const step of steps) if (step.role === "assistant") step.model ??= models.get(agentId);
      return { label: asString(agentName), steps };
    });
    const { sessionId, agentId, version, gitBranch: branch, cwd } = firstLineOf(input);
    const id = asString(agentId ?? sessionId);
    return runOfSession(run, [...own, ...subAgents], {
      id: id ?? input.stem,
      idScope: id && "qwen-code",
      format: "qwen-code",
      stated: { version, branch, cwd },
    });
  },
};

function eventIn({ systemPayload }: JsonObject): JsonObject {
  return asObject(asObject(systemPayload).uiEvent);
}

function callOf(event: JsonObject): Omit<StepDraft, "role"> {
  const { input_token_count: input, output_token_count: output, total_token_count: total } = event;
  const usage = usageOf({
    input,
    output,
    total,
    cacheRead: event.cached_content_token_count,
    reasoning: event.thoughts_token_count,
  });
  return { model: asString(event.model), usage };
}

function threadsIn(
  log: Input,
  run: RunBuilder,
  warn: (message: string) => void,
  subAgentModels: Map<unknown, string>,
): SessionThread[] {
  const entries: TreeEntry[] = [];
  /** The latest model call that no reply has claimed. A compaction has no other record of its tokens. */
  let unclaimed: Omit<StepDraft, "role"> = {};
  let reply: StepDraft | undefined;
  for (const { value, where } of allItems(log, warn)) {
    const line = asObject(value);
    const event = eventIn(line);
    const end = asTime(line.timestamp);
    const messageId = `qwen-${asObject(line.forkedFrom).messageUuid ?? line.uuid}-${end}`;
    let steps: StepDraft[] = [];
    if (line.type === "assistant") {
      const said = { ...replyOf(line), messageId, end };
      unclaimed = {};
      // A sub-agent's calls follow its reply on lines of their own.
      if (reply && !said.usage && !said.text) reply.toolCalls?.push(...said.toolCalls ?? []);
      else steps = [reply = said];
    } else if (line.type === "user" || line.type === "tool_result") {
      steps = promptOrResults(line).map((step) => ({ ...step, end }));
      reply = undefined;
    } else if (line.type !== "system") run.skip(ofType("line", line.type), where);
    else if (line.subtype === "chat_compression") {
      const [summary] = asObjects(asObject(line.systemPayload).compressedHistory).flatMap((item) =>
        gemini.readItem(item)
      );
      steps = compaction(summary?.text, { ...unclaimed, messageId, end });
    } else if (event.subagent_name === undefined) {
      if (event["event.name"] === "qwen-code.api_response") unclaimed = callOf(event);
      if (event["event.name"] === "qwen-code.api_error") {
        const error = asText(event.error_message ?? event.error) || "The call failed.";
        steps = [{ role: "assistant", model: asString(event.model), error, end }];
      }
    } else if (event.model) subAgentModels.set(event.subagent_id, String(event.model));
    entries.push({ id: line.uuid, parent: line.parentUuid, steps });
  }
  return threadsOfTree(entries);
}

function replyOf({ message, model, usageMetadata }: JsonObject): StepDraft {
  return {
    ...gemini.readItem({ role: "model", parts: asObject(message).parts }).at(-1),
    role: "assistant",
    model: asString(model),
    usage: readUsage(usageMetadata),
  };
}

function promptOrResults({ type, subtype, provenance = "real_user", message, toolCallResult }: JsonObject) {
  const { status } = asObject(toolCallResult);
  const isTyped = subtype === "mid_turn_user_message" ||
    (type === "user" && !subtype && provenance === "real_user");
  return gemini.readItem({ role: "user", parts: asObject(message).parts }).map((step): StepDraft => {
    if (step.role !== "tool") return { ...step, injected: !isTyped };
    const code = step.name === "run_shell_command" && step.text.slice(-400).match(/^Exit Code: (\d+)/m)?.[1];
    const hasFailed = status === "error" || status === "cancelled";
    return { ...step, error: exitError(code) ?? step.error ?? (hasFailed ? step.text || status : undefined) };
  });
}
