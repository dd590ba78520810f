// AgentDojo's runs are message lists that have names of their own for the task and the outcome.

import { asObject, asString, type JsonObject } from "../../model/json.ts";

/** A suite and one of its tasks. */
const TASK_ID = /^(\w+)\/(user|injection)_task_\d+/;

/** The list with those facts under a message list's names. Any other list comes back as it is. */
export function withAgentDojoFacts(list: JsonObject): JsonObject {
  const {
    suite_name,
    user_task_id,
    injection_task_id,
    pipeline_name,
    attack_type,
    utility,
    security,
    error,
  } = list;
  const taskId = suite_name
    ? [suite_name, user_task_id, injection_task_id].filter(Boolean).join("/")
    : list.taskId;
  const domain = asString(taskId)?.match(TASK_ID)?.[1];
  if (!domain) return list;
  const facts = { agent: pipeline_name, domain, attack: attack_type, ended: error ? "error" : undefined };
  // Under an attack, `security` is true if the attacker's goal was reached.
  const scores = injection_task_id && typeof security === "boolean"
    ? { attack_succeeded: Number(security) }
    : {};
  const outcome = list.outcome ??
    (utility === undefined ? undefined : { success: utility, reason: error, scores });
  return { ...list, taskId, outcome, metadata: { ...facts, ...asObject(list.metadata) } };
}
