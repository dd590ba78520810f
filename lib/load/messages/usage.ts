import { isObject } from "../../model/json.ts";
import type { UsageAndCost } from "../../model/summary.ts";
import type { Usage } from "../../model/trajectory.ts";
import { fullestUsage, readUsage, statedCost, withTier } from "../../wire/usage.ts";

/** Token counts in any provider's or framework's shape. Its names show whose rules it follows. */
export function parseUsage(counts: unknown): Usage | undefined {
  if (!isObject(counts)) return;
  const has = (...names: string[]) => names.some((name) => name in counts);
  const isAnthropic = has("cache_read_input_tokens", "cache_creation_input_tokens") && has("input_tokens") &&
    !has("prompt_tokens", "input_token_details");
  return readUsage(counts, {
    cacheApart: isAnthropic ||
      has("cacheReadInputTokens", "cacheWriteInputTokens", "cacheCreationInputTokens"),
    reasoningApart: has("thoughtsTokenCount", "thoughts_token_count"),
  });
}

/**
 * What a call cost, by every record of it: a provider's body, a message, or a framework's notes. Frameworks keep few
 * of the counts, and the provider's body often lies beside them with the rest.
 */
export function spendingIn(...holders: unknown[]): UsageAndCost {
  const fields = holders.filter(isObject);
  const records = fields.flatMap((each) =>
    [
      each.usage_metadata ?? each.usageMetadata,
      each.totalUsage ?? each.usage,
      each.token_usage ?? each.tokenUsage,
    ]
      .filter(isObject)
  );
  if (records.length === 0) return {};
  const tiers = fields.map(({ service_tier, serviceTier }) => service_tier ?? serviceTier);
  return {
    usage: withTier(fullestUsage(...records.map(parseUsage)), ...tiers),
    cost: [...records, ...fields].map(statedCost).find(Boolean),
  };
}
