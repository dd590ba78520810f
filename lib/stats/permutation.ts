import { fisherTest } from "./fisher.ts";
import { sum } from "./mean.ts";
import { extremeAs, normalPValue, sampledPValue, type TestOptions } from "./p_value.ts";
import type { Random } from "./random.ts";
import { signFlipTest } from "./sign_flip.ts";

/** Values that would be interchangeable if nothing had changed, such as the runs of one task. */
export interface Stratum {
  before: readonly number[];
  after: readonly number[];
}

/** A stratum's values from both sides together. */
interface Pool {
  /** Zeros add nothing to a sum, and most runs have none of most things. Sorted, so that order never counts. */
  nonZero: number[];
  size: number;
  picks: number;
  expected: number;
  variance: number;
  /** Small beside the squared variance when no few values decide the sum. */
  fourthMoment: number;
}

const NORMAL_FROM = 50;

function poolOf({ before, after }: Stratum): Pool {
  const values = [...before, ...after];
  const size = values.length;
  const centre = sum(values) / size;
  const balance = before.length * after.length / size ** 2;
  return {
    nonZero: values.filter((value) => value !== 0).sort((a, b) => a - b),
    size,
    picks: after.length,
    expected: centre * after.length,
    variance: balance * size / (size - 1) * sum(values.map((value) => (value - centre) ** 2)),
    fourthMoment: balance * sum(values.map((value) => (value - centre) ** 4)),
  };
}

function drawSum({ nonZero, size, picks }: Pool, random: Random): number {
  let total = 0;
  for (let at = 0; at < nonZero.length && picks > 0; at++) {
    if (random() * (size - at) >= picks) continue;
    total += nonZero[at];
    picks--;
  }
  return total;
}

/**
 * The p-value of a difference in means, with values shuffled between the sides within each stratum. Pairs
 * make it the sign-flip test, and one stratum of 0s and 1s Fisher's. `greater` asks for a higher `after`.
 */
export function permutationTest(strata: readonly Stratum[], options: TestOptions = {}): number {
  const usable = strata.filter(({ before, after }) => before.length > 0 && after.length > 0);
  if (usable.every(({ before, after }) => before.length === 1 && after.length === 1)) {
    return signFlipTest(usable.map(({ before, after }) => after[0] - before[0]), options);
  }
  const pools = usable.map(poolOf);
  if (pools.length === 1 && pools[0].nonZero.every((value) => value === 1)) {
    const rateOf = (values: readonly number[]) => ({ hits: sum(values), trials: values.length });
    return fisherTest(rateOf(usable[0].before), rateOf(usable[0].after), options);
  }
  if (usable.every(({ before, after }) => [...before, ...after].every((value) => value === after[0]))) {
    return 1;
  }
  const expected = sum(pools.map((pool) => pool.expected));
  const observed = sum(usable.map(({ after }) => sum(after))) - expected;
  const variance = sum(pools.map((pool) => pool.variance));
  if (variance ** 2 >= NORMAL_FROM * sum(pools.map((pool) => pool.fourthMoment))) {
    return normalPValue(observed / Math.sqrt(variance), options.alternative);
  }
  const isExtreme = extremeAs(observed, Math.sqrt(variance) + Math.abs(expected) / 1e3, options.alternative);
  return sampledPValue((random) => {
    let total = -expected;
    for (const pool of pools) total += drawSum(pool, random);
    return isExtreme(total);
  }, options.draws);
}
