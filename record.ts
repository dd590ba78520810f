/**
 * The recorder alone, to import in an agent. It loads no package unless there are hints or secret patterns,
 * and works on Deno and on Node.
 *
 * @example
 * ```ts
 * import { openRecorder } from "@hindcast/toolkit/record";
 *
 * const recorder = openRecorder();
 * recorder.decision({ name: "route", options: ["billing", "support"], chosen: "billing" });
 * await recorder.close();
 * ```
 *
 * @module
 */

export * from "./lib/features/record/recorder/mod.ts";
export type * from "./lib/model/motif.ts";
export type * from "./lib/model/trajectory.ts";
export type { FixSource } from "./lib/fix/open_fix.ts";
export type { LiveFixes } from "./lib/features/record/live/open_fixes.ts";
export type { ProjectOptions } from "./lib/store/project.ts";
