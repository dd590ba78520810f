import type { Interval } from "../../../model/result.ts";
import { effectOf, intervalOf, meanEstimate, rateEffectOf } from "../../../stats/effect.ts";
import { sum } from "../../../stats/mean.ts";
import { normalQuantile } from "../../../stats/normal.ts";
import { permutationTest, type Stratum } from "../../../stats/permutation.ts";
import { wilson } from "../../../stats/wilson.ts";
import type { SideRun } from "../side.ts";
import type { Measure } from "../types.ts";
import type { Group } from "./pairing.ts";
import type { Quantity } from "./quantities.ts";

const POWER = 0.8;

type Effect = ReturnType<typeof effectOf>;

/** A quantity as the two sets have it, before any correction. */
export interface Measurement extends Pick<Measure, "before" | "after" | "effect" | "p"> {
  quantity: Quantity;
  /** False if no reshuffling of the runs could change it. */
  varies: boolean;
  /** About the smallest effect that a test at this level would show, or undefined if it can show none. */
  detectable(level: number): number | undefined;
}

function strataOf(groups: Group[], quantity: Quantity): Stratum[] {
  const valuesOf = (runs: SideRun[]) =>
    runs.map(({ profile }) => quantity.of(profile)).filter((value) => value !== undefined);
  return groups.map(({ before, after }) => ({ before: valuesOf(before), after: valuesOf(after) }))
    .filter(({ before, after }) => before.length && after.length);
}

/** The p-value if every new run were beyond every old one of its task. */
function leastPValue(strata: Stratum[]): number {
  let chance = strata.every(({ before, after }) => before.length === after.length) ? 2 : 1;
  for (const { before, after } of strata) {
    for (let picked = 1; picked <= after.length; picked++) chance *= picked / (before.length + picked);
  }
  return chance;
}

function detectableEffect({ form }: Quantity, strata: Stratum[], effect: Effect, level: number) {
  if (leastPValue(strata) > level) return undefined;
  const size = (normalQuantile(1 - level / 2) + normalQuantile(POWER)) * effect.error;
  if (form === "size") return Math.exp(size);
  if (form === "count") return size;
  // However steady a rate is, it takes this many changed runs for chance to be ruled out.
  const fewest = form === "rate" ? Math.ceil(1 - Math.log2(level)) / effect.pairs : 0;
  return Math.min(1, Math.max(size, fewest));
}

function mapped({ value, low, high }: Interval, change: (bound: number) => number): Interval {
  return { value: change(value), low: change(low), high: change(high) };
}

function onScale({ form }: Quantity, interval: Interval, least: number): Interval {
  if (form === "size") return mapped(interval, Math.exp);
  if (form === "count") return least < 0 ? interval : mapped(interval, (bound) => Math.max(0, bound));
  return mapped(interval, (bound) => Math.min(1, Math.max(least, bound)));
}

/** Undefined if no task has the quantity on both sides. */
export function measurementOf(quantity: Quantity, groups: Group[]): Measurement | undefined {
  const strata = strataOf(groups, quantity);
  if (strata.length === 0) return undefined;
  const levelOf = (values: number[]) =>
    quantity.form === "rate"
      ? wilson(sum(values), values.length)
      : onScale(quantity, intervalOf(meanEstimate(values)), 0);
  const effect = (quantity.form === "rate" ? rateEffectOf : effectOf)(strata);
  const varies = strata.some(({ before, after }) =>
    before.some((value) => value !== after[0]) || after.some((value) => value !== after[0])
  );
  return {
    quantity,
    before: levelOf(strata.flatMap(({ before }) => before)),
    after: levelOf(strata.flatMap(({ after }) => after)),
    effect: onScale(quantity, intervalOf(effect), quantity.form === "count" ? -Infinity : -1),
    p: varies ? permutationTest(strata) : 1,
    varies,
    detectable: (level) => detectableEffect(quantity, strata, effect, level),
  };
}
