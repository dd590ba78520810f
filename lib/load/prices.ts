import type { ConditionalPrice, ModelInfo, ModelPrice, PriceOptions } from "@pydantic/genai-prices";
import type { Step, Trajectory, Usage } from "../model/trajectory.ts";
import type { Config } from "../store/config.ts";

type PriceList = typeof import("@pydantic/genai-prices");

type Call = Pick<Step, "model" | "usage" | "cost" | "call" | "start" | "end">;

const DAY = 86_400_000;

/** A model's rates from a date on, or between two times of each day. Times are in milliseconds. */
interface Tariff {
  rates: ModelPrice;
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

/** A long prompt moves all of a call's tokens to a dearer tier. */
function rateAt(price: ModelPrice[string], promptTokens: number): number | undefined {
  if (typeof price !== "object") return price;
  return price.tiers.findLast(({ start }) => promptTokens > start)?.price ?? price.base;
}

function costAt(rates: ModelPrice, usage: Usage, promptTokens: number): number | undefined {
  const { input, output, cacheRead = 0, cacheWrite = 0, cacheWriteHour = 0 } = usage;
  const fresh = rateAt(rates.input_mtok, promptTokens);
  if (fresh === undefined) return undefined;
  const written = rateAt(rates.cache_write_mtok, promptTokens) ?? fresh;
  const perMillion = Math.max(0, input - cacheRead - cacheWrite) * fresh +
    cacheRead * (rateAt(rates.cache_read_mtok, promptTokens) ?? fresh) +
    (cacheWrite - cacheWriteHour) * written +
    cacheWriteHour * (rateAt(rates.cache_write_1h_mtok, promptTokens) ?? written) +
    output * (rateAt(rates.output_mtok, promptTokens) ?? 0);
  return perMillion / 1e6;
}

function tariffOf({ prices: rates, constraint }: ConditionalPrice): Tariff {
  if (!constraint) return { rates };
  if (constraint.type === "start_date") return { rates, from: Date.parse(constraint.start_date) };
  const ofDay = (time: string) => Date.parse(`1970-01-02T${time}`) % DAY;
  return { rates, daily: [ofDay(constraint.start_time), ofDay(constraint.end_time)] };
}

function tariffsOf(model: ModelInfo | undefined): Tariff[] {
  if (!model) return [];
  return Array.isArray(model.prices) ? model.prices.map(tariffOf) : [{ rates: model.prices }];
}

function holdsAt({ from = -Infinity, daily }: Tariff, time: number): boolean {
  if (!daily) return time >= from;
  const [start, end] = daily;
  const now = time % DAY;
  return end < start ? now >= start || now < end : now >= start && now < end;
}

function ratesAt(tariffs: Tariff[], { start, end }: Call): ModelPrice | undefined {
  if (tariffs.length < 2) return tariffs[0]?.rates;
  // Some logs write zero for a time that they do not know.
  const time = (start ?? end) || Date.now();
  return (tariffs.findLast((tariff) => holdsAt(tariff, time)) ?? tariffs[0]).rates;
}

function costOf(tariffs: Tariff[], call: Call): number | undefined {
  const rates = ratesAt(tariffs, call);
  return rates && call.usage && costAt(rates, call.usage, call.usage.input);
}

function keyOf({ model = "", call }: Call): string {
  return call ? `${model} ${call.url}` : model;
}

function needsPrice({ usage, model, cost }: Call): boolean {
  return usage !== undefined && model !== undefined && cost === undefined;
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
  async addTo({ steps, totals }: Trajectory): Promise<void> {
    for (const step of steps) {
      if (!needsPrice(step)) continue;
      const cost = costOf(this.#tariffsOf(step) ?? await this.#lookUp(step), step);
      if (cost !== undefined) step.cost = cost;
    }
    if (!totals?.usage || totals.cost !== undefined) return;
    const replies = steps.filter(({ model }) => model);
    if (new Set(replies.map(({ model }) => model)).size !== 1) return;
    const rates = ratesAt(this.#tariffsOf(replies[0]) ?? await this.#lookUp(replies[0]), replies[0]);
    // Totals do not say how long each prompt was, so they take the base tier.
    const cost = rates && costAt(rates, totals.usage, 0);
    if (cost !== undefined) totals.cost = cost;
  }

  /** In US dollars; absent if the model's price is not known. The model may be named as `provider:model`. */
  async of(call: Call): Promise<number | undefined> {
    const own = this.#own.get(call.model) ?? this.#own.get(call.model?.replace(/^[\w-]+:/, ""));
    return costOf(own ?? this.#tariffsOf(call) ?? await this.#lookUp(call), call);
  }

  #tariffsOf(call: Call): Tariff[] | undefined {
    return this.#own.get(call.model) ?? this.#listed.get(keyOf(call));
  }

  async #lookUp(call: Call): Promise<Tariff[]> {
    const model = lookUp(await import("@pydantic/genai-prices"), call.model ?? "", call.call?.url);
    const tariffs = tariffsOf(model);
    this.#listed.set(keyOf(call), tariffs);
    return tariffs;
  }
}
