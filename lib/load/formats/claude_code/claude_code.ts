import { HindcastError } from "../../../model/error.ts";
import { asObject, asObjects, asString, isObject, type JsonObject } from "../../../model/json.ts";
import type { Step } from "../../../model/trajectory.ts";
import { ofType } from "../../../wire/message.ts";
import { warnIn } from "../../beside.ts";
import { firstItems } from "../../each_run.ts";
import type { Format, Input } from "../../format.ts";
import { metadataOf } from "../../metadata.ts";
import { rewoundThread, RunBuilder } from "../../run_builder.ts";
import { taskIn } from "../../task.ts";
import { fromSession } from "../../unique_id.ts";
import { isBookkeeping } from "./messages.ts";
import { Conversation, Session } from "./session.ts";
import { addSideCalls, isSideCallFile } from "./side_calls.ts";
import { describeSubAgents } from "./sub_agents.ts";
import type { Turn } from "./turns.ts";

const NAME = "claude-code";

const USUAL_OPENING =
  /^\{"(parentUuid":(null|"[\w-]+"),"isSidechain"|type":"(file-history-snapshot|queue-operation|permission-mode)","|type":"summary","summary":"[^"]*","leafUuid")/;
/** Many such lines can come before the first message. */
const BOOKKEEPING_OPENING =
  /^\{"type":"(mode|api-request-route|custom-title|fork-context-ref)",[^{]*"(sessionId|parentSessionId)":"/;

const SAYING = [
  "message",
  "content",
  "text",
  "parts",
  "data",
  "payload",
  "prompt",
  "input",
  "output",
  "result",
];

function isLogLine(value: unknown): boolean {
  if (!isObject(value) || typeof value.type !== "string") return false;
  if (value.type === "summary") return "leafUuid" in value;
  if (value.type === "file-history-snapshot" || value.type === "queue-operation") return true;
  return "sessionId" in value && ("uuid" in value || "message" in value) ||
    ("parentUuid" in value && "uuid" in value);
}

/** Other agents have copied the log's outer fields, and put messages of their own shape inside. */
function isOtherAgents(line: unknown): boolean {
  const { message } = asObject(line);
  return isObject(message) && "parts" in message && !("content" in message);
}

function agentIdOf({ stem }: Input): string {
  return stem.replace(/^agent-|\.meta$/g, "");
}

function isSubAgentLog(input: Input): boolean {
  return /^\{"parentUuid":[^,]+,"isSidechain":true,[^{]*"agentId":/.test(input.opening) ||
    input.opening.startsWith('{"type":"fork-context-ref"') ||
    (input.stem.startsWith("agent-") && asObject(input.head[0]).isSidechain === true);
}

function addSteps(run: RunBuilder, session: Session, metas: Map<string, JsonObject>): void {
  const numbers = new Map<Conversation, number>([[session.main, 0]]);
  const rewound = session.turns.rewound();
  const branches = new Map<Turn, number>();
  for (const entry of session.entries) {
    const branch = rewound.get(entry.turn);
    entry.thread = branch
      ? branches.getOrInsertComputed(branch, () => run.addThread(rewoundThread(0)))
      : numbers.get(entry.conversation) ?? numbers.getOrInsert(entry.conversation, run.addThread());
    run.add(entry);
  }
  if (numbers.size > 1) describeSubAgents(session, numbers, metas, run.threads);
}

function addFile(session: Session, input: Input, run: RunBuilder, warn: (message: string) => void): void {
  const addLine = (line: JsonObject, number: number) => {
    if (session.add(line) || isBookkeeping(line)) return;
    // Each version adds bookkeeping of its own, so only a line that says something is missed.
    if (SAYING.some((field) => field in line)) run.skip(ofType("line", line.type), `line ${number}`);
  };
  for (const { value, line } of input.records(warn)) {
    // `jq --slurp` makes one list of a log.
    if (Array.isArray(value)) asObjects(value).forEach((each) => addLine(each, line));
    else addLine(asObject(value), line);
  }
  session.addQueuedPrompts(false);
}

/** The first thing typed; failing that the first slash command that the model answered. */
function taskOf(steps: Step[]): string | undefined {
  const prompts = steps.filter(({ role, thread }) => role === "user" && thread === 0);
  const typed = prompts.find(({ injected }) => !injected);
  if (typed) return taskIn(typed.text);
  const answer = steps.findIndex(({ role }) => role === "assistant");
  const command = prompts.findLast(({ index, text }) => index < answer && text.includes("<command-name>"));
  const field = (tag: string) => command?.text.split(`<${tag}>`)[1]?.split("</")[0] ?? "";
  return `${field("command-name")} ${field("command-args")}`.trim() || undefined;
}

export const claudeCode: Format = {
  detect(input) {
    if (USUAL_OPENING.test(input.opening) || BOOKKEEPING_OPENING.test(input.opening)) return true;
    const lines = firstItems(input);
    return lines.some(isLogLine) && !lines.some(isOtherAgents);
  },

  *read(input) {
    const run = new RunBuilder();
    const session = new Session();
    const isAlone = isSubAgentLog(input);
    session.startFile(isAlone ? session.main : undefined);
    addFile(session, input, run, run.warn);
    const { firstMessage } = session;
    const metas = new Map<string, JsonObject>();
    for (const part of input.parts) {
      const warn = warnIn(part, run.warn);
      if (part.stem.endsWith(".meta")) metas.set(agentIdOf(part), asObject(part.head[0]));
      else if (isSideCallFile(part)) addSideCalls(session, part, warn);
      else {
        session.startFile(new Conversation(agentIdOf(part)));
        addFile(session, part, run, warn);
      }
    }
    if (session.entries.length === 0 && run.warnings.length) {
      throw new HindcastError(`no message could be read; ${run.warnings[0]}.`);
    }
    if (session.entries.length === 0 && !run.hasSkipped) return;
    // In order of time, so that no step's number changes as the files grow.
    if (input.parts.length) session.entries.sort((a, b) => a.order - b.order || 0);
    addSteps(run, session, metas);
    const stated = session.lastPrompt ?? asObjects(input.head).find((line) => asString(line.sessionId)) ?? {};
    const sessionId = asString(stated.sessionId);
    const { agentId } = session.main;
    const { version, gitBranch: branch, cwd } = stated;
    yield run.finish({
      id: isAlone ? `agent-${agentId ?? agentIdOf(input)}` : sessionId ?? input.stem,
      // A sub-agent's log has its parent's session id, and may open with its parent's first message.
      uniqueId: fromSession(isAlone ? `claude-code-agent-${agentId}` : NAME, sessionId, firstMessage),
      format: NAME,
      statesCalls: true,
      task: taskOf(run.steps),
      metadata: metadataOf({ agent: NAME, version, branch, cwd }),
    });
  },
};
