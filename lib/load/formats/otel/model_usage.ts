// A model span's tokens and cost, under the names of every convention.

import { asObject, asString, type JsonObject, parseIfJson } from "../../../model/json.ts";
import type { UsageAndCost } from "../../../model/summary.ts";
import { fullestUsage, readUsage, statedCost, withTier } from "../../../wire/usage.ts";
import { parseReply } from "../../messages/reply.ts";
import { parseUsage, spendingIn } from "../../messages/usage.ts";
import { asNumeric } from "../../values.ts";

const COUNT_PREFIX = /^(gen_ai\.usage|llm\.token_count|llm\.usage|ai\.usage)\./;
const COST_KEYS = ["gen_ai.usage.cost", "operation.cost", "llm.cost.total"];

/** LangChain's result has the counts in its message. */
function spendingInBody(body: JsonObject): UsageAndCost {
  return body.generations ? parseReply(body) : spendingIn(body);
}

/** `recorded` is what the reply's own body says, where the span has that. */
export function spendingOf(attributes: JsonObject, recorded: UsageAndCost = {}): UsageAndCost {
  const counts: JsonObject = {};
  for (const key in attributes) {
    const prefix = COUNT_PREFIX.exec(key)?.[0];
    if (prefix) counts[key.slice(prefix.length)] ??= attributes[key];
  }
  // The AI SDK passes each provider's counts on as they are, and keeps what it has no name for here.
  const { anthropic, bedrock, google, vertex, openai, openrouter, gateway } = asObject(
    parseIfJson(attributes["ai.response.providerMetadata"]),
  );
  const { usage: claude, iterations, ...cache } = {
    ...asObject(asObject(bedrock).usage),
    ...asObject(anthropic),
  };
  const own = [
    readUsage(claude && { iterations, ...claude }, { cacheApart: "always" }),
    parseUsage(asObject(google ?? vertex).usageMetadata),
    parseUsage(asObject(openrouter).usage),
  ];
  const { cacheCreationInputTokens, cacheReadInputTokens, cacheWriteInputTokens } = cache as JsonObject;
  const stated = readUsage({
    cacheCreationInputTokens,
    cacheReadInputTokens,
    cacheWriteInputTokens,
    ...counts,
  });
  // OpenInference keeps the provider's whole body beside the counts that it has names for.
  const body = asString(attributes["output.value"]);
  const billed = body?.includes('"usage') ? spendingInBody(asObject(parseIfJson(body))) : {};
  const tiers = ["openai.response.service_tier", "gen_ai.openai.response.service_tier"].map((key) =>
    attributes[key]
  );
  return {
    usage: withTier(
      fullestUsage(stated, recorded.usage, billed.usage, ...own),
      ...tiers,
      asObject(openai).serviceTier,
    ),
    cost: statedCost(asObject(openrouter).usage) ?? recorded.cost ?? billed.cost ??
      [...COST_KEYS.map((key) => attributes[key]), asObject(gateway).cost].map(asNumeric).find(Boolean),
  };
}
