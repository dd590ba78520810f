// GitHub Copilot CLI's events: a session's `events.jsonl`, or what `--output-format json` prints.
//
// `history-session-state/` is not read. Version 1.0.34 writes tokens only as it exits.

import { asNumber, asObject, asObjects, asString, isObject, type JsonObject } from "../../model/json.ts";
import { totalSpending } from "../../model/summary.ts";
import { count } from "../../model/text.ts";
import { errorText, ofType, toolCall, toolResult } from "../../wire/message.ts";
import { readUsage } from "../../wire/usage.ts";
import { allItems, firstItems } from "../each_run.ts";
import type { Format } from "../format.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { compaction, runOfSession, type SessionThread } from "../sessions.ts";
import { asText, asTime, exitError } from "../values.ts";

const EVENT = /^(session\.(start|resume|\w+_(loaded|updated|changed))|(user|assistant)\.message)$/;
const BOOKKEEPING =
  /^((session|model|hook|permission|subagent|skill|external_tool)\.|assistant\.(turn_\w+|reasoning|intent|usage)$|tool\.(execution_start|user_requested)$|(result|abort)$)/;
/** How a shell's result ends. Its `success` says only that the command was started. */
const EXIT_CODE = /<(?:shellId: \S+ completed|exited) with exit code (\d+)>\s*$/;

function isEvent(value: unknown): boolean {
  return isObject(value) && EVENT.test(String(value.type)) && isObject(value.data);
}

export const copilotCli: Format = {
  detect: (input) => firstItems(input).some(isEvent),
  read(input) {
    const run = new RunBuilder();
    const session = new Session();
    for (const { value, where } of allItems(input, run.warn)) {
      const event = asObject(value);
      const isKnown = session.add(event) || event.ephemeral || BOOKKEEPING.test(String(event.type));
      if (!isKnown) run.skip(ofType("event", event.type), where);
    }
    if (session.uncounted > 0) {
      run.warn(`the log lacks the tokens of ${count(session.uncounted, "reply", "replies")}`);
    }
    const { sessionId, copilotVersion: version, context } = session.start;
    const { cwd, branch } = asObject(context);
    return runOfSession(run, session.threads, {
      id: asString(sessionId) ?? session.printedId ?? input.stem,
      idScope: asString(sessionId) && "copilot-cli",
      format: "copilot-cli",
      stated: { version, branch, cwd },
      totals: totalSpending(session.shutdowns),
    });
  },
};

function spendingOf(counts: unknown): Pick<StepDraft, "model" | "usage"> {
  return { model: asString(asObject(counts).model), usage: readUsage(counts) };
}

interface Agent extends SessionThread {
  model?: string;
  /** The tokens of the reply that comes next. */
  spent?: Pick<StepDraft, "model" | "usage">;
  system?: string;
}

class Session {
  readonly threads: Agent[] = [{ steps: [] }];
  start: JsonObject = {};
  printedId?: string;
  /** The tokens that older versions state only as they exit. */
  shutdowns: Pick<StepDraft, "usage">[] = [];
  /** Replies without tokens since the last exit. */
  uncounted = 0;
  /** Threads by the id of their agent, and by that of the call that started them. */
  readonly #numbers = new Map<unknown, number>();
  /** The thread that made each call. */
  readonly #callers = new Map<unknown, number>();
  readonly #commandsOfUser = new Set<unknown>();

  /** Whether the event became a step. */
  add(event: JsonObject): boolean {
    const data = asObject(event.data);
    if (event.type === "subagent.started") this.#startSubAgent(event.agentId, data);
    const number = this.#numbers.get(event.agentId) ?? this.#numbers.get(data.parentToolCallId) ?? 0;
    const agent = this.threads[number];
    agent.model = asString(data.newModel ?? data.selectedModel) ?? agent.model;
    if (event.type === "session.start") this.start = data;
    if (event.type === "result") this.printedId = asString(event.sessionId);
    if (event.type === "tool.user_requested") this.#commandsOfUser.add(data.toolCallId);
    if (event.type === "session.usage_record") agent.spent = spendingOf(data.usage);
    if (event.type === "session.shutdown") this.#addShutdown(data);
    for (const { toolCallId } of asObjects(data.toolRequests)) this.#callers.set(toolCallId, number);
    const steps = this.#stepsOf(event, data, agent);
    for (const step of steps ?? []) agent.steps.push({ ...step, end: asTime(event.timestamp) });
    return steps !== undefined;
  }

  #startSubAgent(agentId: unknown, { toolCallId, agentName, model }: JsonObject): void {
    const parent = this.#callers.get(toolCallId) ?? 0;
    const agent = { label: asString(agentName), parent, model: asString(model), steps: [] };
    const number = this.threads.push(agent) - 1;
    for (const id of [agentId, toolCallId]) if (id) this.#numbers.set(id, number);
  }

  #addShutdown({ modelMetrics, accountingSnapshot }: JsonObject): void {
    this.uncounted = 0;
    // With a snapshot, the counts go on from those of the last exit.
    if (accountingSnapshot) this.shutdowns = [];
    for (const { usage } of asObjects(Object.values(asObject(modelMetrics)))) {
      this.shutdowns.push(spendingOf(usage));
    }
  }

  #stepsOf({ type, id }: JsonObject, data: JsonObject, agent: Agent): StepDraft[] | undefined {
    const text = asText(data.content);
    switch (type) {
      case "user.message":
        return [{ role: "user", text, injected: agent === this.threads[0] && isFromHarness(data.source) }];
      case "system.notification":
        return [{ role: "user", text, injected: true }];
      case "system.message": {
        if (agent.system === text) return [];
        const isFirst = agent.system === undefined;
        agent.system = text;
        // It is written after the prompt that it stands before, and again at each resumption.
        if (isFirst && agent.steps.length === 1) {
          agent.steps.unshift({ ...agent.steps[0], role: "system", text });
        }
        return isFirst && agent.steps.length === 0 ? [{ role: "system", text }] : [];
      }
      case "assistant.message": {
        const { model = asString(data.model) ?? agent.model, usage } = agent.spent ?? {};
        agent.spent = undefined;
        if (!usage) this.uncounted++;
        const toolCalls = asObjects(data.toolRequests).map((call) =>
          toolCall(call.toolCallId, call.name, call.arguments)
        );
        const reasoning = asString(data.reasoningText);
        return [{ role: "assistant", text, reasoning, toolCalls, model, usage, messageId: asString(id) }];
      }
      case "tool.execution_complete": {
        const result = resultOf(data);
        const isUsers = data.isUserRequested === true || this.#commandsOfUser.has(data.toolCallId);
        return [isUsers ? { role: "user", text: result.text, injected: true } : result];
      }
      case "session.error":
        return [{ role: "assistant", model: agent.model, error: errorText(data) }];
      case "session.compaction_complete": {
        const { model = agent.model, usage } = spendingOf(data.compactionTokensUsed);
        return compaction(asString(data.summaryContent), { model, usage, error: errorText(data.error) });
      }
    }
  }
}

function isFromHarness(source: unknown): boolean {
  return typeof source === "string" && source !== "user";
}

function resultOf({ toolCallId, success, result, error, shellExecution }: JsonObject): StepDraft {
  const text = asText(asObject(result).content) || (errorText(error) ?? "");
  const step = toolResult(toolCallId, text, { failed: success === false });
  const code = asNumber(asObject(shellExecution).exitCode) ?? text.slice(-200).match(EXIT_CODE)?.[1];
  return { ...step, error: step.error ?? exitError(code) };
}
