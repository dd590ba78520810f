// What providers, gateways, frameworks and tracing conventions call each token count.

/** The counts that a log can state. Only `usage.ts` knows which of them overlap. */
export type Count = keyof typeof NAMES | `${Medium}${Side}` | "audioCacheRead" | "imageCacheRead";
export type Medium = "audio" | "image" | "video";
export type Side = "Input" | "Output";

/** In snake_case. Each is also read in camelCase, and with a dot in place of an underscore. */
const NAMES = {
  input: "input_tokens prompt_tokens prompt_token_count prompt_eval_count request_tokens input prompt",
  output: "output_tokens completion_tokens candidates_token_count response_token_count eval_count " +
    "response_tokens output completion",
  total: "total_tokens total_token_count total",
  toolPrompt: "tool_use_prompt_token_count tool_use_prompt_tokens tool",
  cacheRead:
    "cached_tokens cache_read_input_tokens cached_input_tokens cache_read_tokens cache_read cached " +
    "prompt_cache_hit_tokens num_cached_tokens cached_content_token_count cached_content_tokens " +
    "cached_prompt_tokens input_tokens_cache_read input_tokens_cached priority_cache_read flex_cache_read",
  cacheWrite:
    "cache_creation_input_tokens cache_write_input_tokens cache_write_tokens cache_creation_tokens " +
    "cache_creation cache_write input_tokens_cache_write input_tokens_cache_creation",
  cacheWriteMinutes: "ephemeral_5m_input_tokens claude_cache_creation_5_m_tokens",
  cacheWriteHour: "ephemeral_1h_input_tokens claude_cache_creation_1_h_tokens cache_write_1h_tokens",
  reasoning:
    "reasoning_tokens reasoning_output_tokens thinking_tokens thoughts_token_count thoughts_tokens " +
    "reasoning thoughts output_reasoning_tokens output_tokens_reasoning priority_reasoning flex_reasoning",
  webSearches: "web_search_requests",
  audioInput: "input_audio_tokens",
  audioOutput: "output_audio_tokens",
  audioCacheRead: "cache_audio_read_tokens",
};

/** The objects and lists that break a count down, by the count. */
const DETAILS = {
  Input: "prompt_tokens_details input_tokens_details input_token_details prompt_details cache_creation " +
    "cache_creation_token_details cache_details",
  Output: "completion_tokens_details output_tokens_details output_token_details completion_details " +
    "candidates_tokens_details response_tokens_details",
  CacheRead: "cache_tokens_details cached_tokens_details",
  other: "details server_tool_use",
};

function byName<Meaning extends string>(table: Record<Meaning, string>): Map<string, Meaning> {
  const camelCase = (name: string) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return new Map(
    (Object.keys(table) as Meaning[]).flatMap((meaning) =>
      table[meaning].split(" ").flatMap((name) => [[name, meaning], [camelCase(name), meaning]] as const)
    ),
  );
}

export const COUNT_NAMES: ReadonlyMap<string, Count> = byName(NAMES);
export const DETAIL_NAMES: ReadonlyMap<string, keyof typeof DETAILS> = byName(DETAILS);
