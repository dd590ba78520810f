// The cells that the view and the CI reports share.

import { excerpt, withoutFrames } from "../../model/text.ts";
import { dollars, interval, number, percent, pointsChange, UNKNOWN } from "../../render/format.ts";
import { totalsOf } from "./tabulate.ts";
import type { Grid, GridCell, GridTask, GridVariant, PairedDifference } from "./types.ts";

/** With more variants, a row shows its total, and only a mark for each. */
export const MOST_COLUMNS = 8;
const MOST_SCORES = 4;

export function cellText(
  { passed, tries, unjudged }: Pick<GridCell, "passed" | "tries"> & Partial<GridCell>,
): string {
  return (tries ? `${passed}/${tries}` : UNKNOWN) + (unjudged ? ` +${unjudged}?` : "");
}

/** A reason on one line. One that is too long keeps its last lines, where a check gives its verdict. */
export function reasonLine(reason = "", limit = 160): string {
  const lines = withoutFrames(reason).split("\n").map((line) => line.trim()).filter(Boolean);
  while (lines.length > 1 && lines.join(" · ").length > limit) lines.shift();
  return excerpt(lines.join(" · "), limit);
}

/** The cell of a row that passed least, of those with a failure. */
export function worstCell({ cells }: GridTask): GridCell | undefined {
  return cells.filter(({ passed, tries }) => passed < tries).sort((a, b) =>
    a.passRate!.value - b.passRate!.value
  )[0];
}

export function isBeyondNoise({ p }: PairedDifference): boolean {
  return p <= 0.05;
}

/** All rows in order, or of too many, those that passed least. */
export function shownTasks(tasks: GridTask[], most: number): GridTask[] {
  if (tasks.length <= most) return tasks;
  const rated = tasks.map((task) => ({ task, ...totalsOf(task) }));
  const rateOf = ({ passed, tries }: { passed: number; tries: number }) => tries ? passed / tries : 2;
  return rated.sort((a, b) => rateOf(a) - rateOf(b) || b.tries - a.tries).slice(0, most).map(({ task }) =>
    task
  );
}

export interface VariantColumn {
  title: string;
  /** Undefined where the variant has no such figure. */
  text(variant: GridVariant): string | undefined;
}

/** The figures that some variant has. */
export function variantColumns({ variants }: Grid): Record<string, VariantColumn> {
  const k = variants.find(({ passK }) => passK)?.passK?.k;
  const scores = [...new Set(variants.flatMap(({ scores }) => Object.keys(scores)))].slice(0, MOST_SCORES);
  const columns: Record<string, VariantColumn> = {
    passed: { title: "passed", text: cellText },
    rate: { title: "pass rate (95%)", text: ({ passRate }) => passRate && interval(passRate, "percent") },
    passK: { title: `pass^${k}`, text: ({ passK }) => passK && percent(passK.value) },
    cost: {
      title: "per success",
      text: ({ costPerSuccess: cost }) => cost === undefined ? undefined : dollars(cost),
    },
    difference: {
      title: "against the first (95%)",
      text: ({ difference }) =>
        difference && pointsChange(difference) + (isBeyondNoise(difference) ? " *" : ""),
    },
  };
  for (const title of scores) {
    columns[`score ${title}`] = {
      title,
      text: ({ scores }) => Object.hasOwn(scores, title) ? number(scores[title]) : undefined,
    };
  }
  return Object.fromEntries(Object.entries(columns).filter(([, { text }]) => variants.some(text)));
}

/** What the marks in the tables mean, for those that appear. */
export function legend({ variants }: Grid): (string | false)[] {
  const differences = variants.flatMap(({ difference }) => difference ?? []);
  return [
    differences.some(isBeyondNoise) && "* marks a difference that is beyond noise.",
    differences.some((each) => each.low * each.high > 0 && !isBeyondNoise(each)) &&
    "A difference with no * may be noise, even where its interval leaves out 0: the test is exact, and allows for the number of variants.",
    variants.some(({ unjudged }) => unjudged > 0) && "+1? is a try with no outcome, which no rate counts.",
  ];
}
