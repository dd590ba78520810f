// Tokens and cost, which OpenHands keeps apart from its events.

import {
  asNumber,
  asObject,
  asObjects,
  asString,
  type JsonObject,
  withoutUndefined,
} from "../../../model/json.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { sum } from "../../../stats/mean.ts";
import { readUsage } from "../../../wire/usage.ts";
import type { StepDraft } from "../../run_builder.ts";
import { knownCost } from "../../values.ts";

function metricsOf(stats: unknown): JsonObject[] {
  const { usage_to_metrics, service_to_metrics } = asObject(stats);
  return asObjects(Object.values(asObject(usage_to_metrics ?? service_to_metrics)));
}

export function paidByResponse(stats: unknown): Map<unknown, Partial<StepDraft>> {
  return new Map(
    metricsOf(stats).flatMap(({ token_usages, costs }) => {
      const [usages, prices] = [asObjects(token_usages), asObjects(costs)];
      // Costs have no id, and a free call has no entry, so they can be told apart only if none is missing.
      const costAt = (index: number) =>
        prices.length === usages.length ? knownCost(prices[index].cost) : undefined;
      return usages.map((tokens, index) => [
        tokens.response_id,
        withoutUndefined({ usage: readUsage(tokens), model: asString(tokens.model), cost: costAt(index) }),
      ]);
    }),
  );
}

export function totalsOf(stats: unknown): Trajectory["totals"] {
  const metrics = metricsOf(stats);
  const tokens = metrics.map(({ accumulated_token_usage }) => asObject(accumulated_token_usage));
  const summed = Object.fromEntries(
    Object.keys(tokens[0] ?? {}).map((key) => [key, sum(tokens.map((entry) => asNumber(entry[key]) ?? 0))]),
  );
  const cost = sum(metrics.map(({ accumulated_cost }) => asNumber(accumulated_cost) ?? 0)) || undefined;
  const usage = readUsage(summed);
  return usage?.input || cost ? withoutUndefined({ usage, cost }) : undefined;
}
