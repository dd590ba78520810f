// The lines of headless output: their tokens, and their shape in the Python SDK.

import { asNumber, asObject, asObjects, isObject, type JsonObject } from "../../../model/json.ts";
import { totalSpending, totalTokens } from "../../../model/summary.ts";
import type { Trajectory, Usage } from "../../../model/trajectory.ts";
import { readUsage } from "../../../wire/usage.ts";
import { knownCost } from "../../values.ts";

type Spending = NonNullable<Trajectory["totals"]>;

/** `dataclasses.asdict` leaves out the class of a message and of each block, so their fields must tell. */
export function fromPythonSdk(line: JsonObject): JsonObject {
  if ("message" in line || /^[a-z_]+$/.test(String(line.type ?? "-"))) return line;
  if ("subtype" in line && isObject(line.data)) return { type: "system", ...line.data };
  if ("num_turns" in line && "subtype" in line) {
    return { ...line, type: "result", modelUsage: line.model_usage };
  }
  if ("rate_limit_info" in line) return { ...line, type: "rate_limit_event" };
  if (!("parent_tool_use_id" in line)) return line;
  if ("event" in line) return { ...line, type: "stream_event" };
  const { message_id: id, model, usage, stop_reason } = line;
  const content = Array.isArray(line.content) ? asObjects(line.content).map(withType) : line.content;
  return { ...line, type: model ? "assistant" : "user", message: { id, model, content, usage, stop_reason } };
}

function withType(block: JsonObject): JsonObject {
  const type = "tool_use_id" in block
    ? "tool_result"
    : "input" in block
    ? "tool_use"
    : "thinking" in block
    ? "thinking"
    : "text";
  return { type, ...block };
}

export function usageIn(value: unknown): Usage | undefined {
  // Only Qwen Code states a total, and only its input includes the cached tokens.
  const usage = readUsage(value, { cacheApart: "total_tokens" in asObject(value) ? false : "always" });
  return totalTokens(usage) ? usage : undefined;
}

function sumOfModels(byModel: unknown): Spending {
  const models = asObjects(Object.values(asObject(byModel)));
  return totalSpending(
    models.map((counts) => ({ usage: usageIn(counts), cost: knownCost(counts.costUSD) })),
  );
}

/**
 * A result's `usage` is that of the main agent in one turn. Its `modelUsage` and its cost have every call, and run on
 * from the result before it. Newer versions also say what was added since.
 */
export function totalsOf(results: JsonObject[]): Spending {
  const parts: Spending[] = [];
  for (const result of results) {
    if (isObject(result.model_usage_since_last_result)) {
      parts.push(sumOfModels(result.model_usage_since_last_result));
      continue;
    }
    const [turn, all] = [usageIn(result.usage), sumOfModels(result.modelUsage).usage];
    const before = totalTokens(parts.at(-1)?.usage) ?? Infinity;
    if ((totalTokens(all) ?? 0) >= before + (totalTokens(turn) ?? 0)) parts.pop();
    parts.push({ usage: all ?? turn, cost: knownCost(asNumber(result.total_cost_usd) ?? result.cost_usd) });
  }
  return totalSpending(parts);
}
