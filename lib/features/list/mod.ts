export type { ListTotals, RunGroup, RunList, RunRow } from "../../model/listing.ts";
export type { RunSummary, UsageAndCost } from "../../model/summary.ts";
export { type ListOptions, listRuns } from "./list.ts";
