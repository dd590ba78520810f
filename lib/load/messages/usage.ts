import { isObject } from "../../model/json.ts";
import type { Usage } from "../../model/trajectory.ts";
import { readUsage } from "../../wire/usage.ts";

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
