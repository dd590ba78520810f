import { mean, sum } from "../../stats/mean.ts";
import { type Random, shuffled } from "../../stats/random.ts";
import type { Strata } from "./strata.ts";

/** A set of runs, one bit each. */
type Bits = Uint32Array;

/** Which runs failed, really or after a shuffle. */
export interface Outcomes {
  failed: Bits;
  /** For each stratum, how much longer its failed runs are than its average, in total. */
  extraLength: number[];
}

/** The runs that show a pattern, with what chance alone would give. */
export interface Exposure {
  members: Bits;
  /** How many of them are in a stratum. */
  size: number;
  /** How many of them would fail if the pattern made no difference. */
  expected: number;
  deviation: number;
  /** For each stratum, how fast the chance of showing the pattern grows with length. */
  slopes: number[];
  /** Turns an excess of failures into a difference of failure rates. */
  weight: number;
}

function bitsOf(members: Iterable<number>, size: number): Bits {
  const bits = new Uint32Array(Math.ceil(size / 32));
  for (const member of members) bits[member >>> 5] |= 1 << (member & 31);
  return bits;
}

function overlap(first: Bits, second: Bits): number {
  let total = 0;
  for (let at = 0; at < first.length; at++) {
    let word = first[at] & second[at];
    word -= (word >>> 1) & 0x55555555;
    word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
    total += Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return total;
}

/** The likelihood-ratio statistic of a count over Pearson's, which undervalues a pattern whose runs all fail. */
function tailCorrection(size: number, expected: number, excess: number): number {
  const observed = Math.min(size, expected + excess);
  const term = (count: number, mean: number) => count > 0 ? 2 * count * Math.log(count / mean) : 0;
  const pearson = (observed - expected) ** 2 * size / (expected * (size - expected));
  return (term(observed, expected) + term(size - observed, size - expected)) / pearson;
}

/** The Cochran-Mantel-Haenszel comparison of runs with and without a pattern, stratum by stratum. */
export class StratifiedTest {
  readonly strata: Strata;
  /** How many runs of each stratum failed. */
  readonly failures: number[];
  readonly actual: Outcomes;
  #stratumOf = new Map<number, number>();
  #extraLength: number[];

  constructor(strata: Strata, failed: boolean[], logLengths: number[]) {
    this.strata = strata.filter((stratum) => stratum.length > 1);
    this.#extraLength = [...logLengths];
    this.strata.forEach((stratum, index) => {
      const average = mean(stratum.map((run) => logLengths[run]));
      for (const run of stratum) {
        this.#stratumOf.set(run, index);
        this.#extraLength[run] -= average;
      }
    });
    const failedRuns = this.strata.map((stratum) => stratum.filter((run) => failed[run]));
    this.failures = failedRuns.map((runs) => runs.length);
    this.actual = this.#outcomes(failedRuns);
  }

  /** As many failures in each stratum as it really has, dealt to its runs by chance. */
  shuffledOutcomes(random: Random): Outcomes {
    return this.#outcomes(this.strata.map((runs, at) => shuffled(runs, random).slice(0, this.failures[at])));
  }

  /** `failedRuns` has a list for each stratum. */
  #outcomes(failedRuns: number[][]): Outcomes {
    return {
      failed: bitsOf(failedRuns.flat(), this.#extraLength.length),
      extraLength: failedRuns.map((runs) => sum(runs.map((run) => this.#extraLength[run]))),
    };
  }

  exposure(members: number[]): Exposure {
    const counts = this.strata.map(() => 0);
    for (const run of members) {
      const stratum = this.#stratumOf.get(run);
      if (stratum !== undefined) counts[stratum]++;
    }
    let [expected, variance, weight] = [0, 0, 0];
    const slopes = this.strata.map(({ length: size }, index) => {
      const [share, failures] = [counts[index] / size, this.failures[index]];
      expected += share * failures;
      variance += share * (1 - share) * failures * (size - failures) / (size - 1);
      weight += share * (1 - share) * size;
      // If every step is a chance to show the pattern, its share is 1 - exp(-rate * length).
      return share < 1 ? -(1 - share) * Math.log(1 - share) : 0;
    });
    const bits = bitsOf(members, this.#extraLength.length);
    return { members: bits, size: sum(counts), expected, deviation: Math.sqrt(variance), slopes, weight };
  }

  /** How many more of a pattern's runs failed than their strata and lengths account for. */
  excess({ members, expected, slopes }: Exposure, { failed, extraLength }: Outcomes = this.actual): number {
    let excess = overlap(members, failed) - expected;
    for (let index = 0; index < slopes.length; index++) excess -= slopes[index] * extraLength[index];
    return excess;
  }

  /** The excess in standard deviations; 0 where the strata leave nothing to compare. */
  score(exposure: Exposure, outcomes?: Outcomes): number {
    return exposure.deviation > 0 ? this.excess(exposure, outcomes) / exposure.deviation : 0;
  }

  /** The score, made comparable between rare and common patterns. Only its rank among shuffles has a meaning. */
  strength(exposure: Exposure, outcomes?: Outcomes): number {
    const score = this.score(exposure, outcomes);
    if (score < 2) return score;
    return score * Math.sqrt(tailCorrection(exposure.size, exposure.expected, score * exposure.deviation));
  }
}
