import { asArray, asObject, asObjects, asString, isObject, type JsonObject } from "../../model/json.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { eachRun, firstItems } from "../each_run.ts";
import type { Format } from "../format.ts";
import { parseMessage, parseMessages } from "../messages/message.ts";
import { saidAndCalled } from "../messages/reply.ts";
import { parseTools } from "../messages/tools.ts";
import { spendingIn } from "../messages/usage.ts";
import { metadataOf } from "../metadata.ts";
import { outcomeOfReward } from "../outcome.ts";
import { RunBuilder, type RunFacts, type StepDraft } from "../run_builder.ts";
import { fromRandomId } from "../unique_id.ts";
import { asId, asTime, knownCost } from "../values.ts";

export const tauBench: Format = {
  detect: (input) => firstItems(input).some((item) => isTrial(item) || isResults(item) || isSimulation(item)),
  read: (input) =>
    eachRun(input, ({ value }) => {
      if (isTrial(value)) return [readTrial(value)];
      if (isResults(value)) return readResults(value);
      if (isSimulation(value)) return [readSimulation(value, {})];
    }),
};

function isTrial(value: unknown): value is JsonObject {
  return isObject(value) && "task_id" in value && Array.isArray(value.traj);
}

function isResults(value: unknown): value is JsonObject {
  return isObject(value) && Array.isArray(value.simulations) && "info" in value;
}

function isSimulation(value: unknown): value is JsonObject {
  return isObject(value) && "task_id" in value && "termination_reason" in value && "messages" in value;
}

/** Older files name their domain only in the heading of the agent's policy. */
function domainInPolicy({ steps: [first] }: RunBuilder): string | undefined {
  const policy = first?.role === "system" ? first.text : "";
  return policy.match(/^#+ (\w+) agent policy/im)?.[1].toLowerCase();
}

/** Every domain numbers its tasks from 0, so the task's id starts with the domain. */
function factsOf({ id, task_id, trial }: JsonObject, reward: unknown, domain?: string): RunFacts {
  const taskId = asId(task_id);
  return {
    id: `${taskId}/${asId(trial) ?? 0}`,
    uniqueId: fromRandomId("tau2", id, taskId, trial),
    format: "tau-bench",
    taskId: domain && taskId ? `${domain}/${taskId}` : taskId,
    outcome: outcomeOfReward(reward),
  };
}

/** tau-bench 1. */
function readTrial(trial: JsonObject): Trajectory {
  const run = new RunBuilder();
  run.addAll(parseMessages(asArray(trial.traj), run.leaveOut));
  const crash = asString(asObject(trial.info).error);
  if (crash) run.add({ role: "span", name: "trial", error: crash });
  return run.finish({
    ...factsOf(trial, trial.reward, domainInPolicy(run)),
    metadata: metadataOf({ trial: trial.trial }),
  });
}

/** tau2. */
function* readResults({ info, tasks, simulations }: JsonObject): Generator<Trajectory> {
  const tickets = new Map(asObjects(tasks).map(({ id, ticket }) => [asId(id), asString(ticket)]));
  for (const simulation of asObjects(simulations)) {
    yield readSimulation(simulation, asObject(info), tickets.get(asId(simulation.task_id)));
  }
}

function readSimulation(simulation: JsonObject, info: JsonObject, ticket?: string): Trajectory {
  const run = new RunBuilder();
  const { policy, tool_defs, domain_name } = asObject(info.environment_info);
  const model = asString(asObject(info.agent_info).llm);
  const messages = asObjects(simulation.messages);
  const system = asString(simulation.policy) ?? asString(policy);
  if (system && messages[0]?.role !== "system") run.add({ role: "system", text: system });
  run.addTools(parseTools(isObject(tool_defs) ? Object.values(tool_defs) : tool_defs));

  let start = asTime(simulation.start_time);
  messages.forEach((message, origin) => {
    const end = asTime(message.timestamp);
    const drafts = message.tool_messages ? asObjects(message.tool_messages) : [message];
    for (const part of drafts) {
      const added = run.addAll(stepsOf(part, model, origin === 0), { origin, start, end });
      if (added.length === 0) run.leaveOut(`message ${origin}: not a message; skipped`);
    }
    start = end;
  });
  const domain = asString(domain_name) ?? domainInPolicy(run);
  const facts = factsOf(simulation, asObject(simulation.reward_info).reward, domain);
  const metadata = metadataOf({
    agent: asObject(info.agent_info).implementation,
    model,
    domain: domain_name,
    version: info.git_commit,
    trial: simulation.trial,
    ended: simulation.termination_reason,
  });
  // An agent that works alone is handed a ticket, in a prompt that the file leaves out.
  const task = messages.some(({ role }) => role === "user") ? undefined : ticket;
  return run.finish({ ...facts, metadata, task });
}

function stepsOf(message: JsonObject, model: string | undefined, isFirst: boolean): StepDraft[] {
  const [draft] = parseMessage(message.role === "user" ? { ...message, role: "assistant" } : message);
  if (!draft) return [];
  const { text, toolCalls = [] } = draft;
  // The simulated user's calls and tokens are not the agent's, and the agent sees neither calls nor results.
  if (message.role === "user" && toolCalls.length > 0) {
    return [{ role: "span", name: "user's tool call", text: saidAndCalled(text, toolCalls) }];
  }
  if (message.role === "user") return [{ role: "user", text }];
  if (message.requestor === "user") return [{ role: "span", name: "user's tool result", text }];
  if (message.role === "tool") return [{ ...draft, toolCallId: asString(message.id) ?? draft.toolCallId }];
  const isCanned = isFirst && !message.usage && toolCalls.length === 0;
  if (draft.role !== "assistant" || isCanned) return [{ ...draft, injected: draft.role === "assistant" }];
  const { usage, cost } = spendingIn(message.raw_data, message);
  const stopReason = asString(asObject(message.raw_data).finish_reason);
  return [{
    ...draft,
    model,
    stopReason,
    usage,
    cost: cost ?? knownCost(message.cost),
  }];
}
