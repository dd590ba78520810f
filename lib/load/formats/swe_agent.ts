import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
  withoutUndefined,
} from "../../model/json.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { usageOf } from "../../wire/usage.ts";
import { formatOfValues } from "../each_run.ts";
import type { Format } from "../format.ts";
import { parseMessages } from "../messages/message.ts";
import { metadataOf } from "../metadata.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { asText, between, knownCost } from "../values.ts";

export const sweAgent: Format = formatOfValues(isTraj, readRun);

function isTraj(value: unknown): value is JsonObject {
  return isObject(value) && Array.isArray(value.trajectory) &&
    (Array.isArray(value.history) || "observation" in asObject(value.trajectory[0]));
}

function readRun({ history, trajectory, info, replay_config }: JsonObject, name: string): Trajectory {
  const run = new RunBuilder();
  const actions = asObjects(trajectory);
  const listed = asObjects(history ?? actions[0]?.query ?? actions[0]?.messages);
  const messages = parseMessages(listed, run.leaveOut).filter(({ origin = 0 }) => !listed[origin].is_demo);
  if (actions.length === 0 || history && messages.some(({ toolCalls }) => toolCalls?.length)) {
    run.addAll(messages);
  } else {
    const firstReply = messages.findIndex(({ role }) => role === "assistant");
    run.addAll(firstReply < 0 ? messages : messages.slice(0, firstReply));
    run.addAll(actions.flatMap(stepsOfAction));
  }
  const { exit_status, model_stats, swe_agent_version: version } = asObject(info);
  const { name: model } = asObject(asObject(asObject(parseIfJson(replay_config)).agent).model);
  if (asString(exit_status)?.includes("exit_")) {
    run.add({ role: "span", name: "exit", error: asString(exit_status) });
  }

  const prompt = messages.find(({ role }) => role === "user")?.text ?? "";
  return run.finish({
    id: name,
    format: "swe-agent",
    statesCalls: true,
    task: between(prompt, "ISSUE:\n", "\nINSTRUCTIONS:") ??
      between(prompt, "<pr_description>", "</pr_description>"),
    // SWE-agent names the file after the task.
    taskId: name,
    metadata: metadataOf({ agent: "swe-agent", model, version, ended: exit_status }),
    totals: totalsOf(asObject(model_stats)),
  });
}

/** Without function calling, a reply ends in a command line whose first word is the tool. */
function stepsOfAction({ action, response, thought, observation }: JsonObject): StepDraft[] {
  const command = asText(action).trim();
  if (!command) return [{ role: "assistant", text: asText(response ?? thought) }];
  const call = { id: "", name: command.split(/\s/, 1)[0], input: { command } };
  return [
    { role: "assistant", text: asText(thought ?? response), toolCalls: [call] },
    { role: "tool", text: asText(observation) },
  ];
}

/** A replayed run called no model, and its totals are zero. */
function totalsOf({ tokens_sent, tokens_received, instance_cost }: JsonObject): Trajectory["totals"] {
  if (!tokens_sent && !instance_cost) return;
  const usage = usageOf({ input: tokens_sent, output: tokens_received });
  return withoutUndefined({ usage, cost: knownCost(instance_cost) });
}
