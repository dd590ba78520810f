export type { Firing, HintList, HintTest } from "../features/hints/firings.ts";
export type * from "../features/forks/types.ts";
export type { LiveFixes } from "../features/record/live/open_fixes.ts";
export * from "../features/forks/forks.ts";
export * from "../features/hints/hints.ts";
export type * from "../features/record/live/options.ts";
