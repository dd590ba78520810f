import { withoutUndefined } from "../../model/json.ts";
import { totalSpending, type UsageAndCost } from "../../model/summary.ts";
import type { Outcome, RunCitation } from "../../model/trajectory.ts";
import { intervalOf, rateEffectOf } from "../../stats/effect.ts";
import { holm } from "../../stats/holm.ts";
import { mean, sum } from "../../stats/mean.ts";
import { permutationTest } from "../../stats/permutation.ts";
import { wilson } from "../../stats/wilson.ts";
import type { Grid, GridCell, GridTask, GridVariant, PairedDifference } from "./types.ts";

/** One try, as a grid counts it. */
export interface GridEntry extends UsageAndCost {
  task: string;
  variant: string;
  outcome?: Outcome;
  run?: RunCitation;
  /** Set if it was made because its task did badly. It counts for that task, and would bias a total. */
  isExtra?: boolean;
}

function countsOf(entries: GridEntry[]): GridCell {
  const tries = entries.filter(({ outcome }) => outcome).length;
  const passed = entries.filter(({ outcome }) => outcome?.success).length;
  const counts = { tries, passed, unjudged: entries.length - tries };
  return tries ? { ...counts, passRate: wilson(passed, tries) } : counts;
}

function cellOf(entries: GridEntry[] = []): GridCell {
  const failures = entries.filter(({ outcome }) => outcome?.success === false);
  // Times and counts differ between reasons that say the same.
  const alike = Map.groupBy(failures, ({ outcome }) => outcome!.reason?.replace(/\d+/g, "0"));
  const [[usual] = []] = [...alike.values()].sort((a, b) => b.length - a.length);
  return withoutUndefined({ ...countsOf(entries), reason: usual?.outcome?.reason, failure: usual?.run });
}

/** The unbiased estimate of tau-bench: the share of the ways to pick `k` tries in which all passed. */
function chanceThatAllPass({ passed, tries }: GridCell, k: number): number {
  let chance = 1;
  for (let picked = 0; picked < k; picked++) chance *= Math.max(0, passed - picked) / (tries - picked);
  return chance;
}

function meanScores(entries: GridEntry[]): Record<string, number> {
  const scores = entries.flatMap(({ outcome }) => Object.entries(outcome?.scores ?? {}));
  const byName = [...Map.groupBy(scores, ([name]) => name)];
  return Object.fromEntries(byName.map(([name, all]) => [name, mean(all.map(([, value]) => value))]));
}

function variantOf(name: string, all: GridEntry[], cells: [string, GridCell][], k: number): GridVariant {
  const entries = all.filter(({ isExtra }) => !isExtra);
  const counts = countsOf(entries);
  const judged = cells.filter(([, { tries }]) => tries > 0);
  const idsWhere = (test: (cell: GridCell) => boolean) =>
    judged.flatMap(([id, cell]) => test(cell) ? id : []);
  const { cost } = totalSpending(entries.filter(({ outcome }) => outcome));
  const value = mean(judged.map(([, cell]) => chanceThatAllPass(cell, k)));
  return withoutUndefined({
    name,
    ...counts,
    passK: k > 1 && judged.length > 0 ? { k, value } : undefined,
    cost,
    costPerSuccess: cost !== undefined && counts.passed > 0 ? cost / counts.passed : undefined,
    scores: meanScores(entries),
    flaky: idsWhere(({ passed, tries }) => passed > 0 && passed < tries),
    failing: idsWhere(({ passed }) => passed === 0),
  });
}

function differenceOf(tasks: GridTask[], column: number): PairedDifference | undefined {
  const valuesOf = ({ passed, tries }: GridCell) =>
    Array.from({ length: tries }, (_, at) => Number(at < passed));
  const strata = tasks.filter(({ cells }) => cells[0].tries > 0 && cells[column].tries > 0)
    .map(({ cells }) => ({ before: valuesOf(cells[0]), after: valuesOf(cells[column]) }));
  if (strata.length === 0) return undefined;
  const { value, low, high } = intervalOf(rateEffectOf(strata));
  const p = permutationTest(strata);
  return { value, low: Math.max(-1, low), high: Math.min(1, high), tasks: strata.length, p };
}

/** `order` names the rows and the columns. */
export function tabulate(
  entries: GridEntry[],
  by: string,
  order: { tasks: string[]; variants: string[] },
): Grid {
  const ofVariant = Map.groupBy(entries, ({ variant }) => variant);
  const columns = order.variants.map((name) => Map.groupBy(ofVariant.get(name) ?? [], ({ task }) => task));
  const tasks = order.tasks.map((id) => ({ id, cells: columns.map((column) => cellOf(column.get(id))) }));
  // One k for all variants, so that they can be compared.
  const k = tasks.flatMap(({ cells }) => cells).reduce(
    (least, { tries }) => Math.min(least, tries || least),
    Infinity,
  );
  const variants = order.variants.map((name, column) => {
    const cells = tasks.map(({ id, cells }): [string, GridCell] => [id, cells[column]]);
    return variantOf(name, ofVariant.get(name) ?? [], cells, k);
  });
  for (const [column, variant] of variants.entries()) {
    const difference = column > 0 && differenceOf(tasks, column);
    if (difference) variant.difference = difference;
  }
  const differences = variants.flatMap(({ difference }) => difference ?? []);
  holm(differences.map(({ p }) => p)).forEach((p, at) => differences[at].p = p);
  return { by, variants, tasks };
}

/** The passes and tries of a row, over all its variants. */
export function totalsOf({ cells }: GridTask): { passed: number; tries: number } {
  return { passed: sum(cells.map(({ passed }) => passed)), tries: sum(cells.map(({ tries }) => tries)) };
}
