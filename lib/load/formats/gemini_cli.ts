import { asArray, asObject, asObjects, asString, isObject, type JsonObject } from "../../model/json.ts";
import { gemini } from "../../wire/dialects.ts";
import { ofType, toolCall, toolResult } from "../../wire/message.ts";
import { warnIn } from "../beside.ts";
import { allItems, firstItems } from "../each_run.ts";
import type { Format, Input } from "../format.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { addStamped } from "../stamped.ts";
import { type FirstMessage, fromSession } from "../unique_id.ts";
import { asText, asTime, exitError } from "../values.ts";

const INJECTED =
  /^\s*(<session_context>|<state_snapshot>|This is the Gemini CLI\.|Here is (the|a summary of changes in the) user's editor context|System: )/;
const LAST_WARNING = /^You have [^.]{1,60}\. You have one final chance to complete the task/;

/** The type of what stands in for a reply that was rewound. */
const REWOUND = "rewound reply";
const NOTICES = new Set<unknown>(["info", "warning"]);

interface Session {
  id: string;
  uniqueId?: string;
  messages: JsonObject[];
}

export const geminiCli: Format = {
  detect: (input) =>
    // A header in a list would be one of several whole sessions.
    input.head.some(isHeader) ||
    firstItems(input).some((value) => isPatch(value) || asObject(value).type === "gemini"),
  *read(input) {
    const run = new RunBuilder();
    const main = readSession(input, run.leaveOut);
    const subagents = input.parts.map((part) => readSession(part, warnIn(part, run.warn)));
    const calls = main.messages.flatMap(({ toolCalls }) => asObjects(toolCalls));
    for (const { id } of subagents) {
      const { name, args } = calls.find(({ agentId }) => agentId === id) ?? {};
      run.addThread({ label: asString(asObject(args).agent_name ?? name), parent: 0 });
    }
    addStamped(run, [main, ...subagents].map(({ messages }) => stepsOf(messages, run)));
    const { id, uniqueId } = main;
    yield run.finish({ id, uniqueId, format: "gemini-cli", metadata: { agent: "gemini-cli" } });
  },
};

function isHeader(value: unknown): boolean {
  return isObject(value) && typeof value.sessionId === "string" && "projectHash" in value;
}

function isPatch(value: unknown): boolean {
  return isObject(value) && (isObject(value.$set) || "$rewindTo" in value);
}

/**
 * Plays the file's edits through, as the CLI does when it resumes. A `$patch` is the exception: it shortens what the
 * model is shown from then on, and undoes nothing that happened.
 */
function readSession(input: Input, warn: (message: string) => void): Session {
  let id: string | undefined;
  let first: FirstMessage | undefined;
  const messages = new Map<unknown, JsonObject>();
  const order: unknown[] = [];
  const copies = new Set<JsonObject>();
  /** The messages since the last `$set`. The CLI writes one after each real message, but not after a patch's copies. */
  let unannounced: JsonObject[] = [];
  const put = (message: JsonObject) => {
    const key = message.id ?? message;
    if (!messages.has(key)) order.push(key);
    messages.set(key, message);
    if (message.type === "user" || message.type === "gemini") {
      first ??= { id: message.id, time: message.timestamp, text: partsOf(message.content) };
    }
  };
  const dropFrom = (position: number) => order.splice(position).forEach((key) => messages.delete(key));
  /** The replies that are undone were paid for all the same. */
  const rewindTo = (position: number) => {
    const paid = order.slice(position).map((key) => messages.get(key)!).filter(({ tokens }) => tokens);
    dropFrom(position);
    for (const { tokens, model, timestamp } of paid) put({ type: REWOUND, tokens, model, timestamp });
  };

  for (const { value, where } of allItems(input, warn)) {
    const record = asObject(value);
    const listed = record.messages ?? asObject(record.$set).messages;
    id ??= asString(record.sessionId);
    if (Array.isArray(listed)) {
      dropFrom(0);
      asObjects(listed).forEach(put);
    } else if ("$rewindTo" in record) {
      if (messages.has(record.$rewindTo)) rewindTo(order.lastIndexOf(record.$rewindTo));
      else warn(`${where}: rewinds to a message that the file does not have; skipped`);
    } else if (record.type) {
      if (!messages.has(record.id)) unannounced.push(record);
      put(record);
    } else if (record.$patch) {
      if (asObject(record.$patch).removeIds) unannounced.filter(isCopy).forEach((copy) => copies.add(copy));
    } else if (!record.$set && !record.sessionId) warn(`${where}: an unknown kind of record; skipped`);
    if (!record.type) unannounced = [];
  }
  return {
    id: id ?? input.stem,
    uniqueId: fromSession("gemini-cli", id, first),
    messages: [...messages.values()].filter((message) => !copies.has(message)),
  };
}

/** A compaction writes its summary, then a stock answer and the latest turns again under new ids. */
function isCopy({ content, tokens }: JsonObject): boolean {
  return !tokens && !asString(asObject(partsOf(content)[0]).text)?.includes("<state_snapshot>");
}

function stepsOf(messages: JsonObject[], run: RunBuilder): StepDraft[] {
  const answered = new Set<unknown>();
  return messages.flatMap((message, place): StepDraft[] => {
    const end = asTime(message.timestamp);
    if (message.type === "error") {
      return [{ role: "span", name: "error", error: asText(message.content), end }];
    }
    if (message.type === "user") {
      // Newer versions repeat results in a message of the user's.
      return gemini.readItem({ role: "user", parts: partsOf(message.content) })
        .filter(({ toolCallId }) => !toolCallId || !answered.has(toolCallId))
        .map((draft) => ({ ...draft, injected: draft.role === "user" && isInjected(draft.text), end }));
    }
    if (message.type === REWOUND) {
      const { usage, model } = replyOf(message, []);
      return [{ role: "span", name: REWOUND, usage, model, end, isNewlyRead: true }];
    }
    if (message.type !== "gemini") {
      if (!NOTICES.has(message.type)) run.skip(ofType("message", message.type), `message ${place}`);
      return [];
    }
    const calls = asObjects(message.toolCalls);
    const results = calls.flatMap(resultOf);
    for (const { toolCallId } of results) answered.add(toolCallId);
    return [{ ...replyOf(message, calls), end }, ...results];
  });
}

function isInjected(text: string): boolean {
  return INJECTED.test(text) || LAST_WARNING.test(text);
}

function partsOf(content: unknown): unknown[] {
  return [content].flat().map((part) => typeof part === "string" ? { text: part } : part);
}

function replyOf({ content, thoughts, tokens, model }: JsonObject, calls: JsonObject[]): StepDraft {
  const said = gemini.readItem({ role: "model", parts: partsOf(content) }).at(-1);
  const summaries = asObjects(thoughts).map(({ subject, description }) =>
    [subject, description].filter(Boolean).join(": ")
  );
  return {
    role: "assistant",
    text: said?.text,
    reasoning: summaries.join("\n\n") || said?.reasoning,
    toolCalls: calls.length ? calls.map(({ id, name, args }) => toolCall(id, name, args)) : said?.toolCalls,
    model: asString(model),
    unread: said?.unread,
    usage: gemini.readUsage(tokens),
  };
}

function resultOf({ id, name, status, result, resultDisplay, timestamp }: JsonObject): StepDraft[] {
  const failed = status === "error" || status === "cancelled";
  if (!failed && !asString(result) && !isObject(result) && asArray(result).length === 0) return [];
  // The result of one of several calls can hold the responses to all of them.
  const parts = gemini.readItem({ role: "user", parts: partsOf(result) });
  const own = parts.filter(({ toolCallId }) => !toolCallId || toolCallId === id);
  const text = (own.length ? own : parts).map((part) => part.text).join("\n") ||
    (asString(resultDisplay) ?? "");
  const step = toolResult(id, text, { name, failed: failed || own.some(({ error }) => error) });
  const code = name === "run_shell_command"
    ? [...text.slice(-400).matchAll(/^Exit Code: (\d+)/gm)].at(-1)?.[1]
    : undefined;
  return [{ ...step, error: step.error ?? exitError(code), end: asTime(timestamp) }];
}
