// The chats of Cursor's editor, in its `state.vscdb`. A chat lists its bubbles: a prompt, a thought, a text or a call.

import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../../model/json.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { toolCall, toolResult } from "../../../wire/message.ts";
import { usageOf } from "../../../wire/usage.ts";
import { Database, hasTables, objectIn } from "../../database.ts";
import type { Format } from "../../format.ts";
import { RunBuilder, type StepDraft } from "../../run_builder.ts";
import { eachSession, runOfSession } from "../../sessions.ts";
import { asText, asTime, exitError } from "../../values.ts";

const PROMPT = 1;
const REPLY = 2;

/** The rows that are chats. A range of keys uses the index, where `like` would read every row. */
export const CHAT_ROWS = "from cursorDiskKV where key > 'composerData:' and key < 'composerData;'";

export const cursorEditor: Format = {
  detect: (input) => hasTables(input, "cursorDiskKV"),
  *read(input) {
    using database = Database.of(input);
    // A chat that changes gets a new row, so the latest comes first.
    const ids = database.rows(`select key ${CHAT_ROWS} order by rowid desc`).map(({ key }) =>
      asText(key).split(":")[1]
    );
    const valueOf = (key: string) =>
      objectIn(database.rows("select value from cursorDiskKV where key = ?", key)[0]?.value);
    yield* eachSession(ids, (id) => id, (id) => readChat(id, valueOf));
  },
};

function readChat(id: string, valueOf: (key: string) => JsonObject): Trajectory[] {
  const run = new RunBuilder();
  const chat = valueOf(`composerData:${id}`);
  const listed = asObjects(chat.fullConversationHeadersOnly).map(({ bubbleId }) =>
    valueOf(`bubbleId:${id}:${bubbleId}`)
  );
  const steps: StepDraft[] = [];
  let model = asString(asObject(chat.modelConfig).modelName);
  for (const [place, bubble] of (listed.length > 0 ? listed : asObjects(chat.conversation)).entries()) {
    const end = asTime(bubble.createdAt) ?? (place === 0 ? asTime(chat.createdAt) : undefined);
    model = asString(asObject(bubble.modelInfo).modelName) ?? model;
    if (bubble.type === PROMPT) steps.push({ role: "user", text: asText(bubble.text), end });
    else if (bubble.type === REPLY) {
      addToReply(steps, bubble, { model: model === "default" ? undefined : model, end });
    } else run.skip("bubble", `bubble ${place}`);
  }
  const cwd = asObject(asObject(chat.workspaceIdentifier).uri).fsPath;
  return runOfSession(run, [{ steps }], { id, idScope: "cursor", format: "cursor", stated: { cwd } });
}

function addToReply(steps: StepDraft[], bubble: JsonObject, facts: Pick<StepDraft, "model" | "end">): void {
  const text = asText(bubble.text);
  const thought = asText(asObject(bubble.thinking).text);
  const tool = asObject(bubble.toolFormerData);
  const { inputTokens: input, outputTokens: output } = asObject(bubble.tokenCount);
  if (!text && !thought && !tool.name && !input) return;
  if (steps.at(-1)?.role !== "assistant") steps.push({ role: "assistant", toolCalls: [] });
  const reply = Object.assign(steps.at(-1)!, facts);
  reply.text = [reply.text, text].filter(Boolean).join("\n\n");
  reply.reasoning = [reply.reasoning, thought].filter(Boolean).join("\n\n");
  if (input || output) reply.usage = usageOf({ input, output });
  if (!tool.name) return;
  reply.toolCalls!.push(toolCall(tool.toolCallId, tool.name, tool.rawArgs || tool.params));
  if (tool.status !== "loading") {
    steps.push({ ...resultOf(tool), end: asTime(bubble.completedAtMs) ?? facts.end });
  }
}

function resultOf({ toolCallId, status, result, error, userDecision }: JsonObject): StepDraft {
  const returned = parseIfJson(result);
  const { output, contents, exitCode, exitCodeV2 = exitCode } = asObject(returned);
  const problem = parseIfJson(error);
  const reason = isObject(problem)
    ? problem.modelVisibleErrorMessage ?? problem.clientVisibleErrorMessage
    : problem;
  const text = asString(output ?? contents) ?? (asText(result) || asText(reason));
  const failed = status === "error" || status === "cancelled" || userDecision === "rejected";
  const step = toolResult(toolCallId, text, { failed });
  return { ...step, error: step.error ?? exitError(exitCodeV2) };
}
