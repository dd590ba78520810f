import { asNumber, withoutUndefined } from "../../model/json.ts";
import { listOfRows, type RunGroup, type RunRow } from "../../model/listing.ts";
import { totalTokens } from "../../model/summary.ts";
import { sum } from "../../stats/mean.ts";
import { wilson } from "../../stats/wilson.ts";

const TOTALS = ["cost", "steps", "errors"] as const;

/** `values` are those of the rows, in order. The largest group comes first, by runs or by a total that `sort` names. */
export function groupsOf(rows: RunRow[], values: (string | undefined)[], sort = "runs"): RunGroup[] {
  const groups = [...Map.groupBy(rows, (_, place) => values[place])].map(([value = null, runs]) => {
    const { totals } = listOfRows(runs, []);
    const { passed, failed, cost } = totals;
    const onFailures = sum(runs.map((run) => run.outcome?.success === false && run.cost || 0));
    const rates = passed + failed > 0 &&
      { passRate: wilson(passed, passed + failed), failedCostShare: cost ? onFailures / cost : undefined };
    return withoutUndefined({ value, ...totals, ...rates });
  });
  const sizeOf = (group: RunGroup) =>
    sort === "tokens"
      ? totalTokens(group.usage)
      : asNumber(group[TOTALS.find((total) => total === sort) ?? "runs"]);
  const byValue = new Intl.Collator("en", { numeric: true }).compare;
  return groups.sort((a, b) =>
    Number(a.value === null) - Number(b.value === null) || (sizeOf(b) ?? 0) - (sizeOf(a) ?? 0) ||
    byValue(a.value ?? "", b.value ?? "")
  );
}
