// What some tokens cost at a model's rates.

import type { ModelPrice } from "@pydantic/genai-prices";
import type { Usage } from "../model/trajectory.ts";

/** A long prompt moves all of a call's tokens to a dearer rate. */
function rateAt(price: ModelPrice[string], promptTokens: number): number | undefined {
  if (typeof price !== "object") return price;
  return price.tiers.findLast(({ start }) => promptTokens > start)?.price ?? price.base;
}

/** US dollars, or nothing if the rates do not cover text. Media with no rate of their own are priced as text. */
export function costAt(rates: ModelPrice, usage: Usage, promptTokens: number): number | undefined {
  const { input, output, cacheRead = 0, cacheWrite = 0, cacheWriteHour = 0, webSearches = 0 } = usage;
  const rate = (name: string) => rateAt(rates[`${name}_mtok`], promptTokens);
  const [fresh, generated = output ? undefined : 0] = [rate("input"), rate("output")];
  if (fresh === undefined || generated === undefined) return undefined;
  const [written = fresh, read = fresh] = [rate("cache_write"), rate("cache_read")];
  const surcharge = (tokens: number | undefined, name: string, paid: number) =>
    tokens && tokens > 0 ? tokens * ((rate(name) ?? paid) - paid) : 0;
  const { audioInput = 0, imageInput = 0, audioCacheRead = 0, imageCacheRead = 0 } = usage;
  const perMillion = Math.max(0, input - cacheRead - cacheWrite) * fresh + cacheRead * read +
    cacheWrite * written + output * generated +
    surcharge(cacheWriteHour, "cache_write_1h", written) +
    surcharge(audioInput - audioCacheRead, "input_audio", fresh) +
    surcharge(imageInput - imageCacheRead, "input_image", fresh) +
    surcharge(usage.videoInput, "input_video", fresh) +
    surcharge(audioCacheRead, "cache_audio_read", read) +
    surcharge(imageCacheRead, "cache_image_read", read) +
    surcharge(usage.audioOutput, "output_audio", generated) +
    surcharge(usage.imageOutput, "output_image", generated) +
    surcharge(usage.videoOutput, "output_video", generated) +
    surcharge(usage.reasoning, "output_reasoning", generated);
  return perMillion / 1e6 + webSearches * (rateAt(rates.web_searches_kcount, 0) ?? 0) / 1000;
}

/** The tokens that providers charge more for than for text, and that the rates do not cover. */
export function mediaWithoutRate(rates: ModelPrice, usage: Usage, model: string): string | undefined {
  if (usage.audioOutput && !rates.output_audio_mtok) return "audio output";
  if (usage.imageOutput && !rates.output_image_mtok) return "image output";
  if (usage.videoOutput && !rates.output_video_mtok) return "video output";
  // The larger Gemini models have one rate for all input.
  if (usage.audioInput && !rates.input_audio_mtok && !model.includes("gemini")) return "audio input";
}
