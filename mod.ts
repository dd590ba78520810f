/**
 * Hindcast records what an AI agent did, finds the mistakes that it keeps making and the step where a run
 * went wrong, and proves whether a fix works.
 *
 * @example
 * ```ts
 * import { loadTrajectory, scanMotif } from "@hindcast/toolkit";
 *
 * const run = await loadTrajectory([
 *   { role: "user", content: "Say hello." },
 *   { role: "assistant", content: "Hello." },
 * ]);
 * const { hits } = await scanMotif(run);
 * console.log(hits.length);
 * ```
 *
 * @module
 */

export { HindcastError } from "./lib/model/error.ts";
export type * from "./lib/model/motif.ts";
export type * from "./lib/model/result.ts";
export type * from "./lib/model/trajectory.ts";
export type { ApprovalOptions } from "./lib/store/approvals.ts";
export type { ProjectOptions } from "./lib/store/project.ts";

export * from "./lib/features/annotations/mod.ts";
export * from "./lib/features/apply/mod.ts";
export * from "./lib/features/assertions/mod.ts";
export * from "./lib/features/diagnose/mod.ts";
export * from "./lib/features/diff/mod.ts";
export * from "./lib/features/explain/mod.ts";
export * from "./lib/features/export/mod.ts";
export * from "./lib/features/extract/mod.ts";
export * from "./lib/features/grid/mod.ts";
export * from "./lib/features/hints/mod.ts";
export * from "./lib/features/improve/mod.ts";
export * from "./lib/features/inspect/mod.ts";
export * from "./lib/features/label/mod.ts";
export * from "./lib/features/list/mod.ts";
export * from "./lib/features/load/mod.ts";
export * from "./lib/features/mine/mod.ts";
export * from "./lib/features/motifs/mod.ts";
export * from "./lib/features/prune/mod.ts";
export * from "./lib/features/query/mod.ts";
export * from "./lib/features/record/mod.ts";
export * from "./lib/features/replay/mod.ts";
export * from "./lib/features/report/mod.ts";
export * from "./lib/features/scan/mod.ts";
export * from "./lib/features/search/mod.ts";
export * from "./lib/features/session/mod.ts";
export * from "./lib/features/show/mod.ts";
export * from "./lib/features/skills/mod.ts";
export * from "./lib/features/stats/mod.ts";
export * from "./lib/features/suite/mod.ts";
export * from "./lib/features/trace/mod.ts";
export * from "./lib/features/trends/mod.ts";
export * from "./lib/features/watch/mod.ts";
