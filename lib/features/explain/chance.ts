// Whether something is commoner in failed runs than chance allows.

import { fisherTest } from "../../stats/fisher.ts";
import { sum } from "../../stats/mean.ts";
import type { Population } from "./candidate.ts";
import type { Observed } from "./observe.ts";

/** The chance that one of the three searches (contrast, rules, motifs) finds a cause in outcomes that are random. */
export const SEARCH_LEVEL = 0.01;
/** What each single cause must then reach. */
export const CAUSE_LEVEL = 0.05;

/** Fisher's exact test that the runs `shown` hold more than their share of the failures. */
export function chanceOf(shown: Population, among: Population): number {
  const [failed, passed] = [Math.round(shown.failed), Math.round(shown.passed)];
  return fisherTest(
    { hits: passed, trials: Math.max(passed, Math.round(among.passed)) },
    { hits: failed, trials: Math.max(failed, Math.round(among.failed)) },
    { alternative: "greater" },
  );
}

/** The share of `shown` that failed, if failed and passing runs were equally many. */
export function precisionOf(shown: Population, among: Population): number {
  const [failed, passed] = [shown.failed / (among.failed || 1), shown.passed / (among.passed || 1)];
  return failed && failed / (failed + passed);
}

export function byTask(runs: Iterable<Observed>): Observed[][] {
  return [...Map.groupBy(runs, (run) => run.tasks[0] ?? run).values()];
}

/** How alike the outcomes of one task's runs are, from 0 to 1: the share of pairs that agree, beyond chance. */
function agreementWithinTasks(runs: readonly Observed[]): number {
  const rate = runs.filter(({ passed }) => passed).length / runs.length;
  const tasks = byTask(runs).filter(({ length }) => length > 1);
  const discord = sum(tasks.map((task) => {
    const passed = task.filter((run) => run.passed).length;
    return passed * (task.length - passed) / (task.length - 1);
  }));
  const expected = sum(tasks.map(({ length }) => length)) * rate * (1 - rate);
  return expected ? Math.max(0, 1 - discord / expected) : 0;
}

/**
 * Counts runs as the evidence that they are. Ten runs of a task that always fails say little more than one, so they
 * are divided by Kish's design effect. Without that, whatever marks a hard task would seem to be its cause.
 */
export function weigher(all: readonly Observed[]): (runs: Iterable<Observed>) => Population {
  const agreement = agreementWithinTasks(all);
  return (runs) => {
    const population = { failed: 0, passed: 0 };
    for (const task of byTask(runs)) {
      const weight = 1 / (1 + (task.length - 1) * agreement);
      for (const { passed } of task) population[passed ? "passed" : "failed"] += weight;
    }
    return population;
  };
}
