// It fires where cache misses make up 20% of a thread's cost and $0.05, or 10% and $0.01 if its prompt
// changed. The cost is an estimate, at the rates that best explain what the thread's own calls cost. If the
// log has no costs, the share alone counts.

import type { Motif } from "../lib/model/motif.ts";
import { count, groupDigits } from "../lib/model/text.ts";
import type { Step, Usage } from "../lib/model/trajectory.ts";
import { type Rates, ratesOf, usualCost, usualRates, WRITE_PREMIUM } from "../lib/signals/rates.ts";
import { sum } from "../lib/stats/mean.ts";

/** Providers cache nothing shorter. */
const SHORTEST_CACHED = 1024;
/** The shortest time for which providers keep a cache. */
const CACHE_LIFE = 5 * 60_000;
/** The least waste that matters. A prompt that changes is soon mended, but any cache misses now and then. */
const FLOOR_AFTER_CHANGE = { share: 0.1, dollars: 0.01 };
const FLOOR = { share: 0.2, dollars: 0.05 };

type Reply = Step & { usage: Usage };

interface Miss {
  reply: Reply;
  /** The tokens that were in the cache and were paid for again. */
  lost: number;
  reason: string;
}

function reasonFor({ changed, provider }: Reply, before: Reply): string {
  if (changed) return `after a change of the ${changed.system === undefined ? "tools" : "system prompt"}`;
  if (provider !== before.provider && provider && before.provider) {
    return "after the gateway switched to another provider";
  }
  return "with no change of prompt or provider on record";
}

function startsAfresh(reply: Reply, before: Reply): boolean {
  const hasExpired = (reply.start ?? NaN) - (before.start ?? NaN) > CACHE_LIFE;
  return hasExpired || reply.model !== before.model || reply.usage.input < before.usage.input;
}

function missesIn(replies: Reply[]): Miss[] {
  const misses: Miss[] = [];
  let held = 0;
  replies.forEach((reply, at) => {
    const before = replies[at - 1];
    const { cacheRead = 0, cacheWrite } = reply.usage;
    if (!before || startsAfresh(reply, before)) held = 0;
    // A provider that caches unasked reports no writes, so a prompt that changes at every call never shows a cache.
    else if (reply.changed && cacheWrite === undefined) held = before.usage.input;
    const isMiss = held >= SHORTEST_CACHED && cacheRead <= held / 2;
    if (isMiss) misses.push({ reply, lost: held - cacheRead, reason: reasonFor(reply, before) });
    held = Math.max(isMiss ? held : 0, cacheRead + (cacheWrite ?? 0));
  });
  return misses;
}

function priceOf(misses: Miss[], { uncached, cached }: Rates): number {
  return sum(
    misses.map(({ reply, lost }) =>
      lost * (uncached * (reply.usage.cacheWrite ? WRITE_PREMIUM : 1) - cached)
    ),
  );
}

/** One hit for all of a model's misses, at the first of those with the costliest reason. */
function findingOf(misses: Miss[], replies: Reply[]): { step: number; note: string; cost?: number }[] {
  const priced = replies.every(({ cost }) => cost) ? ratesOf(replies) : undefined;
  const wasted = priceOf(misses, priced ?? usualRates);
  const share = wasted / sum(replies.map(({ cost = 0, usage }) => priced ? cost : usualCost(usage)));
  const floor = misses.some(({ reply }) => reply.changed) ? FLOOR_AFTER_CHANGE : FLOOR;
  if (share < floor.share || (priced && wasted < floor.dollars)) return [];
  const lostIn = (some: Miss[]) => sum(some.map(({ lost }) => lost));
  const reasons = [...Map.groupBy(misses, ({ reason }) => reason).values()].sort((a, b) =>
    lostIn(b) - lostIn(a)
  );
  const why = reasons.map((some) => `${count(some.length, "call")} ${some[0].reason}`).join(", and on ");
  const dollars = priced ? `about $${wasted.toFixed(2)}, ` : "about ";
  const note = `the cache missed on ${why}: ${groupDigits(lostIn(misses))} tokens were paid for again, ` +
    `${dollars}${Math.round(Math.min(share, 1) * 100)}% of the cost`;
  return [{ step: reasons[0][0].reply.index, note, cost: priced && wasted }];
}

/** Stays quiet on a pause of over five minutes; a change of model; a compaction. */
export const brokenCache: Motif = {
  name: "broken-cache",
  description: "Misses of the prompt cache make up a large part of what a thread costs",
  severity: "note",
  advice:
    "Go by the reason. If a gateway switches providers, pin one. If the prompt changes, keep its start the same: " +
    "no clock in the system prompt, a fixed tool list, no edits to old turns.",
  detect: () => false,
  end({ steps }) {
    const replies = steps.filter((step): step is Reply => step.usage?.cacheRead !== undefined);
    return [...Map.groupBy(missesIn(replies), ({ reply }) => reply.model)].flatMap(([model, misses]) =>
      findingOf(misses, replies.filter((reply) => reply.model === model))
    );
  },
};
