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
export type { AuthReport, Endpoint } from "./lib/send/endpoints.ts";
export type { SendingOptions } from "./lib/send/sender.ts";
export type { CredentialSource } from "./lib/store/credential_sources.ts";
export type { ProjectOptions } from "./lib/store/project.ts";

export * from "./lib/features/auth/auth.ts";
export * from "./lib/features/record/record.ts";
export * from "./lib/features/diff/mod.ts";
export * from "./lib/features/diagnose/mod.ts";
export * from "./lib/features/export/mod.ts";
export * from "./lib/api/live.ts";
export * from "./lib/features/load/load.ts";
export * from "./lib/api/motifs.ts";
export * from "./lib/features/record/recorder/mod.ts";
export * from "./lib/features/replay/mod.ts";
export * from "./lib/features/report/mod.ts";
export * from "./lib/features/scan/scan.ts";
export * from "./lib/features/setup/setup.ts";
export * from "./lib/api/workbench.ts";
