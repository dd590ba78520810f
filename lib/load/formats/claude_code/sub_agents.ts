import { asObject, asString, type JsonObject } from "../../../model/json.ts";
import type { Thread } from "../../../model/trajectory.ts";
import type { Conversation, Session } from "./session.ts";

const SPAWNING_TOOLS = ["Task", "Agent"];

interface Spawn {
  input: JsonObject;
  caller: Conversation;
}

/**
 * Gives each sub-agent's thread its parent and label. A call is found by the agent's id in its result, by the
 * agent's `.meta.json`, or by its prompt.
 */
export function describeSubAgents(
  { entries, spawningCalls }: Session,
  numbers: Map<Conversation, number>,
  metas: Map<string, JsonObject>,
  threads: Thread[],
): void {
  const byId = new Map<unknown, Spawn>();
  const byPrompt = new Map<unknown, Spawn[]>();
  for (const { toolCalls, conversation } of entries) {
    for (const call of toolCalls) {
      if (!SPAWNING_TOOLS.includes(call.name)) continue;
      const spawn = { input: asObject(call.input), caller: conversation };
      byId.set(call.id, spawn);
      byPrompt.getOrInsert(spawn.input.prompt, []).push(spawn);
    }
  }
  for (const [{ agentId = "", prompt = "" }, number] of numbers) {
    if (number === 0) continue;
    const meta = metas.get(agentId) ?? {};
    const spawn = byId.get(spawningCalls.get(agentId) ?? meta.toolUseId) ?? byPrompt.get(prompt)?.shift();
    const label = asString(spawn?.input.subagent_type ?? meta.agentType);
    const parent = (spawn && numbers.get(spawn.caller)) ?? 0;
    threads[number] = { ...(label && { label }), parent: parent < number ? parent : 0 };
  }
}
