import type { ConditionalPrice, ModelInfo, ModelPrice, PriceOptions } from "@pydantic/genai-prices";
import { totalTokens, type UsageAndCost } from "../model/summary.ts";
import { excerpt } from "../model/text.ts";
import type { Step, Trajectory } from "../model/trajectory.ts";
import type { Config } from "../store/config.ts";
import { costAt, mediaWithoutRate } from "./cost.ts";

type PriceList = typeof import("@pydantic/genai-prices");

type Call = Pick<Step, "model" | "usage" | "cost" | "call" | "start" | "end">;

const DAY = 86_400_000;

/** A model's rates from a date on, or between two times of each day. Times are in milliseconds. */
interface Tariff {
  rates: ModelPrice;
  /** The rates that differ in each service tier. */
  tiers?: Record<string, ModelPrice>;
  from?: number;
  daily?: [start: number, end: number];
}

/** The tariffs of each model that has been looked up, as plain JSON. One of unknown price has none. */
export type KnownPrices = Record<string, Tariff[] | undefined>;

/** Prefixes for models that run on the user's own machine, whatever a host would charge for their name. */
const SELF_HOSTED = /^(ollama|ollama_chat|vllm|hosted_vllm|lm_?studio|local|hf|mockllm)[/:]/;

/** Logs name a model bare, as `provider/model`, or as a Bedrock id. */
function lookUp(list: PriceList, model: string, url: string | undefined): ModelInfo | undefined {
  if (SELF_HOSTED.test(model)) return undefined;
  const [, providerId, rest] = model.match(/^([\w-]+)[/:](.+)$/) ?? [];
  const readings: [name: string | undefined, options: PriceOptions][] = [
    [url && model, { providerApiUrl: url }],
    [model, {}],
    [rest, { providerId }],
    [model.match(/^([\w-]+\.)?[a-z]+\.[a-z].*/)?.[0], { providerId: "aws" }],
    [model.slice(model.lastIndexOf("/") + 1), {}],
  ];
  for (const [name, options] of readings) {
    const found = name && list.calcPrice({}, name, options);
    if (found) return found.model;
  }
}

function tariffOf({ prices: rates, constraint }: ConditionalPrice): Tariff {
  if (!constraint) return { rates };
  if (constraint.type === "start_date") return { rates, from: Date.parse(constraint.start_date) };
  const ofDay = (time: string) => Date.parse(`1970-01-02T${time}`) % DAY;
  return { rates, daily: [ofDay(constraint.start_time), ofDay(constraint.end_time)] };
}

/** A tier's date says only since when the list has had it, so its rates count for older calls too. */
function tariffsOf(model: ModelInfo | undefined): Tariff[] {
  if (!model) return [];
  const tiers = Object.fromEntries((model.price_variants ?? []).flatMap(({ when, prices }) => {
    const name = when.service_tier ?? when.processing ?? when.speed;
    return name ? [[name, prices]] : [];
  }));
  const tariffs = Array.isArray(model.prices) ? model.prices.map(tariffOf) : [{ rates: model.prices }];
  return tariffs.map((tariff) => ({ ...tariff, tiers }));
}

function holdsAt({ from = -Infinity, daily }: Tariff, time: number): boolean {
  if (!daily) return time >= from;
  const [start, end] = daily;
  const now = time % DAY;
  return end < start ? now >= start || now < end : now >= start && now < end;
}

function tariffAt(tariffs: Tariff[], { start, end }: Call): Tariff | undefined {
  if (tariffs.length < 2) return tariffs[0];
  // Some logs write zero for a time that they do not know.
  const time = (start ?? end) || Date.now();
  return tariffs.findLast((tariff) => holdsAt(tariff, time)) ?? tariffs[0];
}

/** `doubts` is given a warning where a rate had to stand in for one that is not known. */
function costOf(
  tariffs: Tariff[],
  call: Call,
  doubts?: Set<string>,
  promptTokens?: number,
): number | undefined {
  const [tariff, { usage, model = "" }] = [tariffAt(tariffs, call), call];
  if (!tariff || !usage) return undefined;
  const { tier = "" } = usage;
  const isListed = tariff.tiers && Object.hasOwn(tariff.tiers, tier);
  const rates = isListed ? { ...tariff.rates, ...tariff.tiers![tier] } : tariff.rates;
  const cost = costAt(rates, usage, promptTokens ?? usage.input);
  // The user's own prices have no tiers, and are taken as they are.
  if (cost === undefined || !tariff.tiers) return cost;
  const unlisted = tier && !isListed
    ? `the ${excerpt(tier, 40)} tier`
    : mediaWithoutRate(rates, usage, model);
  if (unlisted) {
    doubts?.add(
      `the cost may be wrong: ${model} has no listed rate for ${unlisted}, so its standard rate was used`,
    );
  }
  return cost;
}

function keyOf({ model = "", call }: Call): string {
  return call ? `${model} ${call.url}` : model;
}

/** Logs write 0 for a price that they do not know. Only a reply that was played back, or a free model's, cost nothing. */
function needsPrice({ usage, model, cost, call }: Call): boolean {
  if (!usage || cost) return false;
  return cost === undefined || !(call?.played || model?.endsWith(":free") || !totalTokens(usage));
}

const UNCOUNTED = "tokens and cost are too low: the log gives 0 input tokens for a reply";

/** Every reply has a prompt. Servers and SDKs write 0 where a stream did not bring its counts. */
function isUncounted({ usage, cost, model, text, toolCalls, error, call }: Step): boolean {
  return usage?.input === 0 && !cost && error === undefined && !call?.played && model !== undefined &&
    Boolean(text || toolCalls.length);
}

/** Prices model calls at the list prices of their time. The list is slow to load, so only a new model loads it. */
export class Prices {
  readonly #own = new Map<string | undefined, Tariff[]>();
  readonly #listed = new Map<string, Tariff[]>();

  /** `own` are the user's prices, which come first. */
  constructor(own: Config["prices"] = {}) {
    for (const [model, { input, output, cacheRead, cacheWrite }] of Object.entries(own)) {
      const rates = {
        input_mtok: input,
        output_mtok: output,
        cache_read_mtok: cacheRead,
        cache_write_mtok: cacheWrite,
      };
      this.#own.set(model, [{ rates }]);
    }
  }

  get known(): KnownPrices {
    return Object.fromEntries(this.#listed);
  }

  learn(known: KnownPrices): void {
    for (const [key, tariffs] of Object.entries(known)) if (tariffs) this.#listed.set(key, tariffs);
  }

  /** Sets the cost of each step that has usage and a known model, unless its log states one. */
  async addTo({ steps, totals, warnings }: Trajectory): Promise<void> {
    const doubts = new Set<string>();
    for (const step of steps) {
      if (isUncounted(step)) {
        if (!totals?.usage) doubts.add(UNCOUNTED);
        delete step.cost;
        if (!step.usage!.output) continue;
      }
      if (!needsPrice(step)) continue;
      const cost = step.usage!.parts
        ? await this.#costOfParts(step, doubts)
        : costOf(this.#tariffsOf(step) ?? await this.#lookUp(step), step, doubts);
      if (cost !== undefined) step.cost = cost;
      else if (step.cost === 0) delete step.cost;
    }
    if (totals && needsPrice(totals)) await this.#addToTotals(totals, steps, doubts);
    warnings.push(...doubts);
  }

  async #addToTotals(totals: UsageAndCost, steps: Step[], doubts: Set<string>): Promise<void> {
    delete totals.cost;
    const replies = steps.filter(({ model }) => model);
    if (new Set(replies.map(({ model }) => model)).size !== 1) return;
    const whole = { ...replies[0], usage: totals.usage };
    // Totals do not say how long each prompt was, so they take the base rate.
    const cost = costOf(this.#tariffsOf(whole) ?? await this.#lookUp(whole), whole, doubts, 0);
    if (cost !== undefined) totals.cost = cost;
  }

  /** Each part has a prompt of its own length, and may have a model of its own. */
  async #costOfParts(whole: Call, doubts: Set<string>): Promise<number | undefined> {
    let total = 0;
    for (const { model = whole.model, ...usage } of whole.usage?.parts ?? []) {
      const part = { ...whole, model, usage: { ...usage, tier: whole.usage?.tier } };
      const cost = costOf(this.#tariffsOf(part) ?? await this.#lookUp(part), part, doubts);
      if (cost === undefined) return undefined;
      total += cost;
    }
    return total;
  }

  /** In US dollars; absent if the model's price is not known. The model may be named as `provider:model`. */
  async of(call: Call): Promise<number | undefined> {
    const own = this.#own.get(call.model) ?? this.#own.get(call.model?.replace(/^[\w-]+:/, ""));
    return costOf(own ?? this.#tariffsOf(call) ?? await this.#lookUp(call), call);
  }

  #tariffsOf(call: Call): Tariff[] | undefined {
    return call.model === undefined ? [] : this.#own.get(call.model) ?? this.#listed.get(keyOf(call));
  }

  async #lookUp(call: Call): Promise<Tariff[]> {
    const tariffs = call.model?.endsWith(":free")
      ? [{ rates: { input_mtok: 0, output_mtok: 0 } }]
      : tariffsOf(lookUp(await import("@pydantic/genai-prices"), call.model ?? "", call.call?.url));
    this.#listed.set(keyOf(call), tariffs);
    return tariffs;
  }
}
