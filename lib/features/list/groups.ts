import { withoutUndefined } from "../../model/json.ts";
import { listOfRows, type RunGroup, type RunRow } from "../../model/listing.ts";
import { sum } from "../../stats/mean.ts";
import { wilson } from "../../stats/wilson.ts";

/** `values` are those of the rows, in order. The largest group comes first. */
export function groupsOf(rows: RunRow[], values: (string | undefined)[]): RunGroup[] {
  const groups = [...Map.groupBy(rows, (_, place) => values[place])].map(([value = null, runs]) => {
    const { totals } = listOfRows(runs, []);
    const { passed, failed, cost } = totals;
    const onFailures = sum(runs.map((run) => run.outcome?.success === false && run.cost || 0));
    const rates = passed + failed > 0 &&
      { passRate: wilson(passed, passed + failed), failedCostShare: cost ? onFailures / cost : undefined };
    return withoutUndefined({ value, ...totals, ...rates });
  });
  const byValue = new Intl.Collator("en", { numeric: true }).compare;
  return groups.sort((a, b) =>
    Number(a.value === null) - Number(b.value === null) || b.runs - a.runs ||
    byValue(a.value ?? "", b.value ?? "")
  );
}
