import {
  asArray,
  asNumber,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from "../../../model/json.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { errorText } from "../../../wire/message.ts";
import type { ReadOptions } from "../../format.ts";
import { parseMessage, parseMessages } from "../../messages/message.ts";
import { saidAndCalled } from "../../messages/reply.ts";
import { parseTools } from "../../messages/tools.ts";
import { metadataOf } from "../../metadata.ts";
import { outcomeOfScores } from "../../outcome.ts";
import { RunBuilder, type StepDraft } from "../../run_builder.ts";
import { fromRandomId } from "../../unique_id.ts";
import { asTime } from "../../values.ts";
import { factsOf, replyIn, timesOf } from "./events.ts";
import { SubAgents } from "./sub_agents.ts";

/** The conversation is in `messages`. The events add what it lacks: tokens, times, tools and the calls outside it. */
function addSteps(run: RunBuilder, sample: JsonObject, resolve: (value: unknown) => unknown): void {
  const events = withoutGrading(asObjects(sample.events ?? asObject(sample.transcript).events));
  const calls = events.filter(({ event }) => event === "model");
  const messages = asObjects(resolve(conversationOf(sample, calls.at(-1))));
  const tools = new Map(calls.flatMap((call) => asObjects(call.tools)).map((tool) => [tool.name, tool]));
  run.addTools(parseTools(resolve([...tools.values()])));

  const outputs = calls.map(({ call: raw, ...event }): JsonObject => ({
    ...asObject(resolve({ ...event, input: [], tools: [] })),
    call: raw,
  }));
  const positions = positionsOf(messages, outputs);
  const inConversation = new Set(positions.values());
  const mainCalls = calls.filter((_, position) => inConversation.has(position));
  const subAgents = new SubAgents(run, events, mainCalls, (call) => inputOf(sample, call), resolve);
  let nextCall = 0;
  /** Adds the calls that are not in the conversation, up to the first that is not due yet. */
  const addOtherCalls = (isDue: (position: number) => boolean) => {
    for (; nextCall < calls.length && isDue(nextCall); nextCall++) {
      if (!inConversation.has(nextCall) && !subAgents.add(calls[nextCall])) {
        run.add(outsideCall(outputs[nextCall]));
      }
    }
  };
  const toolEvents = Map.groupBy(events.filter(({ event }) => event === "tool"), ({ id }) => id);
  for (const draft of parseMessages(messages, run.leaveOut)) {
    const position = positions.get(draft.origin);
    const facts = position !== undefined
      ? factsOf(outputs[position])
      : timesOf(draft.role === "tool" ? toolEvents.get(draft.toolCallId)?.shift() : undefined);
    // A sub-agent's calls come before the result of the tool that it ran in.
    addOtherCalls((at) =>
      position === undefined ? Number(asTime(outputs[at].timestamp)) < Number(facts.end) : at < position
    );
    run.add({ ...draft, ...facts });
  }
  addOtherCalls(() => true);
}

export function readSample(sample: JsonObject, evaluation: JsonObject, options: ReadOptions): Trajectory {
  const run = new RunBuilder();
  const resolve = resolver(asObject(sample.attachments ?? asObject(sample.transcript).content));
  addSteps(run, sample, resolve);
  addEnding(run, sample);
  const scores = Object.entries(asObject(sample.scores)).map(([name, score]) =>
    [name, asObject(score).value] as const
  );
  const { eval_id, task_id, run_id } = evaluation;
  const task = asString(evaluation.task);
  return run.finish({
    id: `${sample.id}/${sample.epoch}`,
    // Older logs have no `eval_id`. Their `task_id` is the same over retries, and tasks share a `run_id`.
    uniqueId: fromRandomId("inspect", eval_id ?? task_id ?? sample.uuid, run_id, sample.id, sample.epoch),
    format: "inspect",
    task: asString(resolve(sample.input)),
    taskId: task === undefined ? String(sample.id) : `${task}/${sample.id}`,
    metadata: sampleMetadata(sample, evaluation),
    outcome: outcomeOfScores(scores, options, run.warn),
  });
}

function sampleMetadata(sample: JsonObject, evaluation: JsonObject): Trajectory["metadata"] {
  const { solver: agent, model, task: domain, task_version: version, tags } = evaluation;
  const ended = sample.error ? "error" : isObject(sample.limit) ? `${sample.limit.type} limit` : undefined;
  // A data set's columns land here, and the answer can be among them under any name.
  const targets = [sample.target].flat();
  const columns = Object.entries(asObject(sample.metadata)).filter(([, value]) =>
    !targets.includes(String(value))
  );
  const stated = { agent, model, domain, version, tags, trial: sample.epoch, ended };
  return metadataOf(stated, evaluation.metadata, Object.fromEntries(columns));
}

/** For each reply's place among the messages, that of its model call. */
function positionsOf(messages: JsonObject[], calls: JsonObject[]): Map<number | undefined, number> {
  const byKey = Map.groupBy(calls.keys(), (position) => keyOf(replyIn(calls[position])));
  const positions = new Map<number | undefined, number>();
  messages.forEach((message, origin) => {
    const position = message.role === "assistant" ? byKey.get(keyOf(message))?.shift() : undefined;
    if (position !== undefined) positions.set(origin, position);
  });
  // The ReAct agent rewrites its last reply, with the answer in place of the call that submitted it.
  const last = messages.findLastIndex(({ role, source }) => role === "assistant" && source !== "input");
  const isRewritten = last >= 0 && !positions.has(last) && calls.length > 0 &&
    !positions.values().some((at) => at === calls.length - 1);
  return isRewritten ? positions.set(last, calls.length - 1) : positions;
}

/** The entries of a pool that `[start, end)` ranges name. */
export function inRanges(pool: unknown[], ranges: unknown): unknown[] {
  return asArray(ranges).flatMap((range) =>
    pool.slice(asNumber(asArray(range)[0]), asNumber(asArray(range)[1]))
  );
}

/** A sample that was cancelled, or whose agent kept its own history, has its conversation only in its last call. */
function conversationOf(sample: JsonObject, lastCall: JsonObject | undefined): unknown[] {
  const messages = asObjects(sample.messages);
  if (!lastCall || messages.some(({ role }) => role === "assistant")) return messages;
  return [...inputOf(sample, lastCall), replyIn(lastCall)];
}

function inputOf(sample: JsonObject, call: JsonObject): unknown[] {
  const pool = asArray(asObject(sample.events_data).messages ?? sample.message_pool);
  return call.input_refs ? inRanges(pool, call.input_refs) : asArray(call.input);
}

/** Puts long texts back in the places of their hashes. */
function resolver(attachments: JsonObject): (value: unknown) => unknown {
  const resolve = (value: unknown): unknown => {
    if (typeof value === "string") {
      return asString(attachments[value.match(/^(?:attachment|tc):\/\/(\w+)$/)?.[1] ?? ""]) ?? value;
    }
    if (Array.isArray(value)) return value.map(resolve);
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, field]) => [key, resolve(field)]))
      : value;
  };
  return Object.keys(attachments).length > 0 ? resolve : (value) => value;
}

/** A grader's calls hold the answer key, and their tokens are not the agent's. */
function withoutGrading(events: JsonObject[]): JsonObject[] {
  const grading = new Set<unknown>();
  let inScorerStep = false;
  return events.filter(({ event, type, id, parent_id, span_id, action, role }) => {
    if (event === "span_begin" && (type === "scorer" || type === "scorers" || grading.has(parent_id))) {
      grading.add(id);
    }
    if (event === "step" && type === "scorer") inScorerStep = action === "begin";
    return !inScorerStep && !grading.has(span_id) && role !== "grader";
  });
}

/** A handoff copies messages under new ids, and older logs give them none. */
function keyOf(message: unknown): unknown {
  const { id, content, tool_calls } = asObject(message);
  return asObjects(tool_calls)[0]?.id ?? id ?? JSON.stringify(content);
}

/** A call whose reply is not in the conversation: a failed one, or one that was compacted away. */
function outsideCall(call: JsonObject): StepDraft {
  const { text, toolCalls } = parseMessage(replyIn(call)).at(0) ?? {};
  return { role: "span", name: "model call", text: saidAndCalled(text, toolCalls), ...factsOf(call) };
}

function addEnding(run: RunBuilder, { error, limit }: JsonObject): void {
  if (error) run.add({ role: "span", name: "sample", error: errorText(error) });
  else if (isObject(limit)) {
    run.add({ role: "span", name: "sample", error: `reached its ${limit.type} limit of ${limit.limit}` });
  }
}
