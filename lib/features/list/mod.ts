export type { RunField } from "../../catalog/row_query.ts";
export type { ListTotals, RunList, RunRow } from "../../model/listing.ts";
export type { RunSummary, UsageAndCost } from "../../model/summary.ts";
export { type ListOptions, listRuns } from "./list.ts";
