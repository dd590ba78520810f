// What an event says of a model call or a tool call.

import { asNumber, asObject, asObjects, asString, type JsonObject } from "../../../model/json.ts";
import { errorText } from "../../../wire/message.ts";
import { fullestUsage, readUsage } from "../../../wire/usage.ts";
import { spendingIn } from "../../messages/usage.ts";
import type { StepDraft } from "../../run_builder.ts";
import { asTime } from "../../values.ts";

export function replyIn(call: JsonObject): unknown {
  return asObjects(asObject(call.output).choices)[0]?.message;
}

export function timesOf(event: JsonObject | undefined): Partial<StepDraft> {
  const [stamp, end] = [asTime(event?.timestamp), asTime(event?.completed)];
  // Older logs have one time for an event.
  return end === undefined && !event?.pending ? { end: stamp } : { start: stamp, end };
}

export function factsOf(call: JsonObject): Partial<StepDraft> {
  const { model, usage, choices, error } = asObject(call.output);
  const wasPaid = call.cache !== "read";
  const billed = spendingIn(asObject(call.call).response);
  return {
    ...timesOf(call),
    model: asString(model || call.model),
    stopReason: asString(asObjects(choices)[0]?.stop_reason),
    // What the counts include differs by version and provider, which shows in their total.
    usage: wasPaid ? fullestUsage(readUsage(usage, { cacheApart: true }), billed.usage) : undefined,
    cost: wasPaid ? billed.cost ?? asNumber(asObject(usage).total_cost) : undefined,
    error: errorText(call.error ?? error),
  };
}
