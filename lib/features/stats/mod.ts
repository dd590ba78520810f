export type { RunStats, StatsRow } from "./breakdown.ts";
export { runStats } from "./stats.ts";
