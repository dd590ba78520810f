// The one normaliser of token counts. Every dialect and format hands it the counts as they were written.

import { asNumber, asObject, asObjects, asString, isObject, type JsonObject } from "../model/json.ts";
import { totalSpending } from "../model/summary.ts";
import type { Usage } from "../model/trajectory.ts";
import { type Count, COUNT_NAMES, DETAIL_NAMES } from "./usage_names.ts";

type Counts = Partial<Record<Count, unknown>>;

/** What a source is known to leave out of its input and output counts. Its own total overrules this. */
export interface Overlap {
  /** With `"always"`, not even the total overrules it, since some senders leave the cache out of that too. */
  cacheApart?: boolean | "always";
  reasoningApart?: boolean;
}

const PRICED_APART = [
  "audioInput",
  "imageInput",
  "videoInput",
  "audioCacheRead",
  "imageCacheRead",
  "audioOutput",
  "imageOutput",
  "videoOutput",
  "webSearches",
] as const;
/** In a dollar. */
const XAI_TICKS = 1e10;
const MEDIUM = /^(audio|image|video)(_tokens|Tokens)?$/i;
const STANDARD_TIER = /^(default|standard|standard_only|auto|on_demand|not_available|\w*unspecified)$/;

function amount(value: unknown): number | undefined {
  const count = asNumber(typeof value === "string" && value ? Number(value) : value);
  return count !== undefined && count >= 0 ? count : undefined;
}

/** Of two names for one count, the larger is right: senders write 0 under the one that they do not use. */
function collect(counts: Counts, name: string, value: unknown, within?: string): void {
  if (typeof value === "object") {
    const side = value && DETAIL_NAMES.get(name);
    if (!side) return;
    if (isObject(value)) { for (const key in value) collect(counts, key, value[key], side); }
    else {
      for (const { modality, tokenCount, token_count, ttl, inputTokens } of asObjects(value)) {
        const kind = ttl ? `ephemeral_${ttl}_input_tokens` : String(modality);
        collect(counts, kind, tokenCount ?? token_count ?? inputTokens, side);
      }
    }
    return;
  }
  const count = amount(value);
  if (count === undefined) return;
  let meaning = COUNT_NAMES.get(name);
  if (within && (meaning === "input" || meaning === "output" || meaning === "total")) return;
  if (!meaning && within && MEDIUM.test(name)) meaning = name.slice(0, 5).toLowerCase() + within as Count;
  if (meaning) counts[meaning] = Math.max(count, counts[meaning] as number ?? 0);
  else if (name.includes(".")) {
    const [head, ...rest] = name.split(".", 4);
    const side = COUNT_NAMES.has(name.replaceAll(".", "_")) ? undefined : DETAIL_NAMES.get(head);
    collect(counts, (side ? rest : [head, ...rest]).join("_"), count, side ?? within);
  }
}

/** Counts that are already sorted by meaning. Those that the source left out stay absent. */
export function usageOf(counts: Counts, { cacheApart, reasoningApart }: Overlap = {}): Usage | undefined {
  const [prompt, completion] = [amount(counts.input), amount(counts.output)];
  if (prompt === undefined && completion === undefined) return undefined;
  const [read, reasoning, forAnHour] = [counts.cacheRead, counts.reasoning, counts.cacheWriteHour].map(
    amount,
  );
  const byLifetime = (amount(counts.cacheWriteMinutes) ?? 0) + (forAnHour ?? 0);
  const written = amount(counts.cacheWrite) || byLifetime || amount(counts.cacheWrite);
  const [input, output] = [(prompt ?? 0) + (amount(counts.toolPrompt) ?? 0), completion ?? 0];
  const [cached, thought] = [(read ?? 0) + (written ?? 0), reasoning ?? 0];

  // What each count may lack, the likeliest first. LiteLLM once counted reads as input, and writes not.
  const lacksCache = cacheApart === "always" || input < (read ?? 0) || (cacheApart && input < cached)
    ? [cached]
    : input < cached
    ? [written ?? 0, cached]
    : cacheApart
    ? [cached, 0]
    : [0, cached, written ?? 0];
  const lacksThought = reasoningApart || output < thought ? [thought, 0] : [0, thought];
  const total = input > 0 ? amount(counts.total) : undefined;
  const usage: Usage = { input: input + lacksCache[0], output: output + lacksThought[0] };
  if (read !== undefined) usage.cacheRead = read;
  if (written !== undefined) usage.cacheWrite = written;
  if (reasoning !== undefined) usage.reasoning = reasoning;
  if (total && total !== usage.input + usage.output) {
    const readings = lacksCache.flatMap((a) =>
      lacksThought.map((b) => ({ input: input + a, output: output + b }))
    );
    const agreeing = readings.find((reading) => reading.input + reading.output === total);
    const unlisted = total - usage.input - usage.output;
    if (agreeing) Object.assign(usage, agreeing);
    // Servers that copy OpenAI's API for a thinking model count its thoughts in the total alone.
    else if (unlisted > 0 && !thought) {
      Object.assign(usage, { output: output + unlisted, reasoning: unlisted });
    } else if (unlisted > 0) usage.input += unlisted;
    else if (![output, usage.output].some((said) => [input, usage.input - cached].includes(total - said))) {
      // Many totals leave out the cache or the thoughts, but no total should be any smaller.
      usage.statedTotal = total;
    }
  }
  if (forAnHour) usage.cacheWriteHour = Math.min(forAnHour, written ?? 0);
  for (const name of PRICED_APART) if (counts[name]) usage[name] = amount(counts[name]);
  return usage;
}

/** Sets the service tier that the first of `names` states, unless that is the standard one. */
export function withTier(usage: Usage | undefined, ...names: unknown[]): Usage | undefined {
  if (!usage || usage.tier) return usage;
  for (const name of names) {
    const tier = asString(isObject(name) ? name.type : name)?.toLowerCase();
    if (tier && !STANDARD_TIER.test(tier)) return { ...usage, tier: tier.replace(/^on_demand_/, "") };
  }
  return usage;
}

/** Anthropic leaves its own compactions and advisors out of a reply's counts, and lists them beside the reply's. */
function withIterations(own: Usage, iterations: JsonObject[]): Usage {
  const isExtra = ({ type }: JsonObject) => type === "compaction" || type === "advisor_message";
  const partsOf = (listed: JsonObject[]) =>
    listed.flatMap(({ model, ...counts }) => {
      const usage = readUsage(counts, { cacheApart: "always" });
      return usage ? [typeof model === "string" ? { ...usage, model } : usage] : [];
    });
  const extras = partsOf(iterations.filter(isExtra));
  const listed = extras.length > 0
    ? [...extras, ...partsOf(iterations.filter((each) => !isExtra(each)))]
    : [];
  // A gateway such as LiteLLM passes the list on, but has added it up already.
  const isAddedUp = listed.length > extras.length &&
    own.output === listed.reduce((sum, { output }) => sum + output, 0);
  const parts = isAddedUp ? listed : [...extras, own];
  return parts.length > 1 ? { ...totalSpending(parts.map((usage) => ({ usage }))).usage!, parts } : own;
}

/** Token counts under any known names, checked against their own total. */
export function readUsage(stated: unknown, overlap?: Overlap): Usage | undefined {
  if (!isObject(stated)) return undefined;
  // Cohere has what it bills apart from what it counted.
  if (isObject(stated.billed_units)) return readUsage(stated.billed_units, overlap);
  const counts: Counts = {};
  for (const name in stated) collect(counts, name, stated[name]);
  let usage = usageOf(counts, overlap);
  if (usage && stated.iterations) usage = withIterations(usage, asObjects(stated.iterations));
  const { speed, service_tier, serviceTier, trafficType, traffic_type, inference_geo } = stated;
  const region = inference_geo === "us" ? "us-only" : undefined;
  return withTier(usage, speed, service_tier, serviceTier, trafficType, traffic_type, region);
}

/** One call's counts from several records of it. A record can lack tokens but not invent them, so the largest stand. */
export function fullestUsage(...records: (Usage | undefined)[]): Usage | undefined {
  const [first, ...others] = records.filter((usage) => usage !== undefined);
  if (others.length === 0) return first;
  const fullest: JsonObject = { ...first };
  for (const [name, value] of others.flatMap(Object.entries)) {
    const known = fullest[name];
    fullest[name] = typeof known === "number" ? Math.max(known, value) : known ?? value;
  }
  return fullest as unknown as Usage;
}

/** What a gateway says that a call cost. With the user's own key, `cost` is only its fee, and the provider bills too. */
export function statedCost(stated: unknown): number | undefined {
  const {
    estimated_cost,
    cost = estimated_cost,
    cost_in_usd_ticks,
    is_byok,
    isByok,
    cost_details,
    costDetails,
  } = asObject(stated);
  const fee = amount(isObject(cost) ? cost.total_cost : cost) ?? (amount(cost_in_usd_ticks) ?? 0) / XAI_TICKS;
  const details = asObject(cost_details ?? costDetails);
  const upstream = amount(details.upstream_inference_cost ?? details.upstreamInferenceCost);
  const hasOwnKey = is_byok ?? isByok ?? (upstream !== undefined && upstream > fee);
  return (hasOwnKey ? upstream && upstream + fee : fee) || undefined;
}
