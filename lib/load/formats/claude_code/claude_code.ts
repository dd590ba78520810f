import { HindcastError } from "../../../model/error.ts";
import { asObject, asString, isObject, type JsonObject } from "../../../model/json.ts";
import type { Step } from "../../../model/trajectory.ts";
import { warnIn } from "../../beside.ts";
import type { Format, Input } from "../../format.ts";
import { RunBuilder } from "../../run_builder.ts";
import { fromSession } from "../../unique_id.ts";
import { copied, logLineOf, typedText } from "./log_line.ts";
import { ClaudeCodeShortcut } from "./shortcut.ts";
import { addSideCalls, isSideCallFile } from "./side_calls.ts";
import { describeSubAgents } from "./sub_agents.ts";
import { Conversation, Transcript } from "./transcript.ts";

const NAME = "claude-code";

const USUAL_OPENING =
  /^\{"(parentUuid":(null|"[\w-]+"),"isSidechain"|type":"(file-history-snapshot|queue-operation|permission-mode)","|type":"summary","summary":"[^"]*","leafUuid")/;
/** Many such lines can come before the first message. */
const BOOKKEEPING_OPENING =
  /^\{"type":"(mode|api-request-route|custom-title|fork-context-ref)",[^{]*"(sessionId|parentSessionId)":"/;

function isLogLine(value: unknown): boolean {
  if (!isObject(value) || typeof value.type !== "string") return false;
  if (value.type === "summary") return "leafUuid" in value;
  if (value.type === "file-history-snapshot" || value.type === "queue-operation") return true;
  return "sessionId" in value && ("uuid" in value || "message" in value) ||
    ("parentUuid" in value && "uuid" in value);
}

function agentIdOf({ stem }: Input): string {
  return stem.replace(/^agent-|\.meta$/g, "");
}

function sessionIdOf({ head }: Input): string | undefined {
  return head.map((line) => asString(asObject(line).sessionId)).find(Boolean);
}

function isSubAgentLog(input: Input): boolean {
  return /^\{"parentUuid":[^,]+,"isSidechain":true,[^{]*"agentId":/.test(input.opening) ||
    input.opening.startsWith('{"type":"fork-context-ref"') ||
    (input.stem.startsWith("agent-") && asObject(input.head[0]).isSidechain === true);
}

function buildSteps(transcript: Transcript, metas: Map<string, JsonObject>, outline: boolean): RunBuilder {
  const run = new RunBuilder();
  const numbers = new Map<Conversation, number>([[transcript.main, 0]]);
  const models = new Map<string, string>();
  for (const entry of transcript.entries) {
    const { conversation, messageId, model } = entry;
    entry.thread = numbers.get(conversation) ?? numbers.getOrInsert(conversation, run.addThread());
    // An outline is summed up and dropped. A whole run lives on, and must not hold the log's text.
    if (outline) run.addToOutline(entry);
    else {
      const step = run.add(entry);
      if (messageId) step.messageId = copied(messageId);
      if (model) step.model = models.getOrInsertComputed(model, copied);
    }
  }
  if (numbers.size > 1) describeSubAgents(transcript, numbers, metas, run.threads);
  return run;
}

function addFile(
  transcript: Transcript,
  input: Input,
  outline: boolean,
  warn: (message: string) => void,
): void {
  for (const { value } of input.records(warn, new ClaudeCodeShortcut(transcript, outline))) {
    // `jq --slurp` makes one list of a log.
    for (const record of Array.isArray(value) ? value : [value]) transcript.add(logLineOf(record));
  }
}

/** The first thing typed; failing that the first slash command that the model answered. */
function taskOf(steps: Step[]): string | undefined {
  const prompts = steps.filter(({ role, thread }) => role === "user" && thread === 0);
  const typed = prompts.find(({ injected }) => !injected);
  if (typed) return typedText(typed.text);
  const answer = steps.findIndex(({ role }) => role === "assistant");
  const command = prompts.findLast(({ index, text }) => index < answer && text.includes("<command-name>"));
  const field = (tag: string) => command?.text.split(`<${tag}>`)[1]?.split("</")[0] ?? "";
  return `${field("command-name")} ${field("command-args")}`.trim() || undefined;
}

export const claudeCode: Format = {
  detect: (input) =>
    USUAL_OPENING.test(input.opening) || BOOKKEEPING_OPENING.test(input.opening) ||
    input.head.some((value) => isLogLine(Array.isArray(value) ? value[0] : value)),

  *read(input, { outline = false }) {
    const warnings: string[] = [];
    const transcript = new Transcript();
    const isAlone = isSubAgentLog(input);
    transcript.startFile(isAlone ? transcript.main : undefined);
    addFile(transcript, input, outline, (message) => warnings.push(message));
    const { firstMessage } = transcript;
    const metas = new Map<string, JsonObject>();
    for (const part of input.parts) {
      const warn = warnIn(part, (message) => warnings.push(message));
      if (part.stem.endsWith(".meta")) metas.set(agentIdOf(part), asObject(part.head[0]));
      else if (isSideCallFile(part)) addSideCalls(transcript, part, warn);
      else {
        transcript.startFile(new Conversation(agentIdOf(part)));
        addFile(transcript, part, outline, warn);
      }
    }
    if (transcript.entries.length === 0 && warnings.length) {
      throw new HindcastError(`no message could be read; ${warnings[0]}.`);
    }
    if (transcript.entries.length === 0) return;
    // In order of time, so that no step's number changes as the files grow.
    if (input.parts.length) transcript.entries.sort((a, b) => a.order - b.order || 0);
    const run = buildSteps(transcript, metas, outline);
    warnings.forEach(run.warn);
    const session = transcript.sessionId ?? sessionIdOf(input);
    const { agentId } = transcript.main;
    yield run.finish({
      id: isAlone ? `agent-${agentId ?? agentIdOf(input)}` : session ?? input.stem,
      // A sub-agent's log has its parent's session id, and may open with its parent's first message.
      uniqueId: fromSession(isAlone ? `claude-code-agent-${agentId}` : NAME, session, firstMessage),
      format: NAME,
      task: taskOf(run.steps),
    });
  },
};
