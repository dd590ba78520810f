export type { RetentionOptions } from "./limits.ts";
export { prune, type PruneOptions } from "./prune.ts";
export type { Pruned, PrunedRun } from "./view.ts";
