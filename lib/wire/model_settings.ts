// A request that goes to another model loses the settings which that model refuses, or gets them in its terms.

import { asNumber, asObject, type JsonObject } from "../model/json.ts";
import { claudeVersion, gptVersion, isOpenaiReasoner } from "./models.ts";

/** The least that Claude takes as a budget for thinking. */
const LEAST_BUDGET = 1024;
const SAMPLING = ["temperature", "top_p", "top_k"];
const CHAT_SAMPLING = [
  "presence_penalty",
  "frequency_penalty",
  "logprobs",
  "top_logprobs",
  "logit_bias",
  "stop",
];

function without(body: JsonObject, fields: string[]): JsonObject {
  return Object.fromEntries(Object.entries(body).filter(([field]) => !fields.includes(field)));
}

function forOpenai(body: JsonObject, model: string): JsonObject {
  if (!isOpenaiReasoner(model)) {
    return gptVersion(model) ? without(body, ["reasoning_effort", "reasoning", "verbosity"]) : body;
  }
  const kept = without(body, ["max_tokens", ...SAMPLING, ...CHAT_SAMPLING]);
  return body.max_tokens === undefined ? kept : { max_completion_tokens: body.max_tokens, ...kept };
}

function forClaude(body: JsonObject, version: number): JsonObject {
  const { budget_tokens: _budget, ...thinking } = asObject(body.thinking);
  if (version >= 407) {
    const adaptive = thinking.type === "enabled" && { thinking: { ...thinking, type: "adaptive" } };
    return { ...without(body, SAMPLING), ...adaptive };
  }
  if (version >= 406) return body;
  const config = without(asObject(body.output_config), ["effort"]);
  const older = { ...body, output_config: Object.keys(config).length ? config : undefined };
  if (thinking.type !== "adaptive") return older;
  const budget_tokens = Math.floor((asNumber(body.max_tokens) ?? 0) / 2);
  return {
    ...older,
    thinking: budget_tokens >= LEAST_BUDGET ? { type: "enabled", budget_tokens } : undefined,
  };
}

export function withSettingsFor(model: string, dialect: string, body: JsonObject): JsonObject {
  if (dialect.startsWith("openai")) return forOpenai(body, model);
  const version = claudeVersion(model);
  if (version === undefined) return body;
  if (dialect === "anthropic") return forClaude(body, version);
  if (dialect !== "bedrock") return body;
  const { additionalModelRequestFields: fields, inferenceConfig: config } = body;
  const max_tokens = asObject(config).maxTokens;
  return {
    ...body,
    additionalModelRequestFields: fields &&
      without(forClaude({ ...asObject(fields), max_tokens }, version), ["max_tokens"]),
    inferenceConfig: config && version >= 407 ? without(asObject(config), ["temperature", "topP"]) : config,
  };
}
