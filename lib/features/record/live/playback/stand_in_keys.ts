import type { Variables } from "../../../../redact/variables.ts";
import { isOwnHost, type Provider, providerNamed, providers } from "../../../../send/providers.ts";
import type { RecordedCall } from "./recorded_calls.ts";

function providersOf({ step: { call }, exchange: { headers } }: RecordedCall): (Provider | undefined)[] {
  // An agent that logs in by subscription would take a key as an order to stop doing so.
  if (!call || headers["anthropic-beta"]?.includes("oauth")) return [];
  const client = "api-key" in headers ? "azure" : call.dialect.split("-")[0];
  return [providers.find((provider) => isOwnHost(provider, new URL(call.url))), providerNamed(client)];
}

/** Clients refuse to start without a key, so each that the recording used gets a dummy, unless it has one. */
export function standInKeys(recordedCalls: RecordedCall[], variables: Variables): Record<string, string> {
  const used = new Set(recordedCalls.filter(({ isModelCall }) => isModelCall).flatMap(providersOf));
  const unset = [...used].flatMap((provider) =>
    provider?.keyVariables.some((name) => variables[name]) ? [] : provider?.keyVariables[0] ?? []
  );
  return {
    ...Object.fromEntries(unset.map((name) => [name, "playback"])),
    // The Agents SDK uploads its traces to OpenAI, past any base URL.
    OPENAI_AGENTS_DISABLE_TRACING: "1",
  };
}
