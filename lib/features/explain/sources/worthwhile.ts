// Weighs the failures that each comparison finds against the false alarms that it will raise.

import type { Kind } from "../../../motif/contrast/differences.ts";
import { sum } from "../../../stats/mean.ts";
import type { Finding, Norms } from "../contrast/norms.ts";
import type { Comparison } from "../contrast/task_norm.ts";
import type { Population } from "../candidate.ts";
import type { Observed } from "../observe.ts";

/** To flag 1% of the passing runs, a comparison must find 5% of the failed ones. */
const PRICE_OF_ALARMS = 5;
/** A look-up is only a means, and other agents find other means, so its false alarms count for more. */
const LOOKUP_SURCHARGE = 8;
/** The worth of finding a run that another comparison finds too, and of a task where the kind has not yet shown. */
const [WORTH_AGAIN, WORTH_LATER] = [0.02, 0.05];
/** A kind with so little noise is worth looking for in every task. */
const FAULTLESS = 0.01;

interface Offer {
  comparison: Comparison;
  isLookup: boolean;
  /** The failed runs that it finds. */
  runs: Observed[];
  prospect: number;
  /** The share of all passing runs that it is expected to flag. */
  alarms: number;
}

function offersOf(
  kind: Kind,
  found: Map<Observed, Finding>,
  norms: Norms<Observed>,
  among: Population,
): Offer[] {
  const failures = [...found.keys()].filter(({ passed }) => !passed);
  const [runsOf, comparisons] = [
    Map.groupBy(failures, (run) => found.get(run)!.comparison),
    norms.comparisonsOf(kind),
  ];
  const isLookup = kind.difference.endsWith("lookup");
  return comparisons.map((comparison) => ({
    comparison,
    isLookup,
    runs: runsOf.get(comparison) ?? [],
    prospect: Math.min(1, failures.length / comparisons.length) *
      (!isLookup && norms.noiseOf(comparison) <= FAULTLESS ? 1 : WORTH_LATER),
    alarms: (isLookup ? LOOKUP_SURCHARGE : 1) * norms.noiseOf(comparison) * comparison.passing.runs /
      among.passed,
  }));
}

/** Drops the dearest first, so a look-up that passing runs may skip goes if a wrong answer marks the same runs. */
export function worthwhile(
  findings: [Kind, Map<Observed, Finding>][],
  norms: Norms<Observed>,
  among: Population,
): Set<Comparison> {
  const price = ({ alarms, runs }: Offer) => alarms / (runs.length + 1);
  const offers = findings.flatMap(([kind, found]) => offersOf(kind, found, norms, among))
    .sort((a, b) => Number(b.isLookup) - Number(a.isLookup) || price(b) - price(a));
  const finders = new Map<Observed, number>();
  for (const run of offers.flatMap(({ runs }) => runs)) finders.set(run, (finders.get(run) ?? 0) + 1);
  const kept = new Set<Comparison>();
  for (const { comparison, runs, prospect, alarms } of offers) {
    const gain = prospect + sum(runs.map((run) => finders.get(run)! > 1 ? WORTH_AGAIN : 1));
    if (gain / among.failed >= PRICE_OF_ALARMS * alarms) kept.add(comparison);
    else for (const run of runs) finders.set(run, finders.get(run)! - 1);
  }
  return kept;
}
